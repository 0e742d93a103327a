"""spacy-transformers' shim. It has a module of its own because it is slow to import."""

from spacy_transformers.data_classes import HFObjects
from spacy_transformers.layers.hf_shim import HFShim
from spacy_transformers.layers.transformer_model import huggingface_from_pretrained

from .shim import InPlaceShim


class TransformerShim(InPlaceShim, HFShim):
    @classmethod
    def empty(cls) -> "TransformerShim":
        return cls(HFObjects(None, None, None, {}, {}))

    @classmethod
    def pretrained(cls, name: str) -> "TransformerShim":
        # Thinc cannot train a checkpoint that loads in half precision.
        return cls(huggingface_from_pretrained(name, {}, {"dtype": "float32"}))
