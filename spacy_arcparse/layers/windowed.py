"""What our encoders share: running text goes through a network in windows of bounded length."""

import unicodedata
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, get_current_ops, get_torch_default_device, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor

from .batching import Window, batches_by_cost, cut_windows
from .precision import autocast
from .readings import remember
from .words import Indices, Words, plain_typography, read_words

Encoder: TypeAlias = Model[list[Doc], list[Floats2d]]
# A word is known by its first and last characters, so that a huge token costs no more than others.
_MAX_WORD_CHARACTERS = 64
_CPU = torch.device("cpu")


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
    half = _MAX_WORD_CHARACTERS // 2
    form = plain_typography(unicodedata.normalize("NFC", form))
    return form if len(form) <= _MAX_WORD_CHARACTERS else form[:half] + form[-half:]


def on_device(values: object) -> Tensor:
    tensor = torch.from_numpy(np.ascontiguousarray(values, np.int64))
    return tensor if (device := _device()) is _CPU else tensor.to(device)


def _device() -> torch.device:
    # Thinc takes longer to name the device than a small layer takes to run.
    return _CPU if get_current_ops().device_type == "cpu" else get_torch_default_device()


def is_windowed(model: Model) -> bool:
    return model.name.startswith("arcparse_")


def encode_docs(
    prepare: Callable[[Encoder, Sequence[Doc], Words, bool], Reader],
    model: Encoder,
    docs: list[Doc],
    is_train: bool,
    *,
    mixed_precision: bool = False,
) -> tuple[list[Floats2d], Callable[[list[Floats2d]], list[Doc]]]:
    """The forward pass of an encoder. Whitespace tokens are passed over and get zeros."""
    lengths = [len(doc) for doc in docs]
    vectors = torch.zeros(sum(lengths), model.get_dim("nO"), device=_device())
    if not docs:
        return [], lambda _: []
    if len((words := read_words(docs)).rows):
        is_mixed = is_train and mixed_precision
        with torch.set_grad_enabled(is_train), autocast() if is_mixed else nullcontext():
            _fill(vectors, words, prepare(model, docs, words, is_train))

    def backprop(d_vectors: list[Floats2d]) -> list[Doc]:
        if vectors.requires_grad:
            vectors.backward(xp2torch(model.ops.xp.concatenate(d_vectors)))
        return []

    flat = vectors.numpy(force=True) if vectors.is_cpu else torch2xp(vectors.detach())
    by_doc = [flat[start:end] for start, end in pairwise([0, *accumulate(lengths)])]
    if not is_train:
        remember(model, docs, flat, words)
    return by_doc, backprop


def _fill(vectors: Tensor, words: Words, reader: Reader) -> None:
    before = [0, *reader.costs.cumsum().tolist()]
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
