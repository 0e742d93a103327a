"""Reading an input of any format, and cutting it into jobs of a bounded size."""

from collections.abc import Iterator
from io import StringIO
from itertools import groupby
from typing import NamedTuple

from ..errors import InputError, check_unicode
from ..files import kinds, text
from ..files.reading import Reading
from ..files.records import read_texts
from ..files.streams import STANDARD_STREAM, read_lines, source_name
from ..files.table_layout import TableOptions
from ..files.tables import read_table
from ..files.text import Passage
from ..parses import read_treebank
from ..treebank.documents import opening_comments
from ..treebank.reader import OnInvalid
from ..treebank.sentence import Lines, Sentence
from .routing import routed

_WITH_COLUMNS = ("csv", "tsv", "jsonl")
GIVEN_TEXT = "--text"  # stands in messages where the name of a file would
_JOB_WORDS = 6000  # limits what a worker holds in memory, and what is sent to it at a time
_WORD_CHARACTERS = 5  # for guessing the number of words in a text that is not tokenized yet


class Job(NamedTuple):
    """Consecutive sentences of a treebank, or passages of a text, from one file."""

    path: str
    input_format: str
    items: list[Sentence | Passage]


def check_columns(paths: list[str], reading: Reading) -> None:
    """Refuse options for a table if no input is read as one. Otherwise a table on standard input,
    or with an unknown extension, would be parsed as prose."""
    has_columns = any(reading.format_of(path, "text") in _WITH_COLUMNS for path in paths)
    is_laid_out = reading.table != TableOptions()
    if (any(reading.columns) or is_laid_out) and paths and not has_columns:
        cause = "only a table or JSONL has columns; give --input-format csv, tsv or jsonl"
        raise InputError(f"{source_name(paths[0])}: {cause}")


def read_jobs(
    path: str, reading: Reading, on_invalid: OnInvalid | None, name: str | None = None
) -> Iterator[Job]:
    """The jobs of one file. A text file is one document, whose ID is `name` or else its path."""
    input_format = reading.format_of(path, "text")
    name = name or (None if path == STANDARD_STREAM else path)
    lines = read_lines(path, reading.encoding)
    return _in_jobs(_read_items(path, lines, name, reading, on_invalid), path, input_format)


def text_jobs(given: str, reading: Reading) -> Iterator[Job]:
    """The jobs of a text on the command line. It is running text unless a format is named."""
    check_unicode(given)
    reading = reading._replace(format=reading.format or "text")
    check_columns([GIVEN_TEXT], reading)
    lines = enumerate(StringIO(given + "\n", newline=""), 1)  # as `echo` would give it
    items = _read_items(GIVEN_TEXT, lines, None, reading, None)
    return _in_jobs(items, GIVEN_TEXT, reading.format_of(GIVEN_TEXT))


def _in_jobs(found: Iterator[Sentence | Passage], path: str, input_format: str) -> Iterator[Job]:
    """Either all sentences of a job have a graph or none has, so a worker can pass a job over."""
    for _, alike in groupby(found, has_graph):
        items, words = [], 0
        for item in alike:
            items.append(item)
            words += count_words(item)
            if words >= _JOB_WORDS:
                yield Job(path, input_format, items)
                items, words = [], 0
        if items:
            yield Job(path, input_format, items)


def has_graph(item: Sentence | Passage) -> bool:
    return isinstance(item, Sentence) and item.has_graph


def count_words(item: Sentence | Passage) -> int:
    """The exact number for a sentence, and an estimate for a passage of text."""
    return len(item.rows) if isinstance(item, Sentence) else 1 + len(item.text) // _WORD_CHARACTERS


def _read_items(
    path: str, lines: Lines, name: str | None, reading: Reading, on_invalid: OnInvalid | None
) -> Iterator[Sentence | Passage]:
    opening = opening_comments(name)
    input_format, source = reading.format_of(path, "text"), source_name(path)
    if not reading.format and input_format == "text":
        lines = kinds.plain_lines(path, lines)
    if input_format == "text":
        yield from text.marked(text.read_paragraphs(lines), opening)
    elif input_format == "paragraphs":
        yield from text.marked(text.read_paragraph_lines(lines), opening, line_breaks=1)
    elif input_format == "lines":
        for passage in text.marked(text.read_sentence_lines(lines), opening):
            if on_invalid is None:  # else the annotator skips it
                text.check_length(len(passage.text.split()), path, passage.line)
            yield passage
    elif input_format == "markdown":
        from ..files.markdown import read_prose

        yield from text.marked(read_prose(lines, source), opening)
    elif input_format == "jsonl":
        records = read_texts(lines, source, reading.columns, on_invalid)
        yield from routed(records, source, reading.model_language, on_invalid)
    elif input_format in ("csv", "tsv"):
        rows = read_table(lines, source, input_format, reading.columns, reading.table, on_invalid)
        yield from routed(rows, source, reading.model_language, on_invalid)
    elif path == GIVEN_TEXT:
        raise InputError(f"{path}: it takes text, and not the format {input_format}")
    else:
        yield from read_treebank(path, reading, on_invalid)
