"""Input files in jobs of bounded size, and their results in order."""

import argparse
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from ..errors import InputError
from ..files import kinds, text
from ..files.records import read_texts
from ..files.streams import STANDARD_STREAM, PathLike, open_output, read_lines, source_name
from ..files.tables import read_table
from ..files.text import Passage
from ..treebank.documents import id_in, opening_comments
from ..treebank.reader import OnInvalid
from ..treebank.sentence import Row, Sentence
from ..treebank.spacing import ending_document
from . import inputs, outputs
from .language import routed

if TYPE_CHECKING:
    pass

_TEXT_FORMATS = ("text", "paragraphs", "lines", "markdown", "csv", "tsv")
_WITH_COLUMNS = ("csv", "tsv", "jsonl")
_SENT_ID = re.compile(r"^# sent_id = \d+", re.MULTILINE)
_STARTS_ANEW = re.compile("^# new(?:doc|par)", re.MULTILINE)
_JOB_WORDS = 6000
_WORD_CHARACTERS = 5


class Job(NamedTuple):
    path: str
    input_format: str
    items: list[Sentence | Passage]


class Result(NamedTuple):
    sentences: list[str]  # as CoNLL-U; that of an empty document has only comments
    is_from_text: bool  # then their sent_ids count only within the job
    skipped: list[InputError]
    warning: str | None = None  # that the text is in another language


def add_options(parser: argparse.ArgumentParser) -> None:
    inputs.add_model_option(parser)
    inputs.add_format_option(parser, (*_TEXT_FORMATS, *inputs.TREEBANK_FORMATS))
    parser.add_argument(
        "--text-column",
        metavar="NAME",
        help="of a table or JSONL; default: text, or the only prose",
    )
    parser.add_argument("--id-column", metavar="NAME", help="default: id, or else the row's number")
    parser.add_argument(
        "--language-column", metavar="NAME", help="parse each row with its language's pipeline"
    )
    inputs.add_skip_option(parser)
    parser.add_argument(
        "--keep-heads", action="store_true", help="build on the given HEAD and DEPREL"
    )


def add_confidence_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--confidence", action="store_true", help="write confidences to MISC")


def check_columns(paths: list[str], reading: inputs.Reading) -> None:
    """A table on standard input, or under another name, must not be taken for prose."""
    has_columns = any(reading.format_of(path, "text") in _WITH_COLUMNS for path in paths)
    if any(reading.columns) and paths and not has_columns:
        cause = "only a table or JSONL has columns; give --input-format csv, tsv or jsonl"
        raise InputError(f"{source_name(paths[0])}: {cause}")


def read_jobs(
    path: str, reading: inputs.Reading, on_invalid: OnInvalid | None, name: str | None = None
) -> Iterator[Job]:
    """A text file is one document, of this `name` or else its path. Of a job's sentences, all
    have a graph or none."""
    input_format = reading.format_of(path, "text")
    name = name or (None if path == STANDARD_STREAM else path)
    found = _read_items(path, name, reading, on_invalid)
    for _, alike in groupby(found, has_graph):
        items, words = [], 0
        for item in alike:
            items.append(item)
            words += _size(item)
            if words >= _JOB_WORDS:
                yield Job(path, input_format, items)
                items, words = [], 0
        if items:
            yield Job(path, input_format, items)


def to_blocks(results: Iterable[Result], on_invalid: OnInvalid | None) -> Iterator[str]:
    """Each sentence as CoNLL-U. Those from text are numbered here, through all the jobs."""
    number, has_warned = 0, False
    held = ""  # a sentence from text, until the next shows whether it ends its document
    for sentences, is_from_text, skipped, warning in results:
        if warning and not has_warned:
            print(warning, file=sys.stderr)
            has_warned = True
        for error in skipped:
            if on_invalid:
                on_invalid(error)
        for block in sentences:
            if held:
                yield ending_document(held) if _STARTS_ANEW.search(block) else held
            number += _has_rows(block)
            held = _SENT_ID.sub(f"# sent_id = {number}", block, count=1) if is_from_text else ""
            if not is_from_text:
                yield block
    if held:
        yield held


def to_sentence(block: str) -> Sentence:
    lines = block.rstrip("\n").split("\n")
    rows = [Row._make(line.split("\t")) for line in lines if not line.startswith("#")]
    return Sentence(lines[: len(lines) - len(rows)], rows)


def write_blocks(blocks: Iterable[str], path: PathLike, output_format: str) -> None:
    if output_format != "conllu":
        outputs.write(map(to_sentence, blocks), path, output_format)
        return
    with open_output(path) as file:
        for block in blocks:
            if _has_rows(block):
                file.write(block.encode())
            else:
                name = id_in(block.split("\n"))
                print(f"warning: document {name} has no words, and is left out", file=sys.stderr)


def _has_rows(block: str) -> bool:
    return "\t" in block


def has_graph(item: Sentence | Passage) -> bool:
    return isinstance(item, Sentence) and item.has_graph


def _size(item: Sentence | Passage) -> int:
    """In words, roughly."""
    return len(item.rows) if isinstance(item, Sentence) else 1 + len(item.text) // _WORD_CHARACTERS


def _read_items(
    path: str, name: str | None, reading: inputs.Reading, on_invalid: OnInvalid | None
) -> Iterator[Sentence | Passage]:
    lines, opening = read_lines(path, reading.encoding), opening_comments(name)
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
        rows = read_table(lines, source, input_format, reading.columns, on_invalid)
        yield from routed(rows, source, reading.model_language, on_invalid)
    else:
        yield from inputs.read_treebank(path, reading, on_invalid)
