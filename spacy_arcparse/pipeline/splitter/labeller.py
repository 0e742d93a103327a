"""Typed calls to the functions of the `full` split's labeller, for both decoding and the loss."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Array, Indices, Run
from ...runtime.tree_index import TreeIndex
from ..head import Chunk
from .tags import FullTags


class TreeReading:
    """The labeller's states after it has read a chunk's basic trees, and the scores that follow.

    A word is named by its place in the chunk, and a head by its position in the sentence.
    """

    def __init__(
        self, run: Run, tags: FullTags, chunk: Chunk, heads: Indices, deprels: Indices
    ) -> None:
        """`heads` and `deprels` are [words], and the latter count into `tags.deprels`."""
        self.tree, self._run = TreeIndex(heads, deprels, len(tags.deprels), chunk.layout), run
        # The logits [words, brackets] are those of each tree after the basic one in turn.
        self._states, self.brackets = run("read_tree", chunk.words, self.tree.nodes)

    def label_edges(self, words: Indices, heads: Indices) -> tuple[Array, ...]:
        """words, heads [edges] -> vectors [edges, width], then each tree's relation logits."""
        return self._run("label_edges", self._states, self.tree.edges(words, heads))

    def score_heads(self, words: Indices, trees: Indices) -> Array:
        """words [edges], each in one of the further `trees` [edges] -> logits [edges, head]."""
        return self._run("score_heads", self._states, *self.tree.candidates(words, trees))

    def score_markers(self, words: Indices, heads: Indices, vectors: Array) -> Array:
        """words, heads [edges], vectors [edges, width] -> logits [edges, pointer, word]."""
        return self._run("score_markers", self._states, vectors, self.tree.markers(words, heads))


def score_deprels(run: Run, chunk: Chunk, heads: Sequence[int]) -> Array:
    """heads [words] -> logits [words, deprels]."""
    words = np.arange(len(heads))
    above = np.where(heads, words - chunk.layout.position - 1 + heads, len(heads))
    return run("score_deprels", chunk.words, above)
