"""The forward pass that all our encoders share.

Each paragraph is read by itself. A long one is cut into overlapping windows, and windows of like
length go through the network together. An encoder only supplies a `Reader` for one such batch.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc
from thinc.types import Floats2d

from ..arrays import Array, Indices
from ..doc.tokens import Tokens
from ..doc.words import Words
from ..extras import from_train_extra
from ..runtime.batching import Window, batches_by_cost, cut_windows
from ..runtime.threads import map_in_threads
from .vectors import DocVectors, Encoder, cache_of


class Reader(NamedTuple):
    """An encoder made ready for one batch of Docs."""

    # Indices into the batch's words, and the lengths of their windows -> [those words, width].
    encode: Callable[[Indices, list[int]], Array]
    costs: Indices  # [words]: 1 for each word, or its number of wordpieces
    limit: int  # the most that a window may cost
    margin: int  # how much of that is context on each side
    batch_cost: int = 2048  # the most that a batch of windows may cost, with its padding
    max_padding: float = 1.0  # as a share of a batch's longest window
    # Whether `encode` uses several threads itself. If not, several batches are encoded at a time.
    uses_threads: bool = True


def encode_docs(
    prepare: Callable[[Encoder, Sequence[Doc], Words, bool], Reader],
    model: Encoder,
    docs: list[Doc],
    is_train: bool,
) -> tuple[list[Floats2d], Callable[[list[Floats2d]], list[Doc]]]:
    """The forward pass of an encoder. Whitespace tokens are passed over and get zeros."""
    if not (docs := list(docs)):
        return [], lambda _: []
    tokens = Tokens(docs, only_forms=True)
    n_tokens, words = len(tokens), tokens.words
    reader = prepare(model, docs, words, is_train) if len(words.rows) else None
    if reader and is_train:
        parts: list[tuple[Indices, Array]] = []
        _encode(words, reader, lambda rows, encoded: parts.append((rows, encoded)))
        vectors, backward = from_train_extra("nn.body.join_rows")(parts, n_tokens)
        return DocVectors(model, tokens, vectors), lambda gradients: backward(gradients) or []
    new_array = np.empty if len(words.rows) == n_tokens else np.zeros
    vectors = new_array((n_tokens, model.get_dim("nO")), np.float32)
    if reader:
        _encode(words, reader, vectors.__setitem__)
    by_doc = DocVectors(model, tokens, model.ops.asarray(vectors))
    cache_of(model).put(tokens, by_doc)
    return by_doc, lambda _: []


def _encode(words: Words, reader: Reader, keep: Callable[[Indices, Array], None]) -> None:
    """Give `keep` the indices of each batch of windows' tokens, and their vectors [tokens, width].
    It may be called from several threads."""
    cost_before = [0, *reader.costs.cumsum().tolist()]
    windows = list(_windows(words, reader, cost_before))
    costs = [cost_before[window.end] - cost_before[window.start] for window in windows]
    batches = batches_by_cost(costs, max_words=reader.batch_cost, max_padding=reader.max_padding)

    def encode(members: list[int]) -> None:
        kept, encoded = _encode_windows([windows[member] for member in members], reader)
        keep(words.rows[kept], encoded)

    if reader.uses_threads:
        for members in batches:
            encode(members)
    else:
        map_in_threads(encode, list(batches))


def _windows(words: Words, reader: Reader, cost_before: list[int]) -> Iterator[Window]:
    for start, end in words.paragraphs:
        if cost_before[end] - cost_before[start] <= reader.limit:
            yield Window(start, end, range(start, end))
        else:
            for window in cut_windows(reader.costs[start:end], reader.limit, reader.margin):
                yield window.shifted(start)


def _encode_windows(windows: list[Window], reader: Reader) -> tuple[Indices, Array]:
    """The words that take their vectors from these windows, and the vectors [words, width]."""
    lengths = [window.end - window.start for window in windows]
    read = np.array([word for start, end, _ in windows for word in range(start, end)])
    encoded = reader.encode(read, lengths)
    if sum(len(window.kept) for window in windows) == len(read):
        return read, encoded
    bounds = [(window.kept.start, window.kept.stop) for window in windows]
    kept_start, kept_stop = np.repeat(bounds, lengths, axis=0).T
    kept = np.flatnonzero((kept_start <= read) & (read < kept_stop))
    return read[kept], encoded[kept]
