"""spacy-transformers' shim, made to pickle, to store a checksum, and to refuse unsafe
tokenizers."""

from pathlib import Path
from typing import Any

import srsly
from spacy_transformers.data_classes import HFObjects
from spacy_transformers.layers.hf_shim import HFShim
from spacy_transformers.layers.transformer_model import huggingface_from_pretrained
from thinc.api import Optimizer

from .. import formats
from ..nn.body import Body, use_one_thread_after_fork
from ..runtime.network import CachingShim


class TransformerShim(CachingShim, HFShim):
    def __init__(self, loaded: HFObjects) -> None:
        super().__init__(loaded)
        use_one_thread_after_fork()

    @classmethod
    def empty(cls) -> "TransformerShim":
        return cls(HFObjects(None, None, None, {}, {}))

    @classmethod
    def pretrained(cls, name: str) -> "TransformerShim":
        # Thinc cannot train a checkpoint that loads in half precision.
        return cls(huggingface_from_pretrained(name, {}, {"dtype": "float32"}))

    def __reduce__(self) -> Any:
        return _unpickle, (self.to_bytes(),)

    def body(self) -> Body:
        return Body(self._model)

    def finish_update(self, optimizer: Optimizer) -> None:
        self.forget_derived()
        self.body().update(self.id, optimizer)

    def to_bytes(self) -> bytes:
        return formats.pack({"shim": super().to_bytes()})

    def from_bytes(self, bytes_data: bytes) -> "TransformerShim":
        # In format 1, the bytes are spacy-transformers' own.
        bytes_data = formats.unpack(bytes_data, "The transformer").get("shim", bytes_data)
        _check_tokenizer(srsly.msgpack_loads(bytes_data)["tokenizer"])
        self.forget_derived()
        return super().from_bytes(bytes_data)


def _unpickle(bytes_data: bytes) -> TransformerShim:
    return TransformerShim.empty().from_bytes(bytes_data)


def _check_tokenizer(stored: dict) -> None:
    """Refuse a stored tokenizer that could run code. spacy-transformers writes out its files and
    obeys its keywords, whatever they are."""
    keywords = set(stored.get("kwargs", ())) - {"use_fast"}
    files = {name for name in stored if Path(name).name != name or name.endswith(".py")}
    if unsafe := sorted(keywords | files):
        raise ValueError(f"The stored tokenizer could run code, through {', '.join(unsafe)}.")
