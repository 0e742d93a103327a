"""What an encoder has made of a Doc, so that it runs once for all pipes.

`Doc.tensor` cannot serve alone: it does not say whose it is, and a sourced pipe must not set it.
"""

from collections import deque
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple
from weakref import ReferenceType, WeakKeyDictionary, ref

import numpy as np
import torch
from spacy.attrs import ORTH
from spacy.tokens import Doc
from thinc.api import Model, xp2torch
from thinc.types import Floats2d
from torch import Tensor

from .words import Words, read_words


class _Batch(NamedTuple):
    encoder: Model
    # [tokens, width]. They live while they are the latest, or some `Doc.tensor` is a part of them.
    vectors: ReferenceType
    words: Words
    bounds: list[int]


class _Reading(NamedTuple):
    batch: _Batch
    number: int
    vectors: Floats2d  # of the whole batch


# Each Doc's batch, its number there, and its tokens then, to notice a retokenization.
_PLACES: WeakKeyDictionary[Doc, tuple[_Batch, int, bytes]] = WeakKeyDictionary()
_LATEST: deque[Floats2d] = deque(maxlen=1)


def remember(encoder: Model, docs: Sequence[Doc], vectors: Floats2d, words: Words) -> None:
    batch = _Batch(encoder, ref(vectors), words, [0, *accumulate(map(len, docs))])
    _LATEST.append(vectors)
    for number, doc in enumerate(docs):
        _PLACES[doc] = batch, number, doc.to_array(ORTH).tobytes()


def recall_or_encode(encoder: Model, docs: Sequence[Doc]) -> tuple[Tensor, Words]:
    """The vectors [tokens, width] and the words of these Docs."""
    readings = [reading for doc in docs if (reading := _recall(encoder, doc))]
    if len(readings) < len(docs):
        return torch.cat(list(map(_as_tensor, encoder.predict(docs)))), read_words(docs)
    first = readings[0].batch
    numbers = [number for batch, number, _ in readings if batch is first]
    if len(numbers) == len(docs) and numbers == list(range(len(first.bounds) - 1)):
        return _as_tensor(readings[0].vectors), first.words
    parts = (
        own[batch.bounds[number] : batch.bounds[number + 1]] for batch, number, own in readings
    )
    return torch.cat(list(map(_as_tensor, parts))), read_words(docs)


def _recall(encoder: Model, doc: Doc) -> _Reading | None:
    if not (place := _PLACES.get(doc)):
        return None
    batch, number, tokens = place
    if batch.encoder is not encoder or tokens != doc.to_array(ORTH).tobytes():
        return None
    return None if (vectors := batch.vectors()) is None else _Reading(batch, number, vectors)


def _as_tensor(array: Floats2d) -> Tensor:
    return torch.from_numpy(array) if isinstance(array, np.ndarray) else xp2torch(array)
