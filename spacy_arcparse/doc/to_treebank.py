"""Turning a Doc into treebank sentences, which can then be written in any format.

The rows are made from what the Doc holds now, so a user's changes show in them. What
`from_treebank` stored adds comments, MISC, multiword tokens and empty nodes, and gives an unchanged
cell back as the file had it.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, count, groupby
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import DEP, ENT_IOB, LEMMA, MORPH, POS, SPACY, TAG
from spacy.tokens import Doc, Token

from ..arrays import Indices
from ..eud.graph import Edge, Graph, NodeId
from ..treebank.entities import Entity, with_entities
from ..treebank.sentence import BLANK, Row, Sentence, format_deps, in_file_order
from ..treebank.spacing import replace_attributes, write_spacing
from . import storage
from .features import in_ud_order
from .fused import Fused, with_both_words
from .multiword import StoredMultiword, form_of, multiword_at
from .sentences import given_sentences, local_heads
from .stored_graph import ROOT_PLACE, Place, empty_row, read_whole_graph
from .tokens import NO_HEAD, Tokens
from .trees import UNSPECIFIED, to_file_label

_CONFIDENCE_KEYS = ("HeadConfidence=", "DeprelConfidence=", "DepsConfidence=")
_with_spacing = lru_cache(maxsize=256)(write_spacing)
_BREAKS_ROW = re.compile(r"[\t\r\n]+")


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
    sentences = given_sentences(tokens := Tokens([doc]))
    exporter = _Exporter(tokens, sentences, confidence)
    numbered = zip(
        sentences, local_heads(tokens.heads, sentences), numbers or count(1), strict=False
    )
    return [exporter.sentence(words, heads, number) for words, heads, number in numbered]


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


def tag_columns(token: Token) -> tuple[str, ...]:
    """The token's cells for FORM, LEMMA, UPOS, XPOS and FEATS."""
    return _tag_columns(form_of(token), token.lemma_, token.pos_, token.tag_, str(token.morph))


def _tag_columns(form: str, lemma: str, upos: str, xpos: str, feats: str) -> tuple[str, ...]:
    if not (form + lemma).isprintable():
        form, lemma = _BREAKS_ROW.sub(" ", form), _BREAKS_ROW.sub(" ", lemma)
    return form or BLANK, lemma or BLANK, upos or BLANK, xpos or BLANK, in_ud_order(feats)


class _Exporter:
    """Makes the sentences of one Doc, from columns that it reads once for all of them."""

    def __init__(self, tokens: Tokens, sentences: list[Indices], confidence: bool) -> None:
        [self.doc], self.confidence = tokens.docs, confidence
        self.stored = storage.Stored(self.doc)
        self.graphs = sentence_graphs(self.stored, sentences)
        # Without empty nodes and merged tokens, DEPS can be written straight from the entries.
        self.needs_graphs = (
            confidence
            or bool(self.stored[storage.EMPTY_NODES])
            or not self._joins_whole_tokens(self.stored[storage.EDGES])
        )
        self.forms = dict(zip(tokens.words.rows.tolist(), tokens.words.form_of_each(), strict=True))
        self.has_entities = self.doc.has_annotation(ENT_IOB)
        self.has_space = self.doc.to_array(SPACY).tolist()
        keys = tokens.read([LEMMA, POS, TAG, MORPH, DEP]).tolist()
        texts = {key: self.doc.vocab.strings[key] for key in set(chain.from_iterable(keys))}
        self.columns = [list(map(texts.__getitem__, row)) for row in keys]

    def sentence(self, indices: Indices, heads: list[int], number: int) -> Sentence:
        """The next sentence, whose words are the tokens at `indices`.

        Call this for each sentence in order, since their graphs come from one iterator.
        """
        words = indices.tolist()
        offsets = [self.stored.offsets[index] for index in words]
        deps: dict[tuple[int, int], str]  # by NodeId
        if self.needs_graphs:
            graph, empty_rows = next(self.graphs)
            by_node = groupby(graph.edges, attrgetter("dependent"))
            deps = {node: format_deps(edges) for node, edges in by_node}
        else:
            deps, empty_rows = self._deps_of_words(offsets), {}
        rows = [
            self._word_row(index, word, head, deps.get((word, 0), BLANK))
            for word, (index, head) in enumerate(zip(words, heads, strict=True), 1)
        ]
        if self.has_entities:
            rows = with_entities(rows, self._entities(words))
        ranges, text = self._add_spacing(words, rows)
        rows += [
            row._replace(id=str(node), deps=deps.get(node, BLANK))
            for node, row in empty_rows.items()
        ]
        rows = self._with_verbatim_cells(
            in_file_order(rows + ranges) if ranges or empty_rows else rows, offsets
        )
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

    def _deps_of_words(self, offsets: list[int]) -> dict[tuple[int, int], str]:
        """The DEPS cells, by node ID, of the sentence whose words start at `offsets`.

        They are the same as `format_deps` writes, but no graph is built for them.
        """
        entries, deps = self.stored[storage.EDGES], {}
        ids = dict(zip(offsets, count(1)))
        for offset, word in ids.items():
            pairs = {
                (0 if distance is None else ids[offset + distance], label)
                for distance, _, label, _ in entries.get(offset, ())
                if distance is None or (distance and offset + distance in ids)
            }
            deps[word, 0] = "|".join([f"{head}:{label}" for head, label in sorted(pairs)]) or BLANK
        return deps

    def _word_row(self, index: int, word: int, head: int, deps: str) -> Row:
        *tags, dep = self.columns[index]
        offset = self.stored.offsets[index]
        # In a part of a sentence, the root has another label and some edges have left the Doc.
        deprel = to_file_label(dep) if head or dep == BLANK else "root"
        syntax = (BLANK, BLANK) if head == NO_HEAD else (str(head), deprel)
        if BLANK not in syntax and self.stored[storage.EDGES].get(offset):
            if deps == BLANK:
                deps = ":".join(syntax)
            elif not head and dep == UNSPECIFIED and not deps.startswith("0:"):
                deps = f"0:root|{deps}"
        misc = self.stored[storage.MISC].get(offset, BLANK)
        return Row._make((str(word), *_tag_columns(self.forms[index], *tags), *syntax, deps, misc))

    def _add_spacing(self, words: list[int], rows: list[Row]) -> tuple[list[Row], str]:
        """Put the spacing into the MISC of `rows`. Returns the range rows and the text."""
        ranges, pieces = [], []
        multiwords = self.stored[storage.MULTIWORD]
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
            after = " " if self.has_space[last] else ""
            if last + 1 not in self.forms:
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
        while start < len(self.doc) and start not in self.forms:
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
