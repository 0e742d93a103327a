"""A pretrained transformer that is trained whole, as a spaCy tok2vec layer. It has no ONNX model.

The component of spacy-transformers would not do: it tokenizes text rather than words, cuts long
spans off, and passes gradients through the last layer only.
"""

from ..extras import from_train_extra, require_train_extra
from .registration import remembered_architecture
from .vectors import Encoder


@remembered_architecture("spacy_arcparse.TransformerEncoder.v1")
def build_transformer_encoder(
    name: str,
    width: int | None = None,
    mean_of_layers: int = 4,
    frozen_layers: int | None = None,
    mixed_precision: bool = False,
) -> Encoder:
    """Each word is the mean of its pieces over the last layers.

    With `frozen_layers`, the embeddings and that many layers from the bottom are not trained.
    """
    require_train_extra("TransformerEncoder.v1", "torch", "spacy_transformers")
    build = from_train_extra("training.transformer_encoder.build_encoder")
    return build(name, width, mean_of_layers, frozen_layers, mixed_precision)
