"""What an encoder has made of the Docs that are alive, so that it runs once for all pipes.

`Doc.tensor` cannot serve: it does not say whose it is, and other pipelines overwrite it.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple
from weakref import WeakKeyDictionary

import torch
from spacy.attrs import ORTH
from spacy.tokens import Doc
from thinc.api import Model
from torch import Tensor

from .words import Words, read_words


class _Batch(NamedTuple):
    encoder: Model
    vectors: Tensor  # [tokens, width]
    words: Words
    bounds: list[int]


class _Place(NamedTuple):
    batch: _Batch
    number: int
    tokens: bytes  # to notice a retokenization


_PLACES: WeakKeyDictionary[Doc, _Place] = WeakKeyDictionary()


def remember(encoder: Model, docs: Sequence[Doc], vectors: Tensor, words: Words) -> None:
    batch = _Batch(encoder, vectors, words, [0, *accumulate(map(len, docs))])
    for number, doc in enumerate(docs):
        _PLACES[doc] = _Place(batch, number, doc.to_array(ORTH).tobytes())


def recall_or_encode(encoder: Model, docs: Sequence[Doc]) -> tuple[Tensor, Words]:
    """The vectors [tokens, width] and the words of these Docs."""
    if unread := [doc for doc in docs if not _has_read(encoder, doc)]:
        encoder.predict(unread)
    places = [_PLACES[doc] for doc in docs]
    first = places[0].batch
    numbers = [number for batch, number, _ in places if batch is first]
    if len(numbers) == len(docs) and numbers == list(range(len(first.bounds) - 1)):
        return first.vectors, first.words
    parts = [own.vectors[own.bounds[number] : own.bounds[number + 1]] for own, number, _ in places]
    return torch.cat(parts), read_words(docs)


def _has_read(encoder: Model, doc: Doc) -> bool:
    place = _PLACES.get(doc)
    return (
        place is not None
        and place.batch.encoder is encoder
        and place.tokens == doc.to_array(ORTH).tobytes()
    )
