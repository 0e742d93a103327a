"""What our encoders return, and the cache through which one run serves all pipes."""

from itertools import pairwise
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

import numpy as np
from spacy.attrs import POS
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ..doc.tokens import Tokens

Encoder: TypeAlias = Model[list[Doc], list[Floats2d]]
_BatchKey = tuple[bytes, list[int]]  # a row for each token, and `Tokens.bounds`


class DocVectors(list[Floats2d]):
    """An array [tokens, width] for each Doc, as spaCy expects. For our pipes it also has the whole
    batch as one `flat` array, the batch's `words`, and the `encoder` that made it."""

    def __init__(self, encoder: Encoder, tokens: Tokens, flat: Floats2d) -> None:
        super().__init__([flat[start:end] for start, end in pairwise(tokens.bounds)])
        self.encoder, self.flat, self.words = encoder, flat, tokens.words
        # What a pipe leaves for the later pipes that get these same vectors.
        self.handed_over: dict[str, Any] = {}


class VectorCache:
    """An encoder's latest batch, and the earlier vectors that are still some Doc's `tensor`.

    A key is all that the encoder read of the Doc, so a Doc that has changed is encoded again.
    `Doc.tensor` cannot serve alone: it does not say whose it is, and a sourced pipe leaves it be.
    """

    def __init__(self, reads_upos: bool) -> None:
        self._reads_upos = reads_upos
        self._latest: tuple[_BatchKey, list[Floats2d]] = ((b"", []), [])
        self._by_key: WeakValueDictionary[bytes, Floats2d] = WeakValueDictionary()

    def put(self, tokens: Tokens, vectors: DocVectors) -> None:
        self._latest = self._batch_key(tokens), vectors
        self._by_key.update(zip(_doc_keys(*self._latest[0]), vectors, strict=True))

    def get(self, tokens: Tokens) -> list[Floats2d] | None:
        key, (latest_key, latest) = self._batch_key(tokens), self._latest
        if key == latest_key:
            return latest
        found = [
            vectors for vectors in map(self._by_key.get, _doc_keys(*key)) if vectors is not None
        ]
        return found if len(found) == len(tokens.docs) else None

    def _batch_key(self, tokens: Tokens) -> _BatchKey:
        read = tokens.form_hashes
        if self._reads_upos:
            read = np.column_stack([read, tokens.read([POS])])
        return read.tobytes(), tokens.bounds


def _doc_keys(rows: bytes, bounds: list[int]) -> list[bytes]:
    size = len(rows) // max(bounds[-1], 1)
    return [rows[start * size : end * size] for start, end in pairwise(bounds)]


def cache_of(encoder: Encoder) -> VectorCache:
    reads_upos = encoder.attrs.get("reads_upos", False)
    return encoder.shims[0].derived("vectors", lambda: VectorCache(reads_upos))
