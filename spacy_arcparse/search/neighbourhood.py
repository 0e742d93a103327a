"""The graph around a Doc or a Span, as the matchers read it.

Tokens are plain indices here, since spaCy's Token objects are slow to make.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import count

import numpy as np
from spacy.attrs import IDX
from spacy.tokens import Doc, Span

from ..doc import storage
from ..doc.excerpts import excerpt
from ..doc.graph import NO_GRAPH
from ..doc.sentences import given_sentences, word_indices
from ..doc.stored_graph import read_whole_graph
from ..doc.tokens import Tokens
from ..eud.graph import walk

LabelTest = Callable[[str], bool]
ROOT_NODE = -1
_Incoming = Callable[[int], list[tuple[int, str]]]  # from a node to each edge's head and label
# By the end of an operator, the test of the right token's index minus the left token's.
_ORDERS: dict[str, Callable[[int], bool]] = {
    "": bool,
    "+": lambda offset: offset == 1,
    "-": lambda offset: offset == -1,
    "++": lambda offset: offset > 0,
    "--": lambda offset: offset < 0,
}
# spaCy's operators of word order, respelled as the kind "=" with one of those ends.
_IN_SENTENCE = {".": "=+", ".*": "=++", ";": "=-", ";*": "=--"}


class Neighbourhood:
    """The attributes and edges of a Doc, or of the sentences that a Span touches.

    `doc` holds just those sentences, and a token is its index there. `tokens` are the ones that may
    match. The numbers after the last token of `doc` stand for empty nodes.
    """

    def __init__(self, doclike: Doc | Span) -> None:
        self.doclike = doclike
        self.doc, start = (doclike, 0) if isinstance(doclike, Doc) else excerpt(doclike)
        self.start = 0 if isinstance(doclike, Doc) else doclike.start - start
        self.tokens = range(self.start, self.start + len(doclike))
        self._columns: dict[int, list[int]] = {}
        self._incoming: _Incoming | None = None
        storage.check_format(self.doc)
        has_edges = storage.entries(doclike.doc, storage.EDGES)
        if not has_edges and len(word_indices(self.doc)):
            raise ValueError(NO_GRAPH)

    def column(self, attribute: int) -> list[int]:
        if attribute not in self._columns:
            self._columns[attribute] = self.doc.to_array(attribute).tolist()
        return self._columns[attribute]

    @property
    def incoming(self) -> _Incoming:
        if self._incoming is None:
            self._incoming = _edges_of_whole_words(self.doc) or _all_edges(self.doc)
        return self._incoming

    def attached(self, tokens: Iterable[int], has_label: LabelTest) -> list[int]:
        """The tokens that have an incoming edge whose label passes the test."""
        incoming = self.incoming
        return [token for token in tokens for _, label in incoming(token) if has_label(label)]

    def relation(
        self, operator: str, left_label: LabelTest, right_label: LabelTest, rights: set[int]
    ) -> Callable[[int], list[int]]:
        """From a token to those of `rights` that it stands in this relation to, in order.

        The operators are those of spaCy's DependencyMatcher. `left_label` and `right_label` test
        the label of the edge from that token's head.
        """
        operator = _IN_SENTENCE.get(operator, operator)
        kind = operator.rstrip("+-")
        is_in_order = _ORDERS[operator.removeprefix(kind)]
        nodes_of = self._step(kind, left_label, right_label, rights)
        return lambda left: [
            node for node in sorted(rights.intersection(nodes_of(left))) if is_in_order(node - left)
        ]

    def _step(
        self, kind: str, left_label: LabelTest, right_label: LabelTest, rights: set[int]
    ) -> Callable[[int], Iterable[int]]:
        incoming = self.incoming

        def heads(node: int, has_label: LabelTest = left_label) -> list[int]:
            return [
                head for head, label in incoming(node) if head != ROOT_NODE and has_label(label)
            ]

        def ancestors(node: int) -> list[int]:
            return walk(node, lambda at: heads(at, any_label))

        if kind in ("<", "<<"):
            return heads if kind == "<" else ancestors
        found: dict[int, list[int]] = defaultdict(list)
        if kind == "=":
            for words in map(np.ndarray.tolist, given_sentences(Tokens([self.doc]))):
                found.update(dict.fromkeys(words, words))
            return found.__getitem__
        # Edges are stored on their dependents, so the way down is found from below.
        for right in rights:
            for above in ancestors(right) if kind == ">>" else heads(right, right_label):
                found[above].append(right)
        if kind == "$":
            return lambda left: (child for head in heads(left) for child in found[head])
        return found.__getitem__


def any_label(label: str) -> bool:
    return True


def _edges_of_whole_words(doc: Doc) -> _Incoming | None:
    """A quick reader of edges, which reads a token's only when they are asked for.

    It is None if the Doc has empty nodes or merged tokens, which need `_all_edges`.
    """
    offsets = doc.to_array(IDX).reshape(-1).tolist()
    stored = storage.entries(doc, storage.EDGES)
    entries = list(map(stored.get, offsets))
    is_all_found = len(stored) == len(entries) - entries.count(None)
    if not is_all_found or storage.entries(doc, storage.EMPTY_NODES):
        return None
    end = offsets[-1] + len(doc[-1]) if offsets else 0

    def incoming(token: int) -> list[tuple[int, str]]:
        offset = offsets[token]
        return [
            (ROOT_NODE if distance is None else bisect_right(offsets, offset + distance) - 1, label)
            for distance, is_empty_node, label, _ in entries[token] or ()
            if distance is None or (distance and not is_empty_node and 0 <= offset + distance < end)
        ]

    return incoming


def _all_edges(doc: Doc) -> _Incoming:
    empty_nodes, edges = read_whole_graph(storage.Stored(doc))
    numbers = dict(zip(empty_nodes, count(len(doc))))
    incoming: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for dependent, head, label, _ in edges:
        edge = numbers.get(head, head.token), label
        incoming[numbers.get(dependent, dependent.token)].append(edge)
    return incoming.__getitem__
