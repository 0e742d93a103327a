"""The enhanced graph of a Doc."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias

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
# A node in a form that sorts as the text does. The root is (), a word (its token, 0), and an empty
# node (its anchor, -1 before it or 1 after it, the offset that it is stored at, its number there).
Place: TypeAlias = tuple[int, ...]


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


class _StoredGraph(NamedTuple):
    """A graph without any Token, which is quicker to read."""

    empty: dict[Place, Row]
    edges: list[tuple[Place, Place, str, float | None]]  # dependent, head, label, confidence


def read_stored_graph(stored: storage.Stored) -> _StoredGraph:
    entries = (sorted(stored[name].items()) for name in (EDGES, EMPTY_NODES))
    return _read(stored.doc, next(entries), next(entries), stored.index_at)


def read_graph(doc: Doc) -> EnhancedGraph:
    empty, edges = read_stored_graph(storage.Stored(doc))
    places = [(token.i, 0) for token in doc if not token.text.isspace()] + list(empty)
    node = cache(partial(_node, doc))
    return EnhancedGraph(
        map(node, sorted(places)),
        (
            Edge(node(head) if head else None, node(own), label, confidence)
            for own, head, label, confidence in edges
        ),
    )


def heads_of(token: Token) -> list[tuple[Node | None, str]]:
    storage.check_format(doc := token.doc)
    _, edges = _read(doc, storage.within(token, EDGES), [], partial(_index_at, doc))
    return [(_node(doc, head) if head else None, label) for _, head, label, _ in edges]


def children_of(token: Token) -> list[tuple[Node, str]]:
    storage.check_format(doc := token.doc)
    near = token.sent if doc.has_annotation("SENT_START") else doc
    entries = (
        [entry for other in near for entry in storage.within(other, name)]
        for name in (EDGES, EMPTY_NODES)
    )
    _, edges = _read(doc, next(entries), next(entries), partial(_index_at, doc))
    return [(_node(doc, own), label) for own, head, label, _ in edges if head == (token.i, 0)]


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
    index_at: Callable[[int], int | None],
) -> _StoredGraph:
    """Edges in the order of CoNLL-U, less those that leave the Doc and a merge's loops."""

    def place_of(offset: int, number: int) -> Place | None:
        if (index := index_at(offset)) is None:
            return None
        if not number:
            return index, 0
        anchored = doc.user_data.get(storage.key(EMPTY_NODES, offset)) or ()
        if number > len(anchored):
            return None
        return index, -1 if anchored[number - 1][0] else 1, offset, number

    entries = [(offset, 0, records) for offset, records in word_entries]
    for offset, anchored in empty_entries:
        entries += [(offset, number, own[2]) for number, own in enumerate(anchored, 1)]
    empty = {}
    edges: dict[tuple[Place, Place, str], float | None] = {}
    for offset, number, records in entries:
        if (dependent := place_of(offset, number)) is None:
            continue
        if number:
            empty[dependent] = _empty_row(doc, offset, number)
        for head_offset, head_number, label, confidence in records:
            head = () if head_offset is None else place_of(offset + head_offset, head_number)
            if head is not None and head != dependent:
                edges.setdefault((dependent, head, label), confidence)
    return _StoredGraph(empty, [(*key, edges[key]) for key in sorted(edges)])


def _node(doc: Doc, place: Place) -> Node:
    if not place[1]:
        return doc[place[0]]
    index, side, offset, number = place
    return EmptyNode(doc[index], side < 0, (offset, number), _empty_row(doc, offset, number))


def _empty_row(doc: Doc, offset: int, number: int) -> Row:
    return Row("", *doc.user_data[storage.key(EMPTY_NODES, offset)][number - 1][1])


def _index_at(doc: Doc, offset: int) -> int | None:
    token = storage.token_at(doc, offset)
    return None if token is None else token.i
