"""Reading CoNLL-U, CoNLL-U Plus and CoNLL-X, a sentence at a time.

The `conllu` package is not used here: it drops repeated and keyless comments, cuts MISC values at a
second `=`, and splits columns at two spaces.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from ..errors import InputError, check_unicode
from .checks import check_sentence
from .plus import in_standard_columns
from .sentence import BLANK, MAX_SENTENCE_WORDS, Lines, Row, Sentence

OnInvalid = Callable[[InputError], None]
_Item = TypeVar("_Item")
_Read = TypeVar("_Read")
_Block = list[tuple[int, str]]
# The most lines of one sentence, with its comments, ranges and empty nodes. It bounds the memory
# that a file without blank lines takes.
_MAX_BLOCK_LINES = 10 * MAX_SENTENCE_WORDS


def sentences_in(
    lines: Lines, source: str, conllx: bool, sound_graphs: bool, on_invalid: OnInvalid | None
) -> Iterator[Sentence]:
    """The checked sentences in a file's lines. `source` names the file in errors.

    With `sound_graphs`, DEPS must name only the sentence's nodes and reach them all. With
    `on_invalid`, a refused sentence's error goes to that function, and reading goes on.
    """

    def read(block: _Block) -> Sentence:
        sentence = _parse(block, source, conllx)
        if sound_graphs and sentence.has_graph:
            sentence.sound_graph()
        return sentence

    return map_valid(read, _blocks(in_standard_columns(lines, source)), on_invalid)


def map_valid(
    read: Callable[[_Item], _Read], items: Iterable[_Item], on_invalid: OnInvalid | None
) -> Iterator[_Read]:
    """Apply `read` to each item. With `on_invalid`, an InputError goes to that function, and the
    item is skipped."""
    for item in items:
        try:
            found = read(item)
        except InputError as error:
            if on_invalid is None:
                raise
            on_invalid(error)
        else:
            yield found


def parse_sentence(text: str, source: str) -> Sentence:
    """The checked sentence in this CoNLL-U text."""
    check_unicode(text)
    return _parse(list(enumerate(text.strip("\n").split("\n"), 1)), source, conllx=False)


def _blocks(lines: Lines) -> Iterator[_Block]:
    """The lines of each sentence. Comments that stand alone join the next sentence. A block that
    grows too long is cut off, and the rest of it is skipped."""
    block: _Block = []
    overflowed = False
    for number, line in lines:
        # Files that were joined end to end have byte order marks inside.
        line = line.rstrip("\r\n").lstrip("\ufeff \t")
        if not line.strip():
            overflowed = False
            if any(not text.startswith("#") for _, text in block):
                yield block
                block = []
        elif not overflowed:
            block.append((number, line))
            if overflowed := len(block) > _MAX_BLOCK_LINES:
                yield block
                block = []
    if block:
        yield block


def _parse(block: _Block, source: str, conllx: bool) -> Sentence:
    comments: list[str] = []
    rows: list[Row] = []
    for number, line in block:
        if not line.startswith("#"):
            columns = line.rstrip(" \t").split("\t")
            if conllx and len(columns) == 8:
                columns += [BLANK, BLANK]
            if len(columns) != len(Row._fields):
                raise InputError.at(source, number, _column_count_fault(line, len(columns)))
            row = tuple.__new__(Row, columns)  # quicker than Row(*columns)
            rows.append(_from_conllx(row) if conllx else row)
        elif rows:
            cause = "a comment inside a sentence; is a blank line missing before it?"
            raise InputError.at(source, number, cause)
        else:
            comments.append(line)
    if not rows:
        raise InputError.at(source, block[0][0], "comments with no sentence after them")
    sentence = Sentence(comments, rows, source, block[len(comments)][0])
    if len(block) > _MAX_BLOCK_LINES or (
        len(sentence.words) > MAX_SENTENCE_WORDS
        and sentence.words[MAX_SENTENCE_WORDS].id == str(MAX_SENTENCE_WORDS + 1)
    ):
        cause = f"the sentence is longer than the limit of {MAX_SENTENCE_WORDS:,} words"
        raise sentence.error(rows[0], cause)
    check_sentence(sentence)
    return sentence


def _column_count_fault(line: str, count: int) -> str:
    if count < len(Row._fields) <= len(line.split()) and line[0].isdigit():
        return "spaces stand where tabs belong between the columns"
    return f"expected {len(Row._fields)} columns with tabs between them, found {count}"


def _from_conllx(row: Row) -> Row:
    """A CoNLL-X row as CoNLL-U. Its last two columns, a projective head and its label, move to
    MISC."""
    projective = {"PHead": row.deps, "PDeprel": row.misc}
    misc = "|".join(f"{key}={value}" for key, value in projective.items() if value != BLANK)
    deprel = "root" if row.deprel == "ROOT" else row.deprel
    return row._replace(deprel=deprel, deps=BLANK, misc=misc or BLANK)
