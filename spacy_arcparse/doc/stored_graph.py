"""The enhanced graph as it is stored in a Doc, written and read without making any Token.

A word's incoming edges are stored on that word. An empty node is stored, with its incoming edges,
on its anchor: the word before it, or the first word if it opens the sentence. In storage a node has
an `Address`, which is made of a character offset and so survives retokenization. Reading turns each
Address into a `Place` among the tokens that the Doc has now.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, repeat
from operator import attrgetter
from typing import Any, NamedTuple

from spacy.tokens import Doc

from ..eud.graph import Edge, NodeId
from ..treebank.sentence import Row, Sentence, split_deps
from . import storage
from .storage import EDGES, EMPTY_NODES

Entries = Iterable[tuple[int, Any]]  # a token's character offset, and what is stored there
BEFORE, AFTER = -1, 1
_CONFIDENCES = re.compile(r"(?:^|\|)DepsConfidence=([01]\.[0-9]+(?:,[01]\.[0-9]+)*)(?:$|\|)")


class StoredEdge(NamedTuple):
    """An incoming edge of a node. An entry of EDGES is a list of these."""

    head_offset: int | None  # in characters from the dependent; None for the root
    head_number: int  # the head's `Address.number`
    label: str
    confidence: float | None


class StoredEmptyNode(NamedTuple):
    """An empty node with its incoming edges. An entry of EMPTY_NODES is a list of these."""

    is_before: bool  # whether it stands before its word, which is then the sentence's first
    columns: Sequence[str]  # FORM to MISC
    edges: list[Any]  # of StoredEdge


class Address(NamedTuple):
    """Where a node is stored: the character offset of its word or its anchor, and a number."""

    offset: int
    number: int = 0  # of the empty node there, from 1; 0 is the word itself


class Place(NamedTuple):
    """A node by its position among the Doc's tokens. Places sort in the order of the text."""

    token: int  # the word's index in the Doc, or that of an empty node's anchor
    side: int = 0  # BEFORE or AFTER the anchor, for an empty node
    address: Address | None = None  # of an empty node


ROOT_PLACE = Place(-1)


class PlacedEdge(NamedTuple):
    dependent: Place
    head: Place
    label: str
    confidence: float | None


class PlacedGraph(NamedTuple):
    empty_nodes: list[Place]
    edges: list[PlacedEdge]  # in the order of CoNLL-U


class GraphEntries:
    """The entries of a graph that is being put together, by offset, for `storage.put_all`."""

    def __init__(self) -> None:
        self.edges: dict[int, list[Any]] = {}
        self.empty_nodes: dict[int, list[Any]] = {}

    def by_name(self) -> dict[str, dict[int, Any]]:
        return {EDGES: self.edges, EMPTY_NODES: self.empty_nodes}

    def add_graph(
        self,
        offsets: Sequence[int],
        edges: Iterable[Edge[NodeId]],
        empty_rows: Mapping[NodeId, Row],
    ) -> None:
        """Add the graph of one sentence, whose words start at `offsets`."""
        addresses = {NodeId(word): Address(offset) for word, offset in enumerate(offsets, 1)}
        for node in sorted(empty_rows):
            anchored = self.empty_nodes.setdefault(offset := offsets[max(node.word, 1) - 1], [])
            anchored.append(StoredEmptyNode(not node.word, list(empty_rows[node][1:]), []))
            addresses[node] = Address(offset, len(anchored))
        for edge in edges:
            if edge.head is None or edge.head in addresses:
                head, dependent = edge.head and addresses[edge.head], addresses[edge.dependent]
                stored = stored_edge(head, dependent, edge.label, edge.confidence)
                if dependent.number:
                    self.empty_nodes[dependent.offset][dependent.number - 1].edges.append(stored)
                else:
                    self.edges.setdefault(dependent.offset, []).append(stored)

    def add_edges_of_words(self, offsets: Sequence[int], words: Sequence[Row]) -> None:
        """Add the graph of a sentence without empty nodes, straight from its DEPS cells.

        This is quicker than `add_graph`, and also reads the edges' confidences from MISC.
        """
        offset_of = dict(zip(map(attrgetter("id"), words), offsets, strict=True))
        for word, offset in zip(words, offsets, strict=True):
            given = zip(split_deps(word.deps), _confidences_in(word.misc), strict=False)
            if edges := [
                (None if head == "0" else offset_of[head] - offset, 0, label, confidence)
                for (head, label), confidence in given
                if head in offset_of or head == "0"
            ]:
                self.edges[offset] = edges


