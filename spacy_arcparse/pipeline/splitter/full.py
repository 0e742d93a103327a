"""The `full` split as the pipe uses it: to split, predict and collate. Its labeller reads the basic
tree."""

from collections.abc import Sequence

from ...arrays import Run
from ...eud.collate import collate
from ...eud.shared_objects import OBJECT, shared_objects
from ...eud.split import split_graph
from ...eud.tree import CONJUNCT, Arc, Split, Tree
from ..head import Chunk
from .decoding import ChunkDecoder
from .sentences import Predicted
from .tags import FullTags


class FullSplit(FullTags):
    """The `full` split's tag sets, with the methods that the pipe calls. `PaperSplit` has the same
    methods."""

    def split(self, arcs: list[Arc], tree: Tree) -> Split:
        return split_graph(arcs, tree, self.lexicon)

    def collate(self, predicted: Predicted) -> list[Arc]:
        """The arcs of the words that have more than their unchanged basic edge."""
        arcs = collate(predicted.split, predicted.tree, self.lexicon)
        if OBJECT in self.relations[CONJUNCT].ids:  # not every treebank shares objects
            _add_shared_objects(arcs, predicted)
        return arcs

    def predict(self, run: Run, chunk: Chunk, trees: Sequence[Tree]) -> list[Predicted]:
        return ChunkDecoder(run, self, chunk).predict(trees)


def _add_shared_objects(arcs: list[Arc], predicted: Predicted) -> None:
    for shared in shared_objects(predicted.tree):
        word = shared.dependent
        heads = [arc.head for arc in arcs if arc.dependent == word]
        if not heads:  # a word with any arc no longer keeps its basic edge by itself
            arcs.append(Arc(predicted.tree[word].head, word, OBJECT, predicted.kept[word - 1]))
        if shared.head not in heads:
            arcs.append(shared)
