"""What our encoders share: running text goes through a network in windows of bounded length."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.types import Floats2d
from torch import Tensor

from ..arrays import Indices
from ..doc.words import Words, read_words
from ..runtime.batching import Window, batches_by_cost, cut_windows
from ..runtime.onnx_graph import Floats, map_in_threads
from ..runtime.precision import autocast
from ..runtime.tensors import as_array, as_indices, as_tensor, zeros
from .vectors import DocVectors, Encoder, cache_of


class Reader(NamedTuple):
    """An encoder made ready for one batch of Docs."""

    # Indices into the batch's words, and the lengths of their windows -> [those words, width].
    encode: Callable[[Indices, list[int]], Tensor | Floats]
    device: torch.device
    costs: Indices  # [words]
    limit: int  # of a window's cost
    margin: int  # of that, the context on each side
    batch_cost: int = 2048  # with padding
    max_padding: float = 1.0  # as a share of a batch's longest window
    is_threaded: bool = True  # if not, several batches are encoded at a time


def encode_docs(
    prepare: Callable[[Encoder, Sequence[Doc], Words, bool], Reader],
    model: Encoder,
    docs: list[Doc],
    is_train: bool,
    *,
    mixed_precision: bool = False,
) -> tuple[list[Floats2d], Callable[[list[Floats2d]], list[Doc]]]:
    """The forward pass of an encoder. Whitespace tokens are passed over and get zeros."""
    if not (docs := list(docs)):
        return [], lambda _: []
    shape = sum(map(len, docs)), model.get_dim("nO")
    if len((words := read_words(docs)).rows):
        with torch.no_grad():
            reader = prepare(model, docs, words, is_train)
            vectors = zeros(shape, reader.device)
            precision = autocast(reader.device) if is_train and mixed_precision else nullcontext()
            with torch.enable_grad() if is_train else nullcontext(), precision:
                _fill(vectors, words, reader)
    else:
        vectors = as_tensor(model.ops.alloc2f(*shape))

    def backprop(d_vectors: list[Floats2d]) -> list[Doc]:
        if vectors.requires_grad:
            vectors.backward(torch.cat(list(map(as_tensor, d_vectors))).to(vectors.device))
        return []

    by_doc = DocVectors(model, docs, as_array(vectors), words)
    if not is_train:
        cache_of(model).put(docs, by_doc)
    return by_doc, backprop


def _fill(vectors: Tensor, words: Words, reader: Reader) -> None:
    """Write each word's vector into its row of `vectors` [tokens, width]."""
    cost_before = [0, *reader.costs.cumsum().tolist()]
    windows = list(_windows(words, reader, cost_before))
    costs = [cost_before[window.end] - cost_before[window.start] for window in windows]
    batches = batches_by_cost(costs, max_words=reader.batch_cost, max_padding=reader.max_padding)

    def fill(members: list[int]) -> None:
        kept, encoded = _encode_windows([windows[member] for member in members], reader)
        if isinstance(encoded, np.ndarray):
            vectors.numpy()[words.rows[kept]] = encoded
        else:
            vectors.index_copy_(0, as_indices(words.rows[kept], reader.device), encoded.float())

    if reader.is_threaded:
        list(map(fill, batches))
    else:
        map_in_threads(fill, list(batches))


def _windows(words: Words, reader: Reader, cost_before: list[int]) -> Iterator[Window]:
    for start, end in words.paragraphs:
        if cost_before[end] - cost_before[start] <= reader.limit:
            yield Window(start, end, range(start, end))
        else:
            for window in cut_windows(reader.costs[start:end], reader.limit, reader.margin):
                yield window.shifted(start)


def _encode_windows(windows: list[Window], reader: Reader) -> tuple[Indices, Any]:
    """The words that take their vectors from these windows, and the vectors [words, width]."""
    lengths = [window.end - window.start for window in windows]
    read = np.concatenate([np.arange(window.start, window.end) for window in windows])
    encoded = reader.encode(read, lengths)
    if sum(len(window.kept) for window in windows) == len(read):
        return read, encoded
    bounds = [(window.kept.start, window.kept.stop) for window in windows]
    kept_start, kept_stop = np.repeat(bounds, lengths, axis=0).T
    kept = np.flatnonzero((kept_start <= read) & (read < kept_stop))
    return read[kept], encoded[kept]
