"""The `full` split: a graph as the basic tree and three sparse trees of further edges.

The further trees are meant for relative clauses, conjuncts and control. An edge goes to the tree of
its kind, or to another one if its word already has an edge there or its brackets do not fit.
"""

from collections.abc import Sequence

from ..trees.properties import ancestors
from .brackets import assign_planes
from .case_labels import Lexicon, to_slot
from .kinds import edge_kinds
from .tree import BASIC, CONJUNCT, CONTROL, RELATIVE, TREES, Arc, Slot, Split, Tree, universal

# Two templates for a word whose basic edge is not in the graph. Its slot keeps the basic head.
DROPPED = "{dropped}"  # the slot gives no edge
REFERENT = "{ref}"  # the slot gives a `ref` edge from the word that `referent` finds
# The tree that an edge of each kind tries first. Every other kind tries the conjuncts' tree.
_HOME = {"relative clauses": RELATIVE, "control": CONTROL}


def split_graph(arcs: Sequence[Arc], tree: Tree, lexicon: Lexicon) -> Split:
    """The arcs as four trees. The basic tree keeps the heads of `tree`, and an edge for which no
    tree has room is lost."""
    split: Split = [{} for _ in TREES]
    further = []
    for arc in arcs:
        word = tree[arc.dependent]
        if arc.dependent in split[BASIC]:
            further.append(arc)
        elif arc.head == word.head:
            split[BASIC][arc.dependent] = to_slot(arc, tree, lexicon, basic=True)
        elif arc.label == "ref" and arc.head == referent(arc.dependent, tree):
            split[BASIC][arc.dependent] = Slot(word.head, REFERENT)
        else:
            further.append(arc)
    for dependent in tree.ids:
        split[BASIC].setdefault(dependent, Slot(tree[dependent].head, DROPPED))
    if further:
        kinds = dict(zip(arcs, edge_kinds(arcs, tree), strict=True))
        # Edges with a tree of their own go first, so that no conjunct takes their place.
        further.sort(key=lambda arc: (kinds[arc] not in _HOME, abs(arc.head - arc.dependent)))
        for arc in further:
            for index in (_HOME.get(kinds[arc], CONJUNCT), CONJUNCT, CONTROL, RELATIVE):
                if _has_room(split[index], arc):
                    split[index][arc.dependent] = to_slot(arc, tree, lexicon, basic=False)
                    break
    return split


def referent(pronoun: int, tree: Tree) -> int:
    """The word that the pronoun's clause modifies, or 0."""
    for word in (pronoun, *ancestors(tree.heads, pronoun)):
        if modifies_antecedent(tree.deprels[word - 1]):
            return tree.heads[word - 1]
    return 0


def modifies_antecedent(deprel: str) -> bool:
    """Whether a clause with this relation may be a relative clause of its head."""
    return universal(deprel) == "acl" or deprel.endswith(":relcl")


def _has_room(slots: dict[int, Slot], arc: Arc) -> bool:
    """Whether the arc's word has no slot in this tree yet, and brackets can still encode the tree
    with the arc in it."""
    if arc.dependent in slots:
        return False
    heads = {word: slot.head for word, slot in slots.items()} | {arc.dependent: arc.head}
    return len(assign_planes(heads)) == len(heads)
