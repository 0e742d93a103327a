"""Making the ONNX models that let a pipeline parse without PyTorch.

`pipelines` is the way in. Most functions are traced from their PyTorch module (`tracing`, on the
arguments in `samples`). The int8 LSTM and transformer are written node by node (`builder`), because
a stock quantization would make a parse depend on the rest of its batch.
"""

from ..extras import require_train_extra

require_train_extra("Making a pipeline's ONNX models", "torch", "onnx")
