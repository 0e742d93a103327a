"""The networks as PyTorch modules, and their losses. They know nothing of spaCy's pipes.

A network's functions take and return tensors. A function that is exported as an ONNX model must run
the same operations for any batch: it may not branch on a tensor's values or length, or take the
`len` of a tensor.
"""

from ..extras import require_train_extra

require_train_extra("A network's module", "torch")
