"""The enhanced graph of a Doc."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeAlias

from spacy.tokens import Doc, Token

from ..eud.graph import Edge, Graph, NodeId
from ..treebank.sentence import Row, unblank
from . import storage
from .storage import EDGES, EMPTY_NODES


@dataclass(frozen=True)
class EmptyNode:
    """An elided word. It stands after its `anchor`, or `before` the first word of a sentence."""

    anchor: Token
    before: bool
    _place: tuple[int, int] = field(repr=False)  # the offset that it is stored at, and its number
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
        """A MultiDiGraph. A word is its index in the Doc, and an empty node a string like "4.1".

        Nodes have `text`, `lemma`, `pos` and `root`; edges have `label` and `confidence`.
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
    stored = storage.Stored(doc)
    tokens = list(doc)

    def token_at(offset: int) -> Token | None:
        index = stored.index_at(offset)
        return None if index is None else tokens[index]

    empty, edges = _read(
        doc, sorted(stored[EDGES].items()), sorted(stored[EMPTY_NODES].items()), token_at
    )
    nodes: list[Node] = [token for token in tokens if not token.text.isspace()]
    return EnhancedGraph(sorted(nodes + empty, key=_order) if empty else nodes, edges)


def heads_of(token: Token) -> list[tuple[Node | None, str]]:
    storage.check_format(token.doc)
    _, edges = _read(
        token.doc, storage.within(token, EDGES), [], partial(storage.token_at, token.doc)
    )
    return [(edge.head, edge.label) for edge in edges]


def children_of(token: Token) -> list[tuple[Node, str]]:
    doc = token.doc
    storage.check_format(doc)
    near = token.sent if doc.has_annotation("SENT_START") else doc
    entries = (
        [entry for other in near for entry in storage.within(other, name)]
        for name in (EDGES, EMPTY_NODES)
    )
    _, edges = _read(doc, next(entries), next(entries), partial(storage.token_at, doc))
    own = [edge for edge in edges if isinstance(edge.head, Token) and edge.head.i == token.i]
    return [
        (edge.dependent, edge.label)
        for edge in sorted(own, key=lambda edge: _order(edge.dependent))
    ]


def set_heads(token: Token, heads: Iterable[tuple[Node | None, str]]) -> None:
    records = []
    for head, label in heads:
        offset, number = (
            head._place if isinstance(head, EmptyNode) else (head.idx if head else 0, 0)
        )
        records.append([None if head is None else offset - token.idx, number, label, None])
    for offset, _ in storage.within(token, EDGES):
        del token.doc.user_data[storage.key(EDGES, offset)]
    storage.put(token, EDGES, records or None)


def write_arcs(
    doc: Doc, offsets: Sequence[int], arcs: Iterable[tuple[int, int, str, float | None]]
) -> None:
    """Store edges between the words that start at `offsets`. Each has the fields of an Arc."""
    data = doc.user_data
    for head, dependent, label, confidence in arcs:
        offset = offsets[dependent - 1]
        place = storage.key(EDGES, offset)
        # Tuples, which the garbage collector soon stops looking at.
        record = (offsets[head - 1] - offset if head else None, 0, label, confidence)
        data[place] = (*data[place], record) if place in data else (record,)


def write_graph(
    doc: Doc,
    offsets: Sequence[int],
    edges: Iterable[Edge[NodeId]],
    empty_rows: Mapping[NodeId, Row],
) -> None:
    """Store the graph of one sentence, whose words start at `offsets`."""
    data = doc.user_data
    places: dict[NodeId, tuple[int, int]] = {}
    incoming: dict[NodeId, list[Any]] = {}
    for node in sorted(empty_rows):
        offset = offsets[max(node.word, 1) - 1]
        anchored = data.setdefault(storage.key(EMPTY_NODES, offset), [])
        anchored.append([not node.word, list(empty_rows[node][1:]), incoming.setdefault(node, [])])
        places[node] = offset, len(anchored)
    for edge in edges:
        dependent, head = edge.dependent, edge.head
        offset = offsets[max(dependent.word, 1) - 1]
        if head is None:
            record = [None, 0, edge.label, edge.confidence]
        elif head in places:
            record = [places[head][0] - offset, places[head][1], edge.label, edge.confidence]
        elif not head.empty and head.word <= len(offsets):
            record = [offsets[head.word - 1] - offset, 0, edge.label, edge.confidence]
        else:
            continue
        if dependent.empty:
            incoming[dependent].append(record)
        else:
            place = storage.key(EDGES, offset)
            data[place] = (*data.get(place, ()), record)


def _read(
    doc: Doc,
    word_entries: Iterable[tuple[int, Any]],
    empty_entries: Iterable[tuple[int, Any]],
    token_at: Callable[[int], Token | None],
) -> tuple[list[Node], list[Edge[Node]]]:
    """Edges in the order of CoNLL-U, less those that leave the Doc and a merge's loops."""

    def node_at(offset: int, number: int) -> Node | None:
        token = token_at(offset)
        if token is None or not number:
            return token
        anchored = doc.user_data.get(storage.key(EMPTY_NODES, offset)) or ()
        if number > len(anchored):
            return None
        before, columns, _ = anchored[number - 1]
        return EmptyNode(token, before, (offset, number), Row("", *columns))

    def entries() -> Iterator[tuple[int, int, Any]]:
        yield from ((offset, 0, records) for offset, records in word_entries)
        for offset, anchored in empty_entries:
            yield from ((offset, number, own[2]) for number, own in enumerate(anchored, 1))

    empty: list[Node] = []
    edges: dict[tuple[Any, ...], Edge[Node]] = {}
    for offset, number, records in entries():
        if (dependent := node_at(offset, number)) is None:
            continue
        if number:
            empty.append(dependent)
        for head_offset, head_number, label, confidence in records:
            head = None if head_offset is None else node_at(offset + head_offset, head_number)
            ends = _order(dependent), () if head is None else _order(head)
            if (head is not None or head_offset is None) and ends[0] != ends[1]:
                edges.setdefault((*ends, label), Edge(head, dependent, label, confidence))
    return empty, [edges[key] for key in sorted(edges)]


def _order(node: Node) -> tuple[int, ...]:
    if isinstance(node, EmptyNode):
        return node.anchor.i, -1 if node.before else 1, *node._place
    return node.i, 0
