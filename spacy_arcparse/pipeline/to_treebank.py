"""A Doc as treebank sentences."""

import itertools
import re
from collections.abc import Iterable, Iterator

from spacy.tokens import Doc, Token

from ..eud.graph import Edge, Graph, NodeId
from ..layers.words import Indices
from ..treebank.sentence import BLANK, Row, Sentence, format_deps, in_file_order
from ..treebank.spacing import replace_attributes, write_spacing
from . import storage
from .graph import EmptyNode, EnhancedGraph, Node, read_graph
from .multiword import form_of, multiword_at
from .sentences import given_sentences, local_heads
from .tokens import NO_HEAD, Tokens
from .trees import to_file_label

_CONFIDENCE_KEYS = ("HeadConfidence=", "DeprelConfidence=", "DepsConfidence=")
_BREAKS_ROW = re.compile(r"[\t\r\n]+")


def docs_to_sentences(
    docs: Iterable[Doc], *, confidence: bool = False, source: str = "<docs>"
) -> Iterator[Sentence]:
    """Sentences that came from no file are numbered through all the Docs."""
    numbers = itertools.count(1)
    line = 1  # as if they were written to one file
    for doc in docs:
        for sentence in doc_to_sentences(doc, confidence=confidence, numbers=numbers):
            sentence.source, sentence.line = source, line + len(sentence.comments)
            line = sentence.line + len(sentence.rows) + 1
            yield sentence


def doc_to_sentences(
    doc: Doc, *, confidence: bool = False, numbers: Iterator[int] | None = None
) -> list[Sentence]:
    sentences = given_sentences(tokens := Tokens([doc]))
    exporter = _Exporter(doc, sentences, confidence)
    heads = local_heads(tokens.heads, sentences)
    numbered = zip(sentences, heads, numbers or itertools.count(1), strict=False)
    return [exporter.sentence(*own) for own in numbered]


def sentence_graphs(
    graph: EnhancedGraph, sentences: Iterable[Indices]
) -> Iterator[tuple[Graph[NodeId], dict[NodeId, Row]]]:
    """Each sentence's part of the graph by CoNLL-U IDs, with the rows of its empty nodes."""
    anchored: dict[int, list[Node]] = {}
    for node in graph.nodes:
        anchored.setdefault(node.anchor.i if isinstance(node, EmptyNode) else node.i, []).append(
            node
        )
    for words in sentences:
        ids: dict[Node, NodeId] = {}
        rows = {}
        last = NodeId(0)
        for node in (node for index in words.tolist() for node in anchored[index]):
            if isinstance(node, EmptyNode):
                last = ids[node] = NodeId(last.word, last.empty + 1)
                rows[last] = node._row
            else:
                last = ids[node] = NodeId(last.word + 1)
        edges = [
            Edge(None if edge.head is None else ids[edge.head], own, edge.label, edge.confidence)
            for node, own in ids.items()
            for edge in graph.incoming(node)
            if edge.head is None or edge.head in ids
        ]
        yield Graph(ids.values(), edges), rows


def tag_columns(token: Token) -> tuple[str, str, str, str, str]:
    """FORM, LEMMA, UPOS, XPOS and FEATS."""
    features = "|".join(sorted(str(token.morph).split("|"), key=str.lower))
    form, lemma = (_BREAKS_ROW.sub(" ", text) or BLANK for text in (form_of(token), token.lemma_))
    return form, lemma, token.pos_ or BLANK, token.tag_ or BLANK, features or BLANK


