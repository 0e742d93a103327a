"""The networks as PyTorch modules, and their losses.

A network's functions take and return tensors. One that becomes a graph must run the same operations
for any batch: it branches on no tensor's values or length, and takes no `len` of one.
"""

from ..extras import require_train_extra

require_train_extra("A network's module", "torch")
