"""The networks as Thinc layers: batching, training, decoding and the registered architectures."""
