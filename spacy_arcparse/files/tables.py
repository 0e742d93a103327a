"""Reading texts from CSV and TSV, as spreadsheets and databases write them. A row is a document.

`table_layout.py` finds the header, the delimiter and the quoting. This module chooses the column to
parse: the user's, or one named `text`, or else the only one that holds prose. That last guess is
made only if the first row is surely a header, or the user says that there is none. Otherwise a row
of data could be lost as a header, so the user is asked.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from statistics import median
from tempfile import TemporaryFile

from ..errors import InputError
from ..treebank.reader import OnInvalid, map_valid
from ..treebank.sentence import Lines
from .records import Columns, language_in, passages_of
from .streams import MAX_LINE_BYTES
from .table_layout import (
    NUMBER,
    WORDS,
    Header,
    TableOptions,
    TableRow,
    could_be_names,
    find_header,
    find_name,
    read_rows,
    trimmed,
    uses_quotes,
)
from .text import Passage

_SAMPLE_ROWS = 500  # how many rows are looked at to find the column with the prose
_PROSE_WORDS = 3  # a column holds prose if its median cell has at least this many words
# A first row with one of these names is taken for a header.
_USUAL_NAMES = re.compile(
    r"(?i)(?:id|text|body|comment|content|description|message|review|sentence|title|tweet)s?"
)


def read_table(
    lines: Lines,
    source: str,
    kind: str,
    columns: Columns,
    options: TableOptions,
    on_invalid: OnInvalid | None,
) -> Iterator[Passage]:
    """The paragraphs of each row's text. `kind` is "csv" or "tsv".

    Without a column of IDs, a row's ID is its number, from 1.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    # A copy, since a table is read several times and a pipe can be read only once.
    with TemporaryFile("w+", encoding="utf-8", newline="") as copy:
        copy.writelines(text for _, text in lines)

        def texts() -> Iterable[str]:
            copy.seek(0)
            return copy

        if (header := find_header(texts(), source, kind, columns, options)) is None:
            return
        has_quotes = options.has_quotes
        has_quotes = uses_quotes(texts, header, source) if has_quotes is None else has_quotes
        rows = read_rows(texts(), header, has_quotes, source)
        if header.line:  # read as the others are, since a name may hold a line break
            header = header._replace(cells=trimmed(next(rows).cells))
        sample = list(islice(rows, _SAMPLE_ROWS))
        names = _names(header.cells)
        columns = _chosen(columns, names, header, sample, source)

        def passages(numbered: tuple[int, TableRow]) -> list[Passage]:
            number, row = numbered
            return _passages(row, number, names, columns, source)

        for found in map_valid(passages, enumerate(chain(sample, rows), 1), on_invalid):
            yield from found


def _passages(
    row: TableRow, number: int, names: list[str], columns: Columns, source: str
) -> list[Passage]:
    if len(cells := trimmed(row.cells)) > len(names):
        cause = f"the row has {len(cells)} cells, and the header {len(names)}"
        raise InputError.at(source, row.line, f"{cause}; is a quote missing?")
    record = dict(zip(names, cells + [""] * len(names), strict=False))
    language, text = language_in(record, columns), record.pop(columns.text or "")
    name: object = record.pop(columns.id) if columns.id else number
    if not str(name).strip():  # a bare number might be another row's ID
        name = f"row {number}"
    return passages_of(text, name, record, row.line, language)


def _names(cells: list[str]) -> list[str]:
    """A distinct name for each column, so that no cell is lost under a blank or repeated name."""
    names: list[str] = []
    for number, cell in enumerate(cells, 1):
        name = cell.strip() or f"column {number}"
        tried = chain([name], (f"{name} {again}" for again in count(2)))
        names.append(next(own for own in tried if own not in names))
    return names


def _chosen(
    columns: Columns, names: list[str], header: Header, sample: list[TableRow], source: str
) -> Columns:
    """The user's columns as the header spells them, and the defaults for the others."""
    listed, line = ", ".join(repr(name[:40]) for name in names), max(header.line, 1)
    for kind, name in columns._asdict().items():
        if name and not find_name(name, names):
            cause = f"--{kind}-column is {name!r}, but the columns are: {listed}"
            raise InputError.at(source, line, cause)
    text = find_name(columns.text or "text", names)
    if not text and (not header.line or _is_surely_header(header, sample)):
        text = _prose_column(names, sample)
    if not text:
        cause = (
            "choose the column to parse with --text-column, or give --no-header if this row is "
            f"data; it has: {listed}"
        )
        raise InputError.at(source, line, cause)
    others = [name for name in names if name != text]
    return Columns(
        text, find_name(columns.id or "id", others), find_name(columns.language or "", names)
    )


def _is_surely_header(header: Header, sample: list[TableRow]) -> bool:
    """Whether the row looks like names, and has a usual one or stands above a column of numbers."""
    if not could_be_names(header.cells):
        return False
    names = [name.strip() for name in header.cells]
    if len(names) > 1 and not header.is_padded:  # as in `review_text` and `Customer ID`
        names = [part for name in names for part in re.split("[ _]", name)]
    columns = (_filled_cells(sample, place) for place in range(len(header.cells)))
    has_numbers = any(cells and all(map(NUMBER.fullmatch, cells)) for cells in columns)
    return any(map(_USUAL_NAMES.fullmatch, names)) or has_numbers


def _prose_column(names: list[str], sample: list[TableRow]) -> str | None:
    """The only column, or the only one whose cells mostly hold several words, or else None."""
    if len(names) == 1:
        return names[0]
    lengths = {
        name: median([len(WORDS.findall(cell)) for cell in _filled_cells(sample, place)] or [0])
        for place, name in enumerate(names)
    }
    *_, second, longest = sorted(names, key=lengths.__getitem__)
    return longest if lengths[longest] >= _PROSE_WORDS > lengths[second] else None


def _filled_cells(rows: list[TableRow], place: int) -> list[str]:
    cells = (row.cells[place].strip() for row in rows if place < len(row.cells))
    return list(filter(None, cells))
