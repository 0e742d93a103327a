"""Whole phrases, read off the enhanced graph alone: the Doc's tree may be in another scheme."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from spacy.tokens import Token

from ..doc.graph import EnhancedGraph, Node
from ..eud.graph import Edge, walk
from ..eud.tree import universal

# They part a phrase from its neighbours. Quotes and brackets belong to it.
_SEPARATORS = ",.;:!?-–—…，。、；：！？¿¡"


class Phrases:
    def __init__(self, graph: EnhancedGraph) -> None:
        self._graph = graph
        self.attachments = _attachments(graph)  # each node's one edge in a tree of the graph
        self._children: dict[Node | None, list[Edge[Node]]] = defaultdict(list)
        for node in graph.nodes:
            if edge := self.attachments.get(node):
                self._children[edge.head].append(edge)

    def dependents(self, head: Node, *relations: str) -> list[Token]:
        """The words that the graph attaches to `head` by these relations, with any subtype."""
        edges = self._graph.outgoing(head)
        found = (edge.dependent for edge in edges if has_relation(edge.label, *relations))
        return [node for node in dict.fromkeys(found) if isinstance(node, Token)]

    def head_of(self, node: Node) -> Node | None:
        return edge.head if (edge := self.attachments.get(node)) else None

    def label_of(self, node: Node) -> str:
        return edge.label if (edge := self.attachments.get(node)) else ""

    def children(self, head: Node, *relations: str) -> list[Node]:
        """Unlike `dependents`, only those that are attached to `head`, empty nodes included."""
        edges = self._children[head]
        return [edge.dependent for edge in edges if has_relation(edge.label, *relations)]

    def branch_to(self, head: Node, node: Node) -> Node | None:
        """The child of `head` that `node` is, or lies under."""
        while (edge := self.attachments.get(node)) and edge.head is not None:
            if edge.head == head:
                return node
            node = edge.head
        return None

    def extent(self, head: Token, without: Collection[str], beside: Node | None = None) -> range:
        """The tokens of the phrase, up to the children that have one of the relations `without`,
        and to the one that holds `beside`."""
        barred = None if beside is None else self.branch_to(head, beside)
        start, end, left_out = head.i, head.i, []
        for edge in self._children[head]:
            indices = [token.i for token in self._words_under(edge.dependent)]
            is_kept = edge.dependent != barred and not has_relation(edge.label, *without)
            if not is_kept:
                left_out += indices
            elif indices:
                start, end = min(start, *indices), max(end, *indices)
        start = max([start, *(index + 1 for index in left_out if index < head.i)])
        end = min([end, *(index - 1 for index in left_out if index > head.i)])
        doc = head.doc
        while start < head.i and not doc[start].text.strip().strip(_SEPARATORS):
            start += 1
        while end > head.i and not doc[end].text.strip().strip(_SEPARATORS):
            end -= 1
        return range(start, end + 1)

    def _words_under(self, node: Node) -> Iterator[Token]:
        below = walk(node, lambda at: (edge.dependent for edge in self._children[at]))
        return (found for found in (node, *below) if isinstance(found, Token))


def has_relation(label: str, *relations: str) -> bool:
    """`obl:agent:by` has `obl` and `obl:agent`."""
    return any(f"{label}:".startswith(f"{relation}:") for relation in relations)


def _attachments(graph: EnhancedGraph) -> dict[Node, Edge[Node]]:
    """The edge from the highest head, and then the first. A conjunct hangs on the one before it,
    though it shares that one's head."""
    conjuncts = {edge.dependent for edge in graph.edges if universal(edge.label) == "conj"}
    attachments: dict[Node, Edge[Node]] = {}
    frontier: list[Node | None] = [None]
    for head in frontier:
        for edge in graph.outgoing(head):
            is_shared = edge.dependent in conjuncts and universal(edge.label) != "conj"
            if edge.dependent not in attachments and not is_shared:
                attachments[edge.dependent] = edge
                frontier.append(edge.dependent)
    return attachments
