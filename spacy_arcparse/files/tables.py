"""CSV and TSV, as spreadsheets and databases write them. A row is a document."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice, product
from statistics import mean, median
from typing import NamedTuple

import regex

from ..errors import InputError
from ..treebank.reader import OnInvalid, map_valid
from ..treebank.sentence import Lines
from .records import Columns, language_in, passages_of
from .streams import MAX_LINE_BYTES
from .text import Passage

_SAMPLE_LINES, _MOST_ROWS_ABOVE_HEADER = 500, 20
_SEPARATORS = {"csv": ",;\t|", "tsv": "\t,;|"}
_PROSE_WORDS = 3
_LEAST_FITTING_SHARE = 0.7
# Two characters count as a word in a script without spaces.
_WORDS = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{2}|(?<!\S)\S*?\p{L}\S*")


class _Dialect(NamedTuple):
    delimiter: str
    quoting: int
    skipinitialspace: bool


class _Row(NamedTuple):
    line: int
    cells: list[str]  # without the empty ones at its end
    width: int  # with them


class _Merit(NamedTuple):
    """Of a way to read the file, with the weightiest first."""

    is_named: bool  # whether the header has the text column
    has_columns: bool
    is_sound: bool
    regular_share: float
    is_unpadded: bool


class _Layout(NamedTuple):
    dialect: _Dialect
    header: _Row
    body: list[_Row]  # of the sample
    merit: _Merit


def read_table(
    lines: Lines, source: str, kind: str, columns: Columns, on_invalid: OnInvalid | None
) -> Iterator[Passage]:
    """`kind` is csv or tsv. Without a column of IDs, a row has its number, from 1."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    texts = (text for _, text in lines)
    sample = list(islice(texts, _SAMPLE_LINES))
    if (layout := _layout(sample, kind, columns)) is None:
        return
    names = _names(layout.header.cells)
    columns = _chosen(columns, names, layout, source)
    rows = _rows(chain(sample, texts), layout.dialect, source)

    def passages(numbered: tuple[int, _Row]) -> list[Passage]:
        number, (line, cells, _) = numbered
        if len(cells) > len(names):
            cause = f"the row has {len(cells)} cells, and the header {len(names)}"
            raise InputError.at(source, line, f"{cause}; is a quote missing?")
        record = dict(zip(names, cells + [""] * len(names), strict=False))
        language, text = language_in(record, columns), record.pop(columns.text or "")
        return passages_of(text, record.pop(columns.id or "", "") or number, record, line, language)

    body = (row for row in rows if row.line > layout.header.line)
    for found in map_valid(passages, enumerate(body, 1), on_invalid):
        yield from found


def _rows(texts: Iterable[str], dialect: _Dialect, source: str) -> Iterator[_Row]:
    """Those that are not empty."""
    reader, line = csv.reader(texts, strict=True, **dialect._asdict()), 1
    try:
        for cells in reader:
            width = len(cells)
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                yield _Row(line, cells, width)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError.at(source, line, f"the row's quotes are wrong: {error}") from None


def _layout(sample: list[str], kind: str, columns: Columns) -> _Layout | None:
    """The dialect and the header under which the most rows are a table. Of equals, the first."""
    quotings = csv.QUOTE_MINIMAL, csv.QUOTE_NONE
    dialects = map(_Dialect._make, product(_SEPARATORS[kind], quotings, (False, True)))
    # Only a file with tabs can do without quotes.
    usable = (own for own in dialects if own.quoting != csv.QUOTE_NONE or own.delimiter == "\t")
    layouts = filter(None, (_layout_under(dialect, sample, columns) for dialect in usable))
    return max(layouts, key=lambda layout: layout.merit, default=None)


def _layout_under(dialect: _Dialect, sample: list[str], columns: Columns) -> _Layout | None:
    rows: list[_Row] = []
    is_sound = True
    try:
        rows.extend(_rows(sample, dialect, ""))
    except InputError:  # a full sample may end inside a cell
        is_sound = bool(rows) and rows[-1].line > _SAMPLE_LINES / 2
    if not rows:
        return None
    place = _named_header(rows, columns)
    is_named, place = place is not None, _first_wide_row(rows) if place is None else place
    header = rows[place]
    merit = _Merit(
        is_named,
        has_columns=len(header.cells) > 1,
        is_sound=is_sound,
        regular_share=mean(row.width == header.width for row in rows),
        is_unpadded=not any(cell.startswith(" ") for cell in header.cells),
    )
    return _Layout(dialect, header, rows[place + 1 :], merit)


def _named_header(rows: list[_Row], columns: Columns) -> int | None:
    """The place of the row that names the text column. A cell `text` that recurs is only data."""
    named = [place for place, row in enumerate(rows) if _find(columns.text or "text", row.cells)]
    is_header = named and (columns.text or len(named) == 1 or named[0] == 0)
    return named[0] if is_header and named[0] <= _MOST_ROWS_ABOVE_HEADER else None


def _first_wide_row(rows: list[_Row]) -> int:
    """The place of the first that has room for most of those below it. A title has not."""
    for place, row in enumerate(rows[: _MOST_ROWS_ABOVE_HEADER + 1]):
        fitting = [len(below.cells) <= len(row.cells) for below in rows[place + 1 :]]
        if fitting and mean(fitting) >= _LEAST_FITTING_SHARE:
            return place
    return 0


def _find(name: str, names: list[str]) -> str | None:
    alike = [other for other in names if other.strip().casefold() == name.strip().casefold()]
    return name if name in alike else next(iter(alike), None)


def _names(cells: list[str]) -> list[str]:
    """Each is distinct, so that no cell is lost."""
    names: list[str] = []
    for number, cell in enumerate(cells, 1):
        name = cell.strip() or f"column {number}"
        tried = chain([name], (f"{name} {again}" for again in count(2)))
        names.append(next(own for own in tried if own not in names))
    return names


def _chosen(columns: Columns, names: list[str], layout: _Layout, source: str) -> Columns:
    listed = ", ".join(repr(name[:40]) for name in names)
    for kind, name in columns._asdict().items():
        if name and not _find(name, names):
            cause = f"--{kind}-column is {name!r}, but the columns are: {listed}"
            raise InputError.at(source, layout.header.line, cause)
    if not (text := _find(columns.text or "text", names) or _prose_column(names, layout.body)):
        cause = f"choose the column to parse with --text-column; the header row has: {listed}"
        raise InputError.at(source, layout.header.line, cause)
    others = [name for name in names if name != text]
    return Columns(text, _find(columns.id or "id", others), _find(columns.language or "", names))


def _prose_column(names: list[str], body: list[_Row]) -> str | None:
    """The only one that has several words in a cell, under what is surely a header."""
    is_header = all(
        0 < len(_WORDS.findall(name)) < _PROSE_WORDS and name[-1] not in ".!?" for name in names
    )
    if not is_header or len(names) == 1:
        return names[0] if is_header else None
    lengths = {}
    for place, name in enumerate(names):
        cells = [row.cells[place] for row in body if place < len(row.cells) and row.cells[place]]
        lengths[name] = median([len(_WORDS.findall(cell)) for cell in cells] or [0])
    *_, second, longest = sorted(names, key=lengths.__getitem__)
    return longest if lengths[longest] >= _PROSE_WORDS > lengths[second] else None
