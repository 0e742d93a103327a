"""Storing what a pipe has found for a batch, as a block for each sentence.

This is the fast way into `storage`: the blocks are cut from the batch's arrays, and no Python
object is made for a single word.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate, islice, pairwise, repeat

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices
from . import storage
from .blocks import EDGE, EDGES, FLOATS, TO_ROOT, WORD, block_entry, edge_payload
from .tokens import Tokens


class SentenceBlocks:
    """Writes blocks onto the Docs of one batch.

    The sentences must cover all words of the batch, in order. A word is given by its number in the
    batch. What is stored replaces all that the Docs had under the same name.
    """

    def __init__(self, tokens: Tokens, sentences: Sequence[Indices]) -> None:
        self._bounds = [0, *accumulate(map(len, sentences))]
        self._offsets = tokens.offsets[tokens.words.rows]  # [words]
        self._words = _cut(tokens.block_words(), self._bounds, WORD.itemsize)
        firsts = np.array(self._bounds[:-1])
        self._first_offsets = self._offsets[firsts].tolist()
        self._docs, self._earlier = tokens.docs, storage.docs_by_name(tokens.docs)
        before_doc = tokens.words.rows[firsts].searchsorted(tokens.bounds)
        self._n_sentences = (before_doc[1:] - before_doc[:-1]).tolist()  # of each Doc

    def forget(self, name: str) -> None:
        """Remove what the Docs had under this name."""
        for number in self._earlier.get(name, ()):
            storage.forget(self._docs[number], name)

    def store_floats(self, name: str, floats: NDArray[np.float64]) -> None:
        """Store a number for each word of the batch: `floats` is [words]."""
        parts = _cut(floats.astype("<f8", copy=False).tobytes(), self._bounds, 8)
        self._store(name, FLOATS, parts)

    def store_edges(
        self, words: Indices, heads: Indices, labels: list[str], confidences: NDArray[np.float64]
    ) -> None:
        """Store the enhanced edges. Each argument is [edges], sorted by the dependents `words`.

        The head of an edge from the root is -1.
        """
        bounds, edges = words.searchsorted(self._bounds), np.empty(len(words), EDGE)
        edges["word"] = words - np.repeat(self._bounds[:-1], bounds[1:] - bounds[:-1])
        edges["head"] = np.where(heads < 0, TO_ROOT, self._offsets[heads] - self._offsets[words])
        edges["confidence"] = confidences
        parts = _cut(edges.tobytes(), bounds := bounds.tolist(), EDGE.itemsize)
        by_sentence = (labels[start:end] for start, end in pairwise(bounds))
        self._store(storage.EDGES, EDGES, map(edge_payload, parts, by_sentence))

    def _store(self, name: str, kind: bytes, payloads: Iterable[bytes]) -> None:
        self.forget(name)
        entries = map(
            block_entry, repeat(name), self._first_offsets, self._words, repeat(kind), payloads
        )
        for doc, n_sentences in zip(self._docs, self._n_sentences, strict=True):
            if n_sentences:
                storage.add_blocks(doc, name, islice(entries, n_sentences))


def _cut(rows: bytes, bounds: Sequence[int], row_size: int) -> list[bytes]:
    return [rows[start * row_size : end * row_size] for start, end in pairwise(bounds)]
