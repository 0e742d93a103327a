"""Documents as JSON Lines, in and out, and their words as rows of a table."""

import re
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import count
from typing import Any, NamedTuple

from ..errors import InputError, check_unicode
from ..eud.graph import NodeId
from ..treebank.documents import Document, load_json, opening_comments, spell
from ..treebank.entities import entities_in
from ..treebank.reader import OnInvalid, map_valid, parse_sentence
from ..treebank.sentence import BLANK, Lines, Row, Sentence, in_file_order
from .text import Passage, marked, read_paragraphs

Record = dict[str, Any]
WORD_COLUMNS = ("document", "sentence", *Row._fields, "start", "end")
_NO_BLANK = ("id", "form")  # the columns in which `_` is a value


class NotParsedError(InputError):
    """JSON Lines with texts, where parses were wanted."""


class Columns(NamedTuple):
    """Those of a table or of a JSON record that the user has chosen."""

    text: str | None = None
    id: str | None = None
    language: str | None = None


def to_record(document: Document) -> Record:
    spelled = list(spell(document.sentences))
    sentences = [_sentence_record(sentence, offsets) for sentence, _, offsets in spelled]
    text = "".join(own.text for own in spelled)
    fields = _renamed(document.fields, ["sentences"])
    return {"id": document.id, "text": text} | fields | {"sentences": sentences}


def word_rows(document: Document) -> Iterator[tuple[object, ...]]:
    """With the columns WORD_COLUMNS. An empty node has a row too, but no offsets."""
    for sentence, _, offsets in spell(document.sentences):
        for row in (row for row in sentence.rows if not row.is_range):
            place = offsets[int(row.id) - 1] if row.is_word else ("", "")
            yield document.id, sentence.id, *row, *place


def read_texts(
    lines: Lines, source: str, columns: Columns, on_invalid: OnInvalid | None
) -> Iterator[Passage]:
    """The paragraphs of each record's text."""
    ids = _RecordIds(source)

    def passages(line: tuple[int, str]) -> list[Passage]:
        record, field = _decode(line, source), columns.text or "text"
        names = ", ".join(map(repr, record))[:100] or "none"
        if not isinstance(text := record.pop(field, None), str):
            cause = f"the record has no string in a field {field!r}; its fields are: {names}"
            raise InputError.at(source, line[0], cause)
        for named in (columns.id, columns.language):
            if named and named not in record:
                cause = f"the record has no field {named!r}; its fields are: {names}"
                raise InputError.at(source, line[0], cause)
        try:
            check_unicode(text)
        except InputError as error:
            raise InputError.at(source, line[0], str(error)) from None
        if _is_parsed(record) and (record["sentences"] or not text.strip()):
            del record["sentences"]
        language = language_in(record, columns)
        name = ids.of(record.pop(columns.id or "id", None), line[0])
        return passages_of(text, name, record, line[0], language)

    for found in map_valid(passages, _filled(lines), on_invalid):
        yield from found


class _RecordIds:
    """A record without an ID has its line's number, as long as no other could have that ID."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._last_numbered = 0  # the lines up to this one have no ID
        self._has_seen_id = False

    def of(self, given: object, line: int) -> object:
        if given is None or not str(given).strip():
            if self._has_seen_id:
                return f"line {line}"
            self._last_numbered = line
            return line
        self._has_seen_id = True
        if re.fullmatch(r"[1-9]\d{0,11}", str(given)) and int(str(given)) <= self._last_numbered:
            cause = f"the ID {given} is taken by line {given}, which has none; give each record one"
            raise InputError.at(self._source, line, cause)
        return given


def language_in(record: Record, columns: Columns) -> str | None:
    """As it is written, and "" if it is not. It stays among the fields."""
    return str(record.get(columns.language) or "").strip() if columns.language else None


def passages_of(
    text: str, name: object, fields: Record, line: int, language: str | None
) -> list[Passage]:
    """Of one document. One without words gives one blank passage."""
    found = list(read_paragraphs(enumerate(StringIO(text, newline=""), 1)))
    fields = _renamed(fields, ["id", "text"])
    opening = opening_comments(name, fields if found else fields | {"text": text})
    paragraphs = [passage._replace(line=line, language=language) for passage in found]
    return list(marked(paragraphs, opening)) or [Passage("", line, comments=opening)]


def _renamed(fields: Record, ours: list[str]) -> Record:
    """A user's field that has one of our names gets an underscore after it."""

    def free(name: str) -> str:
        return next(own for size in count(1) if (own := name + "_" * size) not in fields)

    return {free(name) if name in ours else name: value for name, value in fields.items()}


def read_parses(lines: Lines, source: str, on_invalid: OnInvalid | None) -> Iterator[Sentence]:
    """The sentences that `to_record` wrote."""

    def sentences(line: tuple[int, str]) -> list[Sentence]:
        if not _is_parsed(record := _decode(line, source)):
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

    for found in map_valid(sentences, _filled(lines), on_invalid):
        yield from found


def _filled(lines: Lines) -> Lines:
    return ((number, line) for number, line in lines if line.strip("\ufeff \t\r\n"))


def _decode(line: tuple[int, str], source: str) -> Record:
    try:
        record = load_json(line[1].lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        cause = f"the line is not one JSON object: {getattr(error, 'msg', error)}"
        raise InputError.at(source, line[0], cause) from None
    if not isinstance(record, dict):
        raise InputError.at(source, line[0], "the line is not one JSON object")
    return record


def _is_parsed(record: Record) -> bool:
    sentences = record.get("sentences")
    return isinstance(sentences, list) and all(
        isinstance(sentence, dict) and "words" in sentence for sentence in sentences
    )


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
            {"head": _name(edge.head), "dependent": _name(edge.dependent), "label": edge.label}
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


def _name(node: NodeId | None) -> int | str:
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
