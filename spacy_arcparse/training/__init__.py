"""Training pipelines. Everything here needs the `[train]` extra.

`corpus` and `mixture` read treebanks as examples, `planning` fits a config to them, and `loop`
trains. `adaptation`, `specialization` and `distillation` do the work of the commands `adapt`,
`specialize` and `distill`.
"""

from ..extras import require_train_extra

require_train_extra("Training", "torch", "onnx")
