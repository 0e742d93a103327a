"""From a pipeline's PyTorch modules to the ONNX models that let it parse without PyTorch."""

from ..extras import require_train_extra

require_train_extra("Making a pipeline's ONNX models", "torch", "onnx")
