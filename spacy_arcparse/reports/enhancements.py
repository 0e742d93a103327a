"""Precision and recall of enhanced edges, by kind."""

from ..eud.empty_nodes import collapse
from ..eud.kinds import KINDS, edge_kinds
from ..eud.tree import Tree, Word
from ..treebank.alignment import Analysis
from ..treebank.metrics import Comparison, Counts, node_index

# The kinds of edges between words that the tree does not join. They get a row for their sum.
_BEYOND = ("relative clauses", "conjuncts", "control", "empty nodes", "other")


def scores_by_kind(comparison: Comparison) -> dict[str, dict[str, float]]:
    """For each kind of edge, its number in the gold graphs and the system's scores in percent.

    A right edge counts under its kind in the gold graph, and a wrong one under its kind in the
    system's graph.
    """
    gold = {
        (
            node_index(comparison.gold, sentence, head),
            node_index(comparison.gold, sentence, word),
            label,
        ): kind
        for sentence, head, word, label, kind in _edges(comparison.gold)
    }
    counts = {kind: Counts() for kind in KINDS}
    for kind in gold.values():
        counts[kind].gold += 1
    for sentence, head, word, label, kind in _edges(comparison.system):
        edge = comparison.gold_node(sentence, head), comparison.gold_node(sentence, word), label
        count = counts[gold.get(edge, kind)]
        count.system += 1
        count.correct += edge in gold
    beyond = [counts[kind] for kind in _BEYOND]
    counts["all beyond the tree"] = Counts(
        *(sum(getattr(count, name) for count in beyond) for name in ("correct", "gold", "system"))
    )
    return {
        kind: {
            "gold": count.gold,
            "precision": round(100 * count.precision, 2),
            "recall": round(100 * count.recall, 2),
            "f1": round(100 * count.f1, 2),
        }
        for kind, count in counts.items()
        if count.gold or count.system
    }


def _edges(analysis: Analysis) -> list[tuple[int, int, int, str, str]]:
    """Each edge as its sentence, head, dependent, label and kind, with empty nodes collapsed."""
    edges = []
    for index, sentence in enumerate(analysis.sentences):
        arcs = collapse(sentence.graph())
        tree = Tree.of(
            Word("", "", "", head or 0, word.deprel)
            for word, head in zip(sentence.words, sentence.heads, strict=True)
        )
        edges += [
            (index, *arc[:3], kind) for arc, kind in zip(arcs, edge_kinds(arcs, tree), strict=True)
        ]
    return edges
