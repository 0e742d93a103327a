"""Each pipe's loss, from its network's tensors and the gold annotation that the pipe has read."""
