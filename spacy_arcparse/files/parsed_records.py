"""Parsed documents as records: a JSON object for each document, or a table row for each word.

The JSON holds all that CoNLL-U does, and can be read back. The table is only written.
"""

from collections.abc import Iterable, Iterator

from ..errors import InputError
from ..eud.graph import NodeId
from ..treebank.documents import Document, spell
from ..treebank.entities import entities_in
from ..treebank.reader import OnInvalid, map_valid, parse_sentence
from ..treebank.sentence import BLANK, Lines, Row, Sentence, in_file_order
from .records import Record, decode_record, filled_lines, is_parsed, renamed_fields

WORD_COLUMNS = ("document", "sentence", *Row._fields, "start", "end")
_NO_BLANK = ("id", "form")  # the columns in which `_` is a value


class NotParsedError(InputError):
    """A JSON Lines file holds texts, where parses were wanted."""


def to_record(document: Document) -> Record:
    """The document's ID, text, fields and sentences, with character offsets into that text."""
    spelled = list(spell(document.sentences))
    sentences = [_sentence_record(sentence, offsets) for sentence, _, offsets in spelled]
    text = "".join(own.text for own in spelled)
    fields = renamed_fields(document.fields, ["sentences"])
    return {"id": document.id, "text": text} | fields | {"sentences": sentences}


def word_rows(document: Document) -> Iterator[tuple[object, ...]]:
    """A row of WORD_COLUMNS for each word. An empty node has a row too, but no offsets."""
    for sentence, _, offsets in spell(document.sentences):
        for row in (row for row in sentence.rows if not row.is_range):
            place = offsets[int(row.id) - 1] if row.is_word else ("", "")
            yield document.id, sentence.id, *row, *place


def read_parses(lines: Lines, source: str, on_invalid: OnInvalid | None) -> Iterator[Sentence]:
    """The sentences of a JSON Lines file whose records `to_record` made."""

    def sentences(line: tuple[int, str]) -> list[Sentence]:
        if not is_parsed(record := decode_record(line, source)):
            cause = "the record has no parsed sentences; `arcparse parse` reads its text"
            raise NotParsedError.at(source, line[0], cause)
        try:
            found = [parse_sentence(str(_sentence(own)), "") for own in record["sentences"]]
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            cause = str(error).partition(" ")[2] if isinstance(error, InputError) else repr(error)
            raise InputError.at(source, line[0], f"a sentence is damaged: {cause}") from None
        for sentence in found:
            sentence.source, sentence.line = source, line[0]
        return found

    for found in map_valid(sentences, filled_lines(lines), on_invalid):
        yield from found


def _sentence_record(sentence: Sentence, offsets: list[tuple[int, int]]) -> Record:
    words = zip(sentence.words, sentence.heads, offsets, strict=True)
    entities = [
        {"label": label, "start": offsets[places[0]][0], "end": offsets[places[-1]][1]}
        for label, places in entities_in(sentence.words)
    ]
    return {
        "id": sentence.id,
        "start": offsets[0][0],
        "end": offsets[-1][1],
        "words": [
            _row_record(word) | {"id": int(word.id), "head": head, "start": start, "end": end}
            for word, head, (start, end) in words
        ],
        "edges": [
            {
                "head": _node_name(edge.head),
                "dependent": _node_name(edge.dependent),
                "label": edge.label,
            }
            for edge in sentence.graph().edges
        ],
        "multiword_tokens": [_row_record(row) for row in sentence.rows if row.is_range],
        "empty_nodes": [_row_record(row) for row in sentence.rows if row.is_empty_node],
        "comments": sentence.comments,
    } | ({"entities": entities} if entities else {})


def _row_record(row: Row) -> Record:
    return {
        column: None if value == BLANK and column not in _NO_BLANK else value
        for column, value in zip(Row._fields, row, strict=True)
        if column != "deps"
    }


def _node_name(node: NodeId | None) -> int | str:
    """0 for the root, a word's number, or a string such as "4.1" for an empty node."""
    return 0 if node is None else str(node) if node.empty else node.word


def _sentence(record: Record) -> Sentence:
    deps: dict[str, list[str]] = {}
    for edge in record.get("edges", ()):
        deps.setdefault(str(edge["dependent"]), []).append(f"{edge['head']}:{edge['label']}")
    given: Iterable[Record] = (
        row for kind in ("words", "multiword_tokens", "empty_nodes") for row in record.get(kind, ())
    )
    rows = [
        Row._make(BLANK if row.get(name) is None else str(row[name]) for name in Row._fields)
        for row in given
    ]
    rows = [row._replace(deps="|".join(deps.get(row.id, [BLANK]))) for row in rows]
    return Sentence(list(record.get("comments", ())), in_file_order(rows))
