"""Whether a conjunct of the root is a root too. Some treebanks say so, and most do not."""

from collections.abc import Sequence

from .tree import BASIC, Arc, Split, Tree

# If no more than this share of a treebank's sentences has several roots, they count as slips.
_LEAST_SHARE = 0.02


def shares_root(graphs: Sequence[tuple[Tree, list[Arc]]]) -> bool:
    """Whether the treebank of these graphs gives a sentence several roots as a rule."""
    with_several = sum(sum(arc.label == "root" for arc in arcs) > 1 for _, arcs in graphs)
    return with_several > _LEAST_SHARE * len(graphs)


def with_one_root(split: Split) -> Split:
    """The split without the further trees' edges from the root. Paths from the root through an
    empty node stay."""
    return [
        slots
        if tree == BASIC
        else {word: slot for word, slot in slots.items() if slot.head or ">" in slot.template}
        for tree, slots in enumerate(split)
    ]
