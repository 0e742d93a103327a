"""The pipes. Each has a folder with its pipe, architectures and decoding."""
