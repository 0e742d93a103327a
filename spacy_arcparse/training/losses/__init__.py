"""Each pipe's loss, from its network's tensors and the gold that the pipe has read."""
