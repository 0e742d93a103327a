"""Running a network: the Thinc shim, batching by cost, precision and ONNX Runtime."""
