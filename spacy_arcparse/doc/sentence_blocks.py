"""Storing what a pipe has found for a batch, as a block for each sentence.

This is the fast way into `storage`: the blocks are cut from the batch's arrays, and no Python
object is made for a single word.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise, repeat

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices
from . import storage
from .blocks import EDGE, TO_ROOT, WORD, Block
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
        self._by_doc = [(doc, own) for doc, _, own in tokens.by_doc(tokens.words.rows[firsts])]

    def store_floats(self, name: str, floats: NDArray[np.float64]) -> None:
        """Store a number for each word of the batch: `floats` is [words]."""
        parts = _cut(floats.astype("<f8", copy=False).tobytes(), self._bounds, 8)
        self._store(name, list(map(Block.of_floats, self._words, parts)))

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
        self._store(storage.EDGES, list(map(Block.of_edges, self._words, parts, by_sentence)))

    def _store(self, name: str, blocks: list[Block]) -> None:
        entries = list(map(Block.entry, blocks, repeat(name), self._first_offsets))
        for doc, sentences in self._by_doc:
            if sentences.start < sentences.stop:
                storage.replace(doc, name, dict(entries[sentences]))


def _cut(rows: bytes, bounds: Sequence[int], row_size: int) -> list[bytes]:
    return [rows[start * row_size : end * row_size] for start, end in pairwise(bounds)]
