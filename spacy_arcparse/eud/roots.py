"""Whether a conjunct of the root is a root too. Some treebanks say so, and most do not."""

from collections.abc import Sequence

from .tree import BASIC, Arc, Split, Tree

_LEAST_SHARE = 0.02  # of sentences; fewer are slips


def shares_root(graphs: Sequence[tuple[Tree, list[Arc]]]) -> bool:
    with_several = sum(sum(arc.label == "root" for arc in arcs) > 1 for _, arcs in graphs)
    return with_several > _LEAST_SHARE * len(graphs)


def with_one_root(split: Split) -> Split:
    """Only the basic tree keeps its edge from the root. A path through an empty node is none."""
    return [
        slots
        if tree == BASIC
        else {word: slot for word, slot in slots.items() if slot.head or ">" in slot.template}
        for tree, slots in enumerate(split)
    ]
