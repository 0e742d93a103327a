"""Turning a Doc into treebank sentences, which can then be written in any format.

The rows are made from what the Doc holds now, so a user's changes show in them. What
`from_treebank` stored adds comments, MISC, multiword tokens and empty nodes, and gives an unchanged
cell back as the file had it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import count, groupby
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import ENT_IOB
from spacy.tokens import Doc

from ..arrays import Indices
from ..eud.graph import Edge, Graph, NodeId
from ..treebank.entities import Entity, with_entities
from ..treebank.sentence import BLANK, Row, Sentence, format_deps, in_file_order
from ..treebank.spacing import replace_attributes, write_spacing
from . import storage
from .cells import DocCells, read_cells
from .fused import Fused, with_both_words
from .multiword import StoredMultiword, multiword_at
from .stored_graph import ROOT_PLACE, Place, empty_row, read_whole_graph
from .tokens import NO_HEAD
from .trees import UNSPECIFIED, to_file_label

_CONFIDENCE_KEYS = ("HeadConfidence=", "DeprelConfidence=", "DepsConfidence=")
_with_spacing = lru_cache(maxsize=256)(write_spacing)


class VerbatimCell(NamedTuple):
    """A cell of a CoNLL-U file that spaCy cannot hold as it was written."""

    row_id: str
    column: int
    in_file: str
    in_doc: str  # what the Doc gave for this cell just after the file was read


class SentenceGraph(NamedTuple):
    graph: Graph[NodeId]
    empty_rows: dict[NodeId, Row]


def docs_to_sentences(
    docs: Iterable[Doc], *, confidence: bool = False, source: str = "<docs>"
) -> Iterator[Sentence]:
    """The sentences of all the Docs. One that came from no file gets its position as its ID.

    With `confidence`, MISC has the confidences of each word's head, label and enhanced edges.
    `source` is the name by which an error refers to the sentences.
    """
    numbers = count(1)
    line = 1  # as if they were written to one file
    for doc in docs:
        for sentence in doc_to_sentences(doc, confidence=confidence, numbers=numbers):
            sentence.source, sentence.line = source, line + len(sentence.comments)
            line = sentence.line + len(sentence.rows) + 1
            yield sentence


def doc_to_sentences(
    doc: Doc, *, confidence: bool = False, numbers: Iterator[int] | None = None
) -> list[Sentence]:
    """The sentences of one Doc. `numbers` gives IDs for those that came from no file."""
    [sentences] = batch_to_sentences([doc], confidence=confidence, numbers=numbers)
    return sentences


def batch_to_sentences(
    docs: Sequence[Doc], *, confidence: bool = False, numbers: Iterator[int] | None = None
) -> Iterator[list[Sentence]]:
    """What `doc_to_sentences` gives for each Doc, in less time. The Docs must share a Vocab."""
    numbers = numbers or count(1)
    for cells in read_cells(docs):
        exporter = _Exporter(cells, confidence)
        yield list(map(exporter.sentence, cells.sentences, cells.heads, numbers))


def sentence_graphs(
    stored: storage.Stored, sentences: Iterable[Indices]
) -> Iterator[SentenceGraph]:
    """Each sentence's part of the Doc's graph, with CoNLL-U IDs for its nodes."""
    empty_nodes, edges = read_whole_graph(stored)
    anchored = {token: list(nodes) for token, nodes in groupby(empty_nodes, attrgetter("token"))}
    dependents = [edge.dependent.token for edge in edges]
    for words in map(np.ndarray.tolist, sentences):
        empty = [node for token in words for node in anchored.get(token, ())] if anchored else []
        ids = _number_nodes(sorted([*map(Place, words), *empty]))
        near = edges[bisect_left(dependents, words[0]) : bisect_right(dependents, words[-1])]
        inside = [
            Edge(ids.get(head), ids[dependent], label, confidence)
            for dependent, head, label, confidence in near
            if dependent in ids and (head in ids or head == ROOT_PLACE)
        ]
        rows = {ids[node]: empty_row(stored.doc, node.address) for node in empty if node.address}
        yield SentenceGraph(Graph(ids.values(), inside), rows)


def _number_nodes(places: list[Place]) -> dict[Place, NodeId]:
    ids, last = {}, NodeId(0)
    for place in places:
        last = NodeId(last.word, last.empty + 1) if place.address else NodeId(last.word + 1)
        ids[place] = last
    return ids


class _Exporter:
    """Makes the sentences of one Doc, from its cells and from what we have stored on it."""

    def __init__(self, cells: DocCells, confidence: bool) -> None:
        self.doc, self.cells, self.confidence = cells.doc, cells, confidence
        self.stored = storage.Stored(self.doc)
        self.graphs = sentence_graphs(self.stored, cells.sentences)
        # Without empty nodes and merged tokens, DEPS can be written straight from the entries.
        self.needs_graphs = (
            confidence
            or bool(self.stored[storage.EMPTY_NODES])
            or not self._joins_whole_tokens(self.stored[storage.EDGES])
        )
        self.has_entities = self.doc.has_annotation(ENT_IOB)

    def sentence(self, indices: Indices, heads: list[int], number: int) -> Sentence:
        """The next sentence, whose words are the tokens at `indices`.

        Call this for each sentence in order, since their graphs come from one iterator.
        """
        words = indices.tolist()
        offsets = [self.stored.offsets[index] for index in words]
        empty_rows: list[Row] = []
        if self.needs_graphs:
            graph, empty_nodes = next(self.graphs)
            incoming = groupby(graph.edges, attrgetter("dependent"))
            deps_by_node = {node: format_deps(edges) for node, edges in incoming}
            deps = [deps_by_node.get(NodeId(word), BLANK) for word in range(1, len(words) + 1)]
            empty_rows = [
                row._replace(id=str(node), deps=deps_by_node.get(node, BLANK))
                for node, row in empty_nodes.items()
            ]
        else:
            deps = self._deps_of_words(offsets)
        rows = self._word_rows(words, heads, deps)
        if self.has_entities:
            rows = with_entities(rows, self._entities(words))
        ranges, text = self._add_spacing(words, rows)
        if ranges or empty_rows:
            rows = in_file_order(rows + empty_rows + ranges)
        rows = self._with_verbatim_cells(rows, offsets)
        if self.confidence:
            rows = [
                row if row.is_range else self._with_confidence(row, offsets, graph) for row in rows
            ]
        comments = self.stored[storage.COMMENTS].get(offsets[0])
        if comments is None:
            comments = [f"# sent_id = {number}", f"# text = {text}"]
        sentence, fused = Sentence(list(comments), rows), self.stored[storage.FUSED]
        if fused:
            for word in range(len(words), 0, -1):  # backwards, as each renumbers the later words
                if stored := fused.get(offsets[word - 1]):
                    sentence = with_both_words(sentence, word, Fused(*stored))
        return sentence

    def _entities(self, words: list[int]) -> list[Entity]:
        """The entities among a sentence's words. One that crosses a boundary is cut there."""
        entities: list[Entity] = []
        for place, token in enumerate(map(self.doc.__getitem__, words)):
            if token.ent_iob_ == "I" and entities and entities[-1].places.stop == place:
                label, places = entities.pop()
                entities.append(Entity(label, range(places.start, place + 1)))
            elif token.ent_type_:
                entities.append(Entity(token.ent_type_, range(place, place + 1)))
        return entities

    def _joins_whole_tokens(self, entries: Mapping[int, Any]) -> bool:
        """Whether every stored edge runs between the starts of tokens, or from the root."""
        starts = set(self.stored.offsets)
        return entries.keys() <= starts and all(
            not number and (distance is None or offset + distance in starts)
            for offset, edges in entries.items()
            for distance, number, _, _ in edges
        )

    def _deps_of_words(self, offsets: list[int]) -> list[str]:
        """The DEPS cells of the sentence whose words start at `offsets`.

        They are the same as `format_deps` writes, but no graph is built for them.
        """
        entries, deps = self.stored[storage.EDGES], []
        ids = dict(zip(offsets, count(1)))
        for offset in offsets:
            pairs = []
            for distance, _, label, _ in entries.get(offset, ()):
                if distance is None:
                    pairs.append((0, label))
                elif distance and offset + distance in ids:
                    pairs.append((ids[offset + distance], label))
            if len(pairs) == 1:  # most words, which need no sorting
                deps.append(f"{pairs[0][0]}:{pairs[0][1]}")
            else:
                edges = [f"{head}:{label}" for head, label in sorted(set(pairs))]
                deps.append("|".join(edges) or BLANK)
        return deps

    def _word_rows(self, words: list[int], heads: list[int], all_deps: list[str]) -> list[Row]:
        """The rows of a sentence's words, whose MISC is still as it was stored."""
        edges, misc = self.stored[storage.EDGES], self.stored[storage.MISC]
        offsets, tags, labels = self.stored.offsets, self.cells.tags, self.cells.labels
        rows = []
        for word, index, head, deps in zip(count(1), words, heads, all_deps):
            offset, dep = offsets[index], labels[index]
            # In a part of a sentence, the root has another label and some edges have left the Doc.
            deprel = to_file_label(dep) if head or dep == BLANK else "root"
            syntax = (BLANK, BLANK) if head == NO_HEAD else (str(head), deprel)
            if BLANK not in syntax and edges.get(offset):
                if deps == BLANK:
                    deps = ":".join(syntax)
                elif not head and dep == UNSPECIFIED and not deps.startswith("0:"):
                    deps = f"0:root|{deps}"
            rows.append(
                Row._make((str(word), *tags[index], *syntax, deps, misc.get(offset, BLANK)))
            )
        return rows

    def _add_spacing(self, words: list[int], rows: list[Row]) -> tuple[list[Row], str]:
        """Put the spacing into the MISC of `rows`. Returns the range rows and the text."""
        ranges, pieces = [], []
        multiwords = self.stored[storage.MULTIWORD]
        is_word, has_space = self.cells.is_word, self.cells.has_space
        before = self._whitespace(0) if self._whitespace_end(0) == words[0] else ""
        word = 0
        while word < len(words):
            row, size = rows[word], 1
            if stored := multiwords.get(self.stored.offsets[words[word]]):
                span = multiword_at(self.doc[words[word]])
                if span and len(span) <= len(words) - word:
                    size = len(span)
                    row = Row(f"{word + 1}-{word + size}", *StoredMultiword(*stored).columns)
            last = words[word + size - 1]
            after = " " if has_space[last] else ""
            if last + 1 < len(is_word) and not is_word[last + 1]:
                after += self._whitespace(last + 1)
            if (misc := _with_spacing(row.misc, before, after)) != row.misc:
                row = Row._make((*row[:-1], misc))
            if size > 1:
                ranges.append(row)
            else:
                rows[word] = row
            pieces += [row.form, " " if after else ""]
            word, before = word + size, ""
        return ranges, "".join(pieces[:-1])

    def _whitespace_end(self, start: int) -> int:
        while start < len(self.doc) and not self.cells.is_word[start]:
            start += 1
        return start

    def _whitespace(self, start: int) -> str:
        """The text of the run of whitespace tokens that begins at this index."""
        return "".join(
            self.doc[index].text_with_ws for index in range(start, self._whitespace_end(start))
        )

    def _with_verbatim_cells(self, rows: list[Row], offsets: list[int]) -> list[Row]:
        """Give each cell that has not changed since it was read the text that the file had."""
        if not (verbatim := self.stored[storage.VERBATIM]):
            return rows
        places = {row.id: place for place, row in enumerate(rows)}
        for offset in offsets:
            for cell in map(VerbatimCell._make, verbatim.get(offset, ())):
                place = places.get(cell.row_id)
                if place is not None and rows[place][cell.column] == cell.in_doc:
                    restored = {Row._fields[cell.column]: cell.in_file}
                    rows[place] = rows[place]._replace(**restored)
        return rows

    def _with_confidence(self, row: Row, offsets: list[int], graph: Graph[NodeId]) -> Row:
        node = NodeId.parse(row.id)
        edges = sorted(graph.incoming(node), key=lambda edge: (edge.head or NodeId(0), edge.label))
        names = (storage.HEAD_CONFIDENCE, storage.DEP_CONFIDENCE)
        values = [
            [] if node.empty else [self.stored[name].get(offsets[node.word - 1])] for name in names
        ]
        values.append([edge.confidence for edge in edges])
        attributes = [
            key + ",".join(f"{value:.4f}" for value in confidences)
            for key, confidences in zip(_CONFIDENCE_KEYS, values, strict=True)
            if confidences and None not in confidences
        ]
        return row._replace(misc=replace_attributes(row.misc, _CONFIDENCE_KEYS, attributes))
