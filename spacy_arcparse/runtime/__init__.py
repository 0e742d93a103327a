"""Running a network without PyTorch: its ONNX models, its weights, and the indices of a batch."""
