"""The enhanced graph of a Doc as users see it, with Tokens and EmptyNodes for nodes.

The graph's extensions are read and set here. `stored_graph.py` defines what lies in the Doc.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, TypeAlias

from spacy.tokens import Doc, Token

from ..eud.graph import Edge, Graph
from ..treebank.sentence import Row, unblank
from . import storage
from .storage import EDGES, EMPTY_NODES
from .stored_graph import (
    BEFORE,
    ROOT_PLACE,
    Address,
    Place,
    PlacedEdge,
    empty_row,
    read_entries,
    read_whole_graph,
    stored_edge,
)

NO_GRAPH = "The Doc has no enhanced graph. Run eud_tree_splitter on it first."


@dataclass(frozen=True)
class EmptyNode:
    """An elided word. It stands after its `anchor`, or `before` the first word of a sentence."""

    anchor: Token
    before: bool
    _address: Address = field(repr=False)
    _row: Row = field(repr=False, compare=False)

    @property
    def text(self) -> str:
        return unblank(self._row.form)

    @property
    def lemma_(self) -> str:
        return unblank(self._row.lemma)

    @property
    def pos_(self) -> str:
        return unblank(self._row.upos)

    def __repr__(self) -> str:
        return f"[{self.text or '_'}]"


Node: TypeAlias = Token | EmptyNode


class EnhancedGraph(Graph[Node]):
    """The words and empty nodes of a Doc in order, and the edges between them."""

    @property
    def empty_nodes(self) -> list[EmptyNode]:
        return [node for node in self.nodes if isinstance(node, EmptyNode)]

    def to_networkx(self) -> Any:
        """The graph as a `networkx.MultiDiGraph`.

        A word's node is its index in the Doc, and an empty node's is a string like "4.1". Nodes
        have the attributes `text`, `lemma`, `pos` and `root`. Edges have `label` and `confidence`.
        """
        import networkx

        names: dict[Node, int | str] = {}
        seen: Counter[int] = Counter()
        for node in self.nodes:
            if isinstance(node, EmptyNode):
                seen[node.anchor.i] += 1
                names[node] = f"{node.anchor.i}.{seen[node.anchor.i]}"
            else:
                names[node] = node.i
        graph = networkx.MultiDiGraph()
        for node, name in names.items():
            is_root = any(edge.head is None for edge in self.incoming(node))
            graph.add_node(name, text=node.text, lemma=node.lemma_, pos=node.pos_, root=is_root)
        for edge in self.edges:
            if edge.head is not None:
                graph.add_edge(
                    names[edge.head],
                    names[edge.dependent],
                    label=edge.label,
                    confidence=edge.confidence,
                )
        return graph


def read_graph(doc: Doc) -> EnhancedGraph:
    """The Doc's enhanced graph. It has no edges if none are stored."""
    placed = read_whole_graph(storage.Stored(doc))
    words = [Place(token.i) for token in doc if not token.text.isspace()]
    node = cache(partial(_node, doc))
    edges = (
        Edge(None if head == ROOT_PLACE else node(head), node(dependent), label, confidence)
        for dependent, head, label, confidence in placed.edges
    )
    return EnhancedGraph(map(node, sorted(words + placed.empty_nodes)), edges)


def heads_of(token: Token) -> list[tuple[Node | None, str]]:
    """The head and label of each enhanced edge into the token. The root is None."""
    storage.check_format(doc := token.doc)
    match storage.within(token, EDGES):  # most words have one edge, from another word
        case [(offset, [(int(head_offset), 0, label, _)])]:
            head = storage.token_at(doc, offset + head_offset)
            return [] if head is None or head.i == token.i else [(head, label)]
    return [
        (None if edge.head == ROOT_PLACE else _node(token.doc, edge.head), edge.label)
        for edge in _read_edges(token.doc, words=[token], anchors=[])
    ]


def children_of(token: Token) -> list[tuple[Node, str]]:
    """The dependent and label of each enhanced edge from the token, within its sentence."""
    doc = token.doc
    sentence = token.sent if doc.has_annotation("SENT_START") else doc
    return [
        (_node(doc, edge.dependent), edge.label)
        for edge in _read_edges(doc, words=sentence, anchors=sentence)
        if edge.head == Place(token.i)
    ]


def set_heads(token: Token, heads: Iterable[tuple[Node | None, str]]) -> None:
    """Replace the enhanced edges into the token. The new edges have no confidence."""
    own = _address(token)
    edges = [
        stored_edge(None if head is None else _address(head), own, label, None)
        for head, label in heads
    ]
    storage.remove(token.doc, EDGES, [offset for offset, _ in storage.within(token, EDGES)])
    storage.put(token, EDGES, edges or None)


def _read_edges(doc: Doc, *, words: Iterable[Token], anchors: Iterable[Token]) -> list[PlacedEdge]:
    """The edges into these words, and into the empty nodes on these anchors."""
    storage.check_format(doc)
    word_entries = [entry for word in words for entry in storage.within(word, EDGES)]
    empty_entries = [entry for anchor in anchors for entry in storage.within(anchor, EMPTY_NODES)]
    return read_entries(doc, word_entries, empty_entries, partial(_index_at, doc)).edges


def _node(doc: Doc, place: Place) -> Node:
    token = doc[place.token]
    if place.address is None:
        return token
    return EmptyNode(token, place.side == BEFORE, place.address, empty_row(doc, place.address))


def _address(node: Node) -> Address:
    return node._address if isinstance(node, EmptyNode) else Address(node.idx)


def _index_at(doc: Doc, offset: int) -> int | None:
    token = storage.token_at(doc, offset)
    return None if token is None else token.i
