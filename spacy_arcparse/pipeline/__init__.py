"""The pipes. Each has a folder with its pipe, architectures, loss and decoding."""
