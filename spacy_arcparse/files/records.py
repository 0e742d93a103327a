"""Reading records with a text to parse, from JSON Lines or from the rows of a table.

Each record is a document. Its text becomes passages, and its ID and other fields become the
comments that open the document. `parsed_records.py` writes the records that come out.
"""

import re
from collections.abc import Iterator
from io import StringIO
from itertools import count
from typing import Any, NamedTuple

from ..errors import InputError, check_unicode
from ..treebank.documents import load_json, opening_comments
from ..treebank.reader import OnInvalid, map_valid
from ..treebank.sentence import Lines
from .text import Passage, marked, read_paragraphs

Record = dict[str, Any]


class Columns(NamedTuple):
    """The columns of a table, or the fields of a JSON record, that the user has chosen."""

    text: str | None = None
    id: str | None = None
    language: str | None = None


def read_texts(
    lines: Lines, source: str, columns: Columns, on_invalid: OnInvalid | None
) -> Iterator[Passage]:
    """The paragraphs of each record's text, from the lines of a JSON Lines file."""
    ids = _RecordIds(source)

    def passages(line: tuple[int, str]) -> list[Passage]:
        record, field = decode_record(line, source), columns.text or "text"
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
        # The parses in our own output are no field of the user's, and will be made anew.
        if is_parsed(record) and (record["sentences"] or not text.strip()):
            del record["sentences"]
        language = language_in(record, columns)
        name = ids.of(record.pop(columns.id or "id", None), line[0])
        return passages_of(text, name, record, line[0], language)

    for found in map_valid(passages, filled_lines(lines), on_invalid):
        yield from found


class _RecordIds:
    """Gives an ID to each record that has none, so that no two records get the same.

    Until a record with an ID has come, that is the line's number, and a later record that claims
    the number is refused. From then on it is "line N".
    """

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
    """The record's language as it is written, "" if that is blank, or None if no column gives it.

    The language also stays among the record's fields.
    """
    return str(record.get(columns.language) or "").strip() if columns.language else None


def passages_of(
    text: str, name: object, fields: Record, line: int, language: str | None
) -> list[Passage]:
    """The passages of one document. A document without words gives one blank passage."""
    found = list(read_paragraphs(enumerate(StringIO(text, newline=""), 1)))
    fields = renamed_fields(fields, ["id", "text"])
    opening = opening_comments(name, fields if found else fields | {"text": text})
    paragraphs = [passage._replace(line=line, language=language) for passage in found]
    return list(marked(paragraphs, opening)) or [Passage("", line, comments=opening)]


def renamed_fields(fields: Record, ours: list[str]) -> Record:
    """The user's fields, with underscores added to any name that is one of `ours`."""

    def free(name: str) -> str:
        return next(own for size in count(1) if (own := name + "_" * size) not in fields)

    return {free(name) if name in ours else name: value for name, value in fields.items()}


def filled_lines(lines: Lines) -> Lines:
    return ((number, line) for number, line in lines if line.strip("\ufeff \t\r\n"))


def decode_record(line: tuple[int, str], source: str) -> Record:
    """The JSON object on a numbered line. Anything else raises InputError."""
    try:
        record = load_json(line[1].lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        cause = f"the line is not one JSON object: {getattr(error, 'msg', error)}"
        raise InputError.at(source, line[0], cause) from None
    if not isinstance(record, dict):
        raise InputError.at(source, line[0], "the line is not one JSON object")
    return record


def is_parsed(record: Record) -> bool:
    """Whether the record has `sentences` in the form that we write."""
    sentences = record.get("sentences")
    return isinstance(sentences, list) and all(
        isinstance(sentence, dict) and "words" in sentence for sentence in sentences
    )
