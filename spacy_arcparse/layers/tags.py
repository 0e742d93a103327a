"""What the labellers of both splits share."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from ..eud.case_labels import RELATION
from ..eud.tree import BASIC, Arc, Slot, Split, Tree
from ..nn.losses import UNKNOWN
from .windowed import on_device
from .words import Indices


class GoldGraph(NamedTuple):
    rows: Indices
    tree: Tree
    arcs: list[Arc]
    shown: Tree  # what the labeller reads: the gold tree, or a parser's


class Predicted(NamedTuple):
    split: Split
    tree: Tree
    # How sure the labeller is of each word's basic edge, or None if it leans on a parser's.
    sureness: list[float] | None = None
    is_own_tree: bool = False  # whether no parser gave the tree
    # For each word without a slot in the basic tree, how likely the graph has its edge unchanged.
    kept: Sequence[float] = ()

    def whole_split(self) -> Split:
        """With a slot for those words too."""
        plain = {word: Slot(head, RELATION) for word, head in enumerate(self.tree.heads, 1)}
        return [plain | self.split[BASIC], *self.split[1:]] if self.kept else self.split


class TagSet:
    def __init__(self, tags: Sequence[str]) -> None:
        self.tags = list(tags)
        self.ids = {tag: index for index, tag in enumerate(tags)}

    def __len__(self) -> int:
        return len(self.tags)

    def indices(self, tags: Iterable[str]) -> Indices:
        return np.fromiter(map(self.ids.get, tags, repeat(UNKNOWN)), np.int64)

    def encode(self, tags: Iterable[str]) -> Tensor:
        return on_device(self.indices(tags))

    def decode(self, logits: Tensor) -> tuple[list[str], list[float]]:
        """[items, tags] -> the best tag of each item, and its probability."""
        best, probabilities = best_with_probability(logits)
        return [self.tags[index] for index in best], probabilities


def best_with_probability(logits: Tensor) -> tuple[list[Any], list[Any]]:
    probabilities = logits.softmax(dim=-1).numpy(force=True)
    return probabilities.argmax(axis=-1).tolist(), probabilities.max(axis=-1).tolist()
