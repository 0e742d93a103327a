"""What our encoders return, and the cache through which one run serves all pipes."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

from spacy.attrs import POS
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ..arrays import slices
from ..doc.words import Words, form_hashes

Encoder: TypeAlias = Model[list[Doc], list[Floats2d]]


class DocVectors(list[Floats2d]):
    """An array [tokens, width] for each Doc, as spaCy expects. For our pipes it also has the whole
    batch as one `flat` array, the batch's `words`, and the `encoder` that made it."""

    def __init__(self, encoder: Encoder, docs: Iterable[Doc], flat: Floats2d, words: Words) -> None:
        super().__init__(flat[rows] for rows in slices(map(len, docs)))
        self.encoder, self.flat, self.words = encoder, flat, words
        # What a pipe leaves for the later pipes that get these same vectors.
        self.handed_over: dict[str, Any] = {}


class VectorCache:
    """An encoder's latest batch, and the earlier vectors that are still some Doc's `tensor`.

    A key is all that the encoder read of the Doc, so a Doc that has changed is encoded again.
    `Doc.tensor` cannot serve alone: it does not say whose it is, and a sourced pipe leaves it be.
    """

    def __init__(self, reads_upos: bool) -> None:
        self._reads_upos = reads_upos
        self._latest: tuple[list[bytes], list[Floats2d]] = ([], [])
        self._by_key: WeakValueDictionary[bytes, Floats2d] = WeakValueDictionary()

    def put(self, docs: Sequence[Doc], vectors: DocVectors) -> None:
        keys = list(map(self._key, docs))
        self._latest = keys, vectors
        self._by_key.update(zip(keys, vectors, strict=True))

    def get(self, docs: Sequence[Doc]) -> list[Floats2d] | None:
        keys, (latest_keys, latest) = list(map(self._key, docs)), self._latest
        if keys == latest_keys:
            return latest
        found = [vectors for vectors in map(self._by_key.get, keys) if vectors is not None]
        return found if len(found) == len(docs) else None

    def _key(self, doc: Doc) -> bytes:
        tags = doc.to_array(POS).tobytes() if self._reads_upos else b""
        return form_hashes(doc).tobytes() + tags


def cache_of(encoder: Encoder) -> VectorCache:
    reads_upos = encoder.attrs.get("reads_upos", False)
    return encoder.shims[0].derived("vectors", lambda: VectorCache(reads_upos))
