"""Training: the corpus readers, batcher, optimizer, losses and loops."""

from ..extras import require_train_extra

require_train_extra("Training", "torch", "onnx")
