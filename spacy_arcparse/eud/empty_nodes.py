"""Collapsing empty nodes into paths between words, such as `conj>obj`, and restoring them.

The labeller predicts only edges between words. A path does not say where its empty node stood or
which word it repeats, so `restore` works both out from the basic tree.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from ..trees.properties import ancestors
from .graph import Edge, Graph, NodeId
from .tree import Arc, Tree, universal

# An elided predicate attached by one of these repeats the word that it is attached to.
_COPYING_RELATIONS = frozenset({"conj", "parataxis", "advcl", "appos", "list"})


def collapse(graph: Graph[NodeId]) -> list[Arc]:
    """The graph's distinct edges between words, as IWPT 2021 scored them."""

    def paths(node: NodeId, seen: frozenset[NodeId]) -> Iterator[tuple[int, str, float]]:
        for edge in graph.incoming(node):
            confidence = 1.0 if edge.confidence is None else edge.confidence
            if edge.head is None or not edge.head.empty:
                yield edge.head.word if edge.head else 0, edge.label, confidence
            elif edge.head not in seen:
                for head, label, _ in paths(edge.head, seen | {edge.head}):
                    yield head, f"{label}>{edge.label}", confidence

    arcs = []
    for node in graph.nodes:
        if not node.empty:
            distinct = {
                (head, label): confidence for head, label, confidence in paths(node, frozenset())
            }
            arcs += [
                Arc(head, node.word, label, confidence)
                for (head, label), confidence in sorted(distinct.items())
            ]
    return arcs


def restore(paths: Iterable[Arc], tree: Tree) -> tuple[list[Edge[NodeId]], dict[NodeId, int]]:
    """The edges that collapse to these paths, and each empty node with the word it copies, or 0."""
    edges: list[Edge[NodeId]] = []
    copies: dict[NodeId, int] = {}
    after_word: Counter[int] = Counter()
    by_children: dict[frozenset[tuple[int, str]], NodeId] = {}

    def attach(head: NodeId | None, arcs: list[Arc]) -> None:
        """Hang the arcs' remaining steps below `head`, with an empty node for each step but the
        last."""
        for label, group in _by_empty_node(arcs, tree):
            below = [arc._replace(label=arc.label.partition(">")[2]) for arc in group]
            children = frozenset((arc.dependent, arc.label) for arc in below)
            if children not in by_children:
                anchor = _anchor(below, tree)
                after_word[anchor] += 1
                node = by_children[children] = NodeId(anchor, after_word[anchor])
                copying = head and universal(label) in _COPYING_RELATIONS
                copies[node] = copies.get(head, head.word) if head and copying else 0
                attach(node, below)
            confidence = max(arc.confidence for arc in group)
            edges.append(Edge(head, by_children[children], label, confidence))
        edges.extend(
            Edge(head, NodeId(arc.dependent), arc.label, arc.confidence)
            for arc in arcs
            if ">" not in arc.label
        )

    by_head = defaultdict(list)
    for arc in paths:
        by_head[arc.head].append(arc)
    for head, arcs in by_head.items():
        attach(NodeId(head) if head else None, arcs)
    return edges, copies


def _by_empty_node(arcs: list[Arc], tree: Tree) -> list[tuple[str, list[Arc]]]:
    """Group paths by empty node: by their first step, and by the word promoted in its place."""
    paths = [arc for arc in arcs if ">" in arc.label]
    dependents = {arc.dependent for arc in paths}
    promoted = {word for word in dependents if tree.relation(word) in _COPYING_RELATIONS}
    groups = defaultdict(list)
    for arc in paths:
        above = (arc.dependent, *ancestors(tree.heads, arc.dependent))
        # A shared dependent lies under no promoted word, and joins the first empty node.
        owner = next((word for word in above if word in promoted), min(promoted, default=0))
        groups[arc.label.partition(">")[0], owner].append(arc)
    return [(label, group) for (label, _), group in groups.items()]


def _anchor(arcs: list[Arc], tree: Tree) -> int:
    """The word after which an empty node stands: the one that takes its place in the basic tree."""
    dependents = {arc.dependent for arc in arcs}
    return max(sorted(dependents), key=lambda word: len(dependents & {*tree.children[word]}))
