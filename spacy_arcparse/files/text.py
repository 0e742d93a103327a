"""Cutting plain text into passages, which are the pieces that a pipeline is given.

A passage is a paragraph or a line with the whitespace after it. Joined, the passages are the file's
text.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..errors import InputError
from ..treebank.documents import NEW_PARAGRAPH
from ..treebank.sentence import MAX_SENTENCE_WORDS, Lines
from .streams import PathLike, source_name

# A longer paragraph is parsed in parts, which bounds memory.
MAX_PASSAGE_CHARACTERS = 100_000
_SENTENCE_END = re.compile(r".*(?:[.!?…]['\"”’)\]]*\s+(?=[^\sa-z])|[。！？](?=\S))", re.DOTALL)
_WORD_START = re.compile(r"(?<=\s)\S")


class Passage(NamedTuple):
    text: str
    line: int  # where its words begin in the file, or where its record does
    is_cut: bool = False  # whether it was cut for length where no sentence seems to end
    comments: tuple[str, ...] = ()  # CoNLL-U comments for its first sentence
    language: str | None = None  # the language of its record, if a column gives that


def read_paragraphs(source: Lines) -> Iterator[Passage]:
    """Each paragraph, with the blank lines after it."""
    lines: list[str] = []
    size = first = 0
    has_ended = False
    for number, line in source:
        if line.isspace():
            has_ended = bool(first)
        elif has_ended:
            yield Passage("".join(lines), first)
            lines, size, first, has_ended = [], 0, number, False
        else:
            first = first or number
        lines.append(line)
        size += len(line)
        if size > MAX_PASSAGE_CHARACTERS and not line.isspace():
            *parts, rest = cut_passage(Passage("".join(lines), first))
            yield from parts
            lines, size, first = [rest.text], len(rest.text), rest.line
    if first:
        yield Passage("".join(lines), first)


def read_sentence_lines(source: Lines) -> Iterator[Passage]:
    """Each line that has text, with the blank lines after it."""
    lines: list[str] = []
    first = 0
    for number, line in source:
        if not line.isspace():
            if first:
                yield Passage("".join(lines), first)
                lines = []
            first = number
        lines.append(line)
    if first:
        yield Passage("".join(lines), first)


def read_paragraph_lines(source: Lines) -> Iterator[Passage]:
    """Each line that has text as a paragraph. A very long line comes in parts."""
    return (part for passage in read_sentence_lines(source) for part in cut_passage(passage))


def marked(
    passages: Iterable[Passage], opening: tuple[str, ...], *, line_breaks: int = 2
) -> Iterator[Passage]:
    """The passages of one document, with the comments that mark its start and its paragraphs.

    The first passage gets the `opening` comments and `# newpar`. A later one gets `# newpar` if the
    passage before it ends with at least `line_breaks` line breaks.
    """
    comments: tuple[str, ...] = (*opening, NEW_PARAGRAPH)
    for passage in passages:
        yield passage._replace(comments=comments)
        gap = passage.text[len(passage.text.rstrip()) :]
        comments = (NEW_PARAGRAPH,) if max(map(gap.count, "\r\n")) >= line_breaks else ()


def check_length(words: int, path: PathLike, line: int) -> None:
    """Refuse a line that is to be one sentence, if it has too many words for that."""
    if words > MAX_SENTENCE_WORDS:
        cause = f"the line is longer than the limit of {MAX_SENTENCE_WORDS:,} words in a sentence"
        raise InputError.at(source_name(path), line, cause)


def cut_passage(passage: Passage) -> Iterator[Passage]:
    """The passage in parts of about MAX_PASSAGE_CHARACTERS at most.

    A part ends with the last sentence in the second half of that length. If no sentence ends there,
    the part ends between two words. No word is ever cut.
    """
    text, line = passage.text, passage.line
    start = 0
    while len(text) - start > MAX_PASSAGE_CHARACTERS:
        middle = max(start + MAX_PASSAGE_CHARACTERS // 2, len(text) - len(text.lstrip()) + 1)
        if sentence_end := _SENTENCE_END.match(text, middle, start + MAX_PASSAGE_CHARACTERS):
            end = sentence_end.end()
        elif word_start := _WORD_START.search(text, middle):
            end = word_start.start()
        else:
            break
        yield Passage(text[start:end], line, is_cut=not sentence_end)
        line += text[start:end].lstrip().count("\n")
        start = end
    yield Passage(text[start:], line)
