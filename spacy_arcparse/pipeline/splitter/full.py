"""The `full` split as the pipe uses it: to split, predict and collate. Its labeller reads the basic
tree."""

import numpy as np
from numpy.typing import NDArray

from ...arrays import Run
from ...eud.collate import collate
from ...eud.shared_objects import OBJECT, shared_objects
from ...eud.split import split_graph
from ...eud.tree import CONJUNCT, Arc, Split, Tree
from ..head import Chunk
from .decoding import ChunkDecoder
from .labelled import Labelled, Slots
from .tags import FullTags


class FullSplit(FullTags):
    """The `full` split's tag sets, with the methods that the pipe calls. `PaperSplit` has the same
    methods."""

    def split(self, arcs: list[Arc], tree: Tree) -> Split:
        return split_graph(arcs, tree, self.lexicon)

    @property
    def shares_objects(self) -> bool:
        """Whether the treebank gives conjoined verbs one object. Not every treebank does."""
        return OBJECT in self.relations[CONJUNCT].ids

    def collate(self, split: Split, tree: Tree, kept: NDArray[np.float64]) -> list[Arc]:
        """The arcs of the words that have more than their unchanged basic edge."""
        arcs = collate(split, tree, self.lexicon)
        if self.shares_objects:
            _add_shared_objects(arcs, tree, kept)
        return arcs

    def predict(self, run: Run, chunk: Chunk, batch: Labelled) -> Slots:
        """The chunk's slots. What else the labeller finds is written into `batch`."""
        return ChunkDecoder(run, self, chunk, batch).predict()


def _add_shared_objects(arcs: list[Arc], tree: Tree, kept: NDArray[np.float64]) -> None:
    for shared in shared_objects(tree):
        word = shared.dependent
        heads = [arc.head for arc in arcs if arc.dependent == word]
        if not heads:  # a word with any arc no longer keeps its basic edge by itself
            arcs.append(Arc(tree[word].head, word, OBJECT, kept[word - 1]))
        if shared.head not in heads:
            arcs.append(shared)