def edges_with_confidences(sentence: Sentence) -> Iterator[Edge[NodeId]]:
    """The edges of the sentence's graph, each with the confidence that MISC gives it, if any."""
    of_rows = {row.id: _confidences_in(row.misc) for row in sentence.rows}
    for edge in sentence.graph().edges:
        yield replace(edge, confidence=next(of_rows[str(edge.dependent)]))


def _confidences_in(misc: str) -> Iterator[float | None]:
    """The confidences of a word's edges from `DepsConfidence` in MISC, and then None for ever."""
    found = _CONFIDENCES.search(misc) if len(misc) > 1 else None
    return chain(map(float, found[1].split(",")), repeat(None)) if found else repeat(None)


def stored_edge(
    head: Address | None, dependent: Address, label: str, confidence: float | None
) -> tuple[Any, ...]:
    """The fields of a StoredEdge, as a plain tuple. A `head` of None is the root."""
    head_offset = None if head is None else head.offset - dependent.offset
    return tuple(StoredEdge(head_offset, head.number if head else 0, label, confidence))


def read_whole_graph(stored: storage.Stored) -> PlacedGraph:
    word_entries, empty_entries = sorted(stored[EDGES].items()), sorted(stored[EMPTY_NODES].items())
    return read_entries(stored.doc, word_entries, empty_entries, stored.index_at)


def read_entries(
    doc: Doc, word_entries: Entries, empty_entries: Entries, index_at: Callable[[int], int | None]
) -> PlacedGraph:
    """The graph in these entries of EDGES and EMPTY_NODES.

    `index_at` gives the token at a character offset. Edges that leave the Doc are left out, and so
    are those whose two ends have been merged into one token.
    """
    incoming = [(_locate(doc, index_at, offset), edges, offset) for offset, edges in word_entries]
    empty_nodes = []
    for offset, anchored in empty_entries:
        for number, node in enumerate(map(StoredEmptyNode._make, anchored), start=1):
            if place := _locate(doc, index_at, offset, number):
                empty_nodes.append(place)
                incoming.append((place, node.edges, offset))

    confidences: dict[tuple[Place, Place, str], float | None] = {}
    for dependent, edges, offset in incoming:
        for head_offset, head_number, label, confidence in edges:
            head: Place | None = ROOT_PLACE
            if head_offset is not None:
                head = _locate(doc, index_at, offset + head_offset, head_number)
            if dependent and head and head != dependent:
                confidences.setdefault((dependent, head, label), confidence)
    placed = [PlacedEdge(*edge, confidences[edge]) for edge in sorted(confidences)]
    return PlacedGraph(sorted(empty_nodes), placed)


def empty_row(doc: Doc, address: Address) -> Row:
    """The CoNLL-U row, without an ID, of the empty node at this address."""
    return Row("", *_empty_nodes_at(doc, address.offset)[address.number - 1].columns)


def _locate(
    doc: Doc, index_at: Callable[[int], int | None], offset: int, number: int = 0
) -> Place | None:
    """The node at this address, if the Doc has it."""
    if (token := index_at(offset)) is None:
        return None
    if not number:
        return Place(token)
    if number > len(anchored := _empty_nodes_at(doc, offset)):
        return None
    return Place(
        token, BEFORE if anchored[number - 1].is_before else AFTER, Address(offset, number)
    )


def _empty_nodes_at(doc: Doc, offset: int) -> list[StoredEmptyNode]:
    entry = storage.entries(doc, EMPTY_NODES).get(offset, ())
    return list(map(StoredEmptyNode._make, entry))
