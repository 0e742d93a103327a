"""How a table is laid out: its header, its delimiter and its quotes.

The `csv` module reads the rows, after these rules have said how:

1. The header is the first row that is no title. A title has fewer cells than the row of names
   below it, and the user is told that it is passed over.
2. The delimiter is the one that gives the header the most cells. A header of one cell has none,
   so its rows are never cut.
3. Commas and semicolons come with quoting. Tabs, bars and single columns may come without it, so
   the whole file is tried both ways. If it is a table both ways, the user has to choose.
"""

import csv
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import regex

from ..errors import InputError, InputWarning
from .records import Columns

_DELIMITERS = {"csv": ",;\t|", "tsv": "\t,;|"}  # of two that do equally well, the first is taken
_NO_DELIMITER = "\x1f"  # the unit separator, which no text has
_ALWAYS_QUOTED = ",;"
# Excel lets a first line such as `sep=;` name the delimiter.
_EXCELS_HINT = re.compile(r'"?sep=(.)"?\s*')
_MOST_TITLES = 20  # how many rows may stand above the header
_MOST_NAME_WORDS = 4  # a cell with more words is taken for data, and not for a column's name
# Two characters count as a word in a script without spaces.
WORDS = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{2}|(?<!\S)\S*?\p{L}\S*")
NUMBER = re.compile(r"[-+]?\d[\d.,:/ -]*")


class TableOptions(NamedTuple):
    """What the user has said of how a table is laid out."""

    has_header: bool = True
    has_quotes: bool | None = None  # None if the file has to show it


class Header(NamedTuple):
    line: int  # 0 if there is none
    delimiter: str
    is_padded: bool  # whether a space follows each delimiter
    cells: list[str]


class TableRow(NamedTuple):
    line: int
    last_line: int
    cells: list[str]


_Texts = Callable[[], Iterable[str]]  # gives the file's lines, each time from its start


def find_header(
    texts: Iterable[str], source: str, kind: str, columns: Columns, options: TableOptions
) -> Header | None:
    """The table's header, or None for a file without rows. `kind` is "csv" or "tsv".

    If the user says that there is no header, the columns are named by their numbers, from 1.
    """
    delimiters = _DELIMITERS[kind]
    filled = (pair for pair in enumerate(texts, 1) if pair[1].strip(f'{delimiters}" \r\n'))
    lines = list(islice(filled, _MOST_TITLES + 1))
    if lines and (hint := _EXCELS_HINT.fullmatch(lines[0][1])):
        delimiters, lines = hint[1], lines[1:]
    if not (rows := [_as_header(number, text, delimiters) for number, text in lines]):
        return None
    if not options.has_header:
        width = max(len(row.cells) for row in rows) if columns.text else 1
        delimiter = rows[0].delimiter if columns.text else _NO_DELIMITER
        return Header(0, delimiter, False, list(map(str, range(1, width + 1))))
    place = _count_titles(rows, columns.text or "text")
    for title in rows[:place]:
        message = f"{source}:{title.line}: warning: passed over as a title above the header"
        warnings.warn(message, InputWarning, stacklevel=1)
    return rows[place]


def _as_header(line: int, text: str, delimiters: str) -> Header:
    by_delimiter = {own: next(csv.reader([text], delimiter=own)) for own in delimiters}
    delimiter = max(by_delimiter, key=lambda own: len(by_delimiter[own]))
    if len(cells := by_delimiter[delimiter]) == 1:
        return Header(line, _NO_DELIMITER, False, cells)
    cells = trimmed(cells)
    is_padded = len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])
    return Header(line, delimiter, is_padded, cells)


def _count_titles(rows: list[Header], text_column: str) -> int:
    """How many rows stand above the header.

    The header is the first row that is wider than all above it, and that names the text column or
    looks like names. If no row does, the first is taken.
    """
    for place, row in enumerate(rows):
        if any(len(above.cells) >= len(row.cells) for above in rows[:place]):
            continue
        if find_name(text_column, row.cells):
            return place
        # Names for groups of columns leave gaps, as merged cells do, and the header comes next.
        below = rows[place + 1].cells if rows[place + 1 :] else []
        if "" in row.cells[1:] and find_name(text_column, below) and could_be_names(below):
            continue
        if len(row.cells) > 1 and not row.is_padded and could_be_names(row.cells):
            return place
    return 0


def could_be_names(cells: list[str]) -> bool:
    """Whether no cell is long, ends as a sentence does, or is a number."""
    return not any(
        len(WORDS.findall(cell)) > _MOST_NAME_WORDS
        or cell.rstrip().endswith((".", "!", "?"))
        or NUMBER.fullmatch(cell)
        for cell in cells
    )


def uses_quotes(texts: _Texts, header: Header, source: str) -> bool:
    """Whether a quote at the start of a cell encloses it, or is a character like any other."""
    if header.delimiter in _ALWAYS_QUOTED:
        return True
    plain = read_rows(texts(), header, False, source)
    if len({len(row.cells) for row in plain}) > 1:  # without quoting, the file is no table
        return True
    try:
        rows = read_rows(texts(), header, True, source)
        spanning = min((row.line for row in rows if row.last_line > row.line), default=None)
    except InputError:  # with quoting, the file is no table
        return False
    if spanning:
        cause = (
            "a quote opens here and closes on a later line; give --quotes if those lines are one "
            "cell, or --no-quotes if each is a row"
        )
        raise InputError.at(source, spanning, cause)
    return True


def read_rows(
    texts: Iterable[str], header: Header, has_quotes: bool, source: str
) -> Iterator[TableRow]:
    """The rows that are not empty, starting with the header itself if there is one."""
    skipped = max(header.line - 1, 0)
    reader = csv.reader(
        islice(texts, skipped, None),
        delimiter=header.delimiter,
        skipinitialspace=header.is_padded,
        quoting=csv.QUOTE_MINIMAL if has_quotes else csv.QUOTE_NONE,
        strict=True,
    )
    line = skipped + 1
    try:
        for cells in reader:
            if trimmed(cells):
                yield TableRow(line, skipped + reader.line_num, cells)
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        cause = f"the row's quotes are wrong: {error}; --no-quotes reads quotes as text"
        raise InputError.at(source, line, cause.replace(_NO_DELIMITER, "end of line")) from None


def trimmed(cells: list[str]) -> list[str]:
    """The cells without the empty ones at the end."""
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def find_name(name: str, names: list[str]) -> str | None:
    """The one of `names` that is `name`, or else the first that differs only in case or padding."""
    alike = [other for other in names if other.strip().casefold() == name.strip().casefold()]
    return name if name in alike else next(iter(alike), None)
