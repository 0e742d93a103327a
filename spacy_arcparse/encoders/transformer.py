"""A pretrained transformer that is fine-tuned, as a spaCy tok2vec layer.

It has no ONNX model, so it needs PyTorch. This module only registers the architecture, which
`training.transformer_encoder` implements.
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
    """An encoder whose vector for a word is the mean of its pieces over the last layers.

    With `frozen_layers`, the embeddings and that many layers from the bottom are not trained.
    """
    require_train_extra("TransformerEncoder.v1", "torch", "spacy_transformers")
    build = from_train_extra("training.transformer_encoder.build_encoder")
    return build(name, width, mean_of_layers, frozen_layers, mixed_precision)
