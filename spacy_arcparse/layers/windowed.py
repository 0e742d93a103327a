"""What our encoders share: running text goes through a network in windows of bounded length."""

import unicodedata
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
import torch
from spacy.attrs import ORTH
from spacy.tokens import Doc
from thinc.api import Model, get_current_ops, get_torch_default_device, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor

from .batching import Window, batches_by_cost, cut_windows
from .precision import autocast
from .words import Indices, Words, plain_typography, read_words

Encoder: TypeAlias = Model[list[Doc], list[Floats2d]]
# A word is known by its first and last characters, so that a huge token costs no more than others.
MAX_WORD_CHARACTERS = 64
# For each Doc, the encoder that read it last, its tokens then, and their vectors. `Doc.tensor`
# cannot serve: it does not say whose it is.
_LATEST: WeakKeyDictionary[Doc, tuple[Encoder, bytes, Floats2d]] = WeakKeyDictionary()


class Reader(NamedTuple):
    """An encoder made ready for one batch of Docs."""

    # Indices into the batch's words, and the lengths of their windows -> [those words, width].
    encode: Callable[[Indices, list[int]], Tensor]
    costs: Indices  # [words]
    limit: int
    margin: int
    batch_cost: int = 2048  # with padding


def clip(form: str) -> str:
    """The form as networks read it: of bounded length, with plain quotes and composed accents."""
    half = MAX_WORD_CHARACTERS // 2
    form = plain_typography(unicodedata.normalize("NFC", form))
    return form if len(form) <= MAX_WORD_CHARACTERS else form[:half] + form[-half:]


def on_device(values: object) -> Tensor:
    tensor = torch.from_numpy(np.ascontiguousarray(values, np.int64))
    is_on_cpu = get_current_ops().device_type == "cpu"  # far quicker to ask than the device
    return tensor if is_on_cpu else tensor.to(get_torch_default_device())


def is_windowed(model: Model) -> bool:
    return model.name.startswith("arcparse_")


def recall_or_encode(model: Encoder, docs: Sequence[Doc]) -> list[Floats2d]:
    """The Docs' vectors, so that the encoder runs once however many pipes ask."""
    unread = [
        doc for doc in docs if _LATEST.get(doc, ())[:2] != (model, doc.to_array(ORTH).tobytes())
    ]
    if unread:
        model.predict(unread)
    return [_LATEST[doc][2] for doc in docs]


def encode_docs(
    prepare: Callable[[Encoder, Sequence[Doc], Words, bool], Reader],
    model: Encoder,
    docs: list[Doc],
    is_train: bool,
) -> tuple[list[Floats2d], Callable[[list[Floats2d]], list[Doc]]]:
    """The forward pass of an encoder. Whitespace tokens are passed over and get zeros."""
    lengths = [len(doc) for doc in docs]
    vectors = torch.zeros(sum(lengths), model.get_dim("nO"), device=get_torch_default_device())
    if len(vectors) and len((words := read_words(docs)).rows):
        is_mixed = is_train and model.attrs.get("mixed_precision", False)
        with torch.set_grad_enabled(is_train), autocast() if is_mixed else nullcontext():
            _fill(vectors, words, prepare(model, docs, words, is_train))

    def backprop(d_vectors: list[Floats2d]) -> list[Doc]:
        if vectors.requires_grad:
            vectors.backward(xp2torch(model.ops.xp.concatenate(d_vectors)))
        return []

    flat = torch2xp(vectors.detach())
    ends = np.cumsum(lengths).tolist()
    by_doc = [flat[end - length : end] for end, length in zip(ends, lengths, strict=True)]
    if not is_train:
        for doc, own in zip(docs, by_doc, strict=True):
            _LATEST[doc] = model, doc.to_array(ORTH).tobytes(), own
    return by_doc, backprop


def _fill(vectors: Tensor, words: Words, reader: Reader) -> None:
    before = np.concatenate([[0], np.cumsum(reader.costs)]).tolist()
    windows = []
    for start, end in words.paragraphs:
        if before[end] - before[start] <= reader.limit:
            windows.append(Window(start, end, range(start, end)))
            continue
        for first, last, kept in cut_windows(reader.costs[start:end], reader.limit, reader.margin):
            windows.append(
                Window(start + first, start + last, range(start + kept.start, start + kept.stop))
            )
    costs = [before[window.end] - before[window.start] for window in windows]
    for batch in batches_by_cost(costs, max_words=reader.batch_cost):
        chosen = [windows[index] for index in batch]
        sizes = [window.end - window.start for window in chosen]
        read = np.concatenate([np.arange(window.start, window.end) for window in chosen])
        encoded = reader.encode(read, sizes).float()
        if sum(len(window.kept) for window in chosen) < len(read):
            bounds = np.repeat([(own.kept.start, own.kept.stop) for own in chosen], sizes, axis=0)
            wanted = np.flatnonzero((bounds[:, 0] <= read) & (read < bounds[:, 1]))
            read, encoded = read[wanted], encoded.index_select(0, on_device(wanted))
        vectors.index_copy_(0, on_device(words.rows[read]), encoded)
