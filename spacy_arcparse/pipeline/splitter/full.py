"""The `full` split, whose labeller reads the basic tree."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor

from ...eud.collate import collate
from ...eud.split import split_graph
from ...eud.tree import Arc, Split, Tree
from ..head import Chunk
from .decoding import ChunkDecoder
from .loss import chunk_loss
from .sentences import GoldGraph, Predicted
from .tags import FullTags


class FullSplit(FullTags):
    """What the pipe asks of a split. `PaperSplit` has the same methods."""

    def split(self, arcs: list[Arc], tree: Tree) -> Split:
        return split_graph(arcs, tree, self.lexicon)

    def collate(self, predicted: Predicted) -> list[Arc]:
        return collate(predicted.split, predicted.tree, self.lexicon)

    def loss(self, module: Any, chunk: Chunk, gold: Sequence[GoldGraph]) -> Tensor:
        return chunk_loss(module, self, chunk, gold)

    def predict(self, module: Any, chunk: Chunk, trees: Sequence[Tree]) -> list[Predicted]:
        return ChunkDecoder(module, self, chunk).predict(trees)
