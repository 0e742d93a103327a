"""A gold graph's round trip through the split, the tags and collation. What comes back is the most
that a labeller can reach."""

from collections.abc import Sequence
from typing import NamedTuple

from . import brackets, paper
from .collate import collate
from .repair import repair_tree
from .split import split_graph
from .tree import BASIC, Arc, Slot, Split, Tree


class _Tag(NamedTuple):
    brackets: str
    template: str
    markers: tuple[int, int]


def round_trip(
    arcs: Sequence[Arc], tree: Tree, split: str, *, use_brackets: bool = True
) -> tuple[list[Arc], Tree]:
    """The arcs that come back, and the basic tree that they rest on.

    `split` is "full" or "paper". Without `use_brackets` the heads are not written as tags, so that
    only what splitting and collation lose is lost.
    """
    words = tree.with_syntax([0] * len(tree.ids), [""] * len(tree.ids))
    if split == "paper":
        trees = paper.split_graph(arcs, tree)
        if use_brackets:
            trees = [paper.from_tags(*paper.to_tags(slots)) for slots in trees]
        return paper.collate(trees, words, {}), tree
    trees = split_graph(arcs, tree, {})
    if use_brackets:
        # The basic relation is part of the basic tree's tag.
        trees, tree = _decode([_encode(slots, tree.ids) for slots in trees], tree.deprels, words)
    return collate(trees, tree, {}), tree


def _encode(slots: dict[int, Slot], ids: range) -> list[_Tag]:
    tags = brackets.encode({word: slot.head for word, slot in slots.items()}, len(ids))
    filled = (slots.get(word, Slot(0, "")) for word in ids)
    return [_Tag(tag, slot.template, slot.markers) for tag, slot in zip(tags, filled, strict=True)]


def _decode(tags: list[list[_Tag]], deprels: Sequence[str], words: Tree) -> tuple[Split, Tree]:
    heads = [brackets.decode([tag.brackets for tag in column]) for column in tags]
    tree = words.with_syntax(repair_tree(heads[BASIC], len(deprels)), deprels)
    heads[BASIC] = dict(enumerate(tree.heads, 1))
    return [
        {word: Slot(head, *column[word - 1][1:]) for word, head in found.items()}
        for column, found in zip(tags, heads, strict=True)
    ], tree
