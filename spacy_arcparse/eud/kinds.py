"""Which of UD's enhancements an edge belongs to. The `full` split chooses an edge's tree by it."""

from collections.abc import Sequence

from ..trees.properties import ancestors
from .tree import Arc, Tree

KINDS = ("basic", "case labels", "relative clauses", "conjuncts", "control", "empty nodes", "other")


def edge_kinds(arcs: Sequence[Arc], tree: Tree) -> list[str]:
    """One of KINDS for each arc, judged by the sentence's own tree and graph."""
    referents = {arc.head for arc in arcs if arc.label == "ref"}

    def kind(arc: Arc) -> str:
        word = tree[arc.dependent]
        if ">" in arc.label:
            return "empty nodes"
        if arc.label == "ref":
            return "relative clauses"
        if arc.head == word.head:
            return "basic" if arc.label == word.deprel else "case labels"
        points_up = arc.head and arc.dependent in ancestors(tree.heads, arc.head)
        if points_up and (arc.dependent in referents or tree[arc.head].deprel.endswith(":relcl")):
            return "relative clauses"
        head_relation = tree.relation(arc.head) if arc.head else ""
        if "subj" in arc.label and (head_relation == "xcomp" or arc.label.endswith(":xsubj")):
            return "control"
        return "conjuncts" if "conj" in (tree.relation(arc.dependent), head_relation) else "other"

    return [kind(arc) for arc in arcs]