class _Exporter:
    def __init__(self, doc: Doc, sentences: list[Indices], confidence: bool) -> None:
        self.doc, self.confidence = doc, confidence
        self.stored = storage.Stored(doc)
        self.graphs = sentence_graphs(read_graph(doc), sentences)

    def sentence(self, words: Indices, heads: list[int], number: int) -> Sentence:
        """To be called for each sentence in turn."""
        tokens = [self.doc[index] for index in words.tolist()]
        graph, empty_rows = next(self.graphs)
        rows = [
            self._word_row(token, word, heads[word - 1]) for word, token in enumerate(tokens, 1)
        ]
        ranges, text = self._add_spacing(tokens, rows)
        rows += [row._replace(id=str(node)) for node, row in empty_rows.items()]
        rows = [
            row._replace(deps=format_deps(graph.incoming(NodeId.parse(row.id)))) for row in rows
        ]
        rows = self._respell(
            in_file_order(rows + ranges) if len(rows + ranges) > len(tokens) else rows, tokens
        )
        if self.confidence:
            rows = [row if row.is_range else _with_confidence(row, tokens, graph) for row in rows]
        comments = self.stored[storage.COMMENTS].get(tokens[0].idx)
        if comments is None:
            comments = [f"# sent_id = {number}", f"# text = {text}"]
        return Sentence(list(comments), rows)

    def _word_row(self, token: Token, word: int, head: int) -> Row:
        syntax = (BLANK, BLANK) if head == NO_HEAD else (str(head), to_file_label(token.dep_))
        misc = self.stored[storage.MISC].get(token.idx, BLANK)
        return Row(str(word), *tag_columns(token), *syntax, BLANK, misc)

    def _add_spacing(self, tokens: list[Token], rows: list[Row]) -> tuple[list[Row], str]:
        """Put the spacing into the MISC of `rows`. Returns the range rows and the text."""
        ranges, pieces = [], []
        word = 0
        while word < len(tokens):
            first = tokens[word]
            span = multiword_at(first) if first.idx in self.stored[storage.MULTIWORD] else None
            size = min(len(span), len(tokens) - word) if span else 1
            row = rows[word]
            if span and size == len(span):
                row = Row(
                    f"{word + 1}-{word + size}", *self.stored[storage.MULTIWORD][first.idx][1]
                )
            else:
                size = 1
            before = self._whitespace(0) if first.i and self._whitespace_end(0) == first.i else ""
            last = tokens[word + size - 1]
            after = last.whitespace_ + self._whitespace(last.i + 1)
            row = row._replace(misc=write_spacing(row.misc, before, after))
            if size > 1:
                ranges.append(row)
            else:
                rows[word] = row
            pieces += [row.form, " " if after else ""]
            word += size
        return ranges, "".join(pieces[:-1])

    def _whitespace_end(self, start: int) -> int:
        while start < len(self.doc) and self.doc[start].text.isspace():
            start += 1
        return start

    def _whitespace(self, start: int) -> str:
        return "".join(
            self.doc[index].text_with_ws for index in range(start, self._whitespace_end(start))
        )

    def _respell(self, rows: list[Row], tokens: list[Token]) -> list[Row]:
        """A column that has not changed since it was read gets its spelling in the file back."""
        verbatim = self.stored[storage.VERBATIM]
        places = {row.id: place for place, row in enumerate(rows)} if verbatim else {}
        for token in tokens if verbatim else ():
            for row_id, column, given, written in verbatim.get(token.idx, ()):
                if row_id in places and (row := rows[places[row_id]])[column] == written:
                    rows[places[row_id]] = row._replace(**{Row._fields[column]: given})
        return rows


def _with_confidence(row: Row, tokens: list[Token], graph: Graph[NodeId]) -> Row:
    node = NodeId.parse(row.id)
    edges = sorted(graph.incoming(node), key=lambda edge: (edge.head or NodeId(0), edge.label))
    names = (storage.HEAD_CONFIDENCE, storage.DEP_CONFIDENCE)
    values = [[] if node.empty else [storage.get(tokens[node.word - 1], name)] for name in names]
    values.append([edge.confidence for edge in edges])
    attributes = [
        key + ",".join(f"{value:.4f}" for value in own)
        for key, own in zip(_CONFIDENCE_KEYS, values, strict=True)
        if own and None not in own
    ]
    return row._replace(misc=replace_attributes(row.misc, _CONFIDENCE_KEYS, attributes))
