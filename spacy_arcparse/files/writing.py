"""Choosing an output's format by its name, and writing JSON Lines and CSV.

The CSV is safe to open in a spreadsheet: text that would be run as a formula gets an apostrophe
before it.
"""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from tempfile import TemporaryFile
from typing import Any

from ..errors import InputError
from .streams import STANDARD_STREAM, PathLike, extension_of, open_output

_SYNONYMS = {"conll": "conllu", "ndjson": "jsonl", "htm": "html"}
# A file with one of these names is opened by programs that expect that format.
_KNOWN_EXTENSIONS = """
    arrow bin conllu conllup conllx csv db doc docx html ipynb jpg json jsonl md npy ods parquet pdf
    pickle pkl png spacy sqlite svg tar tsv xls xlsx xml yaml yml zip zst
""".split()  # noqa: SIM905
# A spreadsheet runs a cell that starts so, unless it is a number or a sign alone.
_FORMULA = re.compile(r"(?![-+]?[\d.]*$)'*\s*[=+\-@]|[\t\r]")
# Where the decimal sign is a comma, Excel starts a new cell at each semicolon, even inside quotes.
_FORMULA_INSIDE = re.compile(r"""(?<=[;\r\n])(?=['"]*[=+\-@]|['"]*\s+=)""")


def format_of(path: PathLike, chosen: str | None, formats: Sequence[str]) -> str:
    """The format to write: the `chosen` one, or that of the extension, or the first of `formats`.

    A well-known extension that is not among `formats` raises InputError.
    """
    extension = extension_of(path)
    named = _SYNONYMS.get(extension, extension)
    if chosen or named in formats:
        return chosen or named
    if named in _KNOWN_EXTENSIONS:
        offered = ", ".join(f".{name}" for name in formats)
        raise InputError(f"{path}: this command cannot write .{extension}; it writes {offered}")
    return formats[0]


def write_json_lines(records: Iterable[Mapping[str, Any]], path: PathLike) -> None:
    with open_output(path) as file:
        for record in records:
            # Half of a surrogate pair in a user's field gets the escape that it came with.
            line = json.dumps(record, ensure_ascii=False).replace("\u2028", r"\u2028")
            file.write(f"{line}\n".encode(errors="backslashreplace"))


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]], path: PathLike) -> None:
    """Write a table. A file starts with a byte order mark, without which Excel misreads UTF-8."""
    with open_output(path) as file:
        text = io.TextIOWrapper(
            file,
            "utf-8" if path == STANDARD_STREAM else "utf-8-sig",
            "backslashreplace",
            newline="",
        )
        try:
            plain, quoting = csv.writer(text), csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
            for cells in chain([header], rows):
                row = list(map(_as_cell, cells))
                has_semicolon = any(isinstance(cell, str) and ";" in cell for cell in row)
                (quoting if has_semicolon else plain).writerow(map(_without_formulas, row))
        finally:
            text.detach()  # which flushes it, and leaves the file open


def write_csv_records(
    columns: Sequence[str], records: Iterable[Mapping[str, Any]], path: PathLike
) -> None:
    """Write records as a table that has these columns, and then any others that a record has.

    Since even the last record may bring a new column, the records wait in a scratch file.
    """
    names = dict.fromkeys(columns)
    with TemporaryFile("w+", encoding="ascii") as scratch:
        for record in records:
            names |= dict.fromkeys(record)
            print(json.dumps(record), file=scratch)
        scratch.seek(0)
        write_csv(list(names), (list(map(json.loads(line).get, names)) for line in scratch), path)


def _as_cell(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def _without_formulas(cell: object) -> object:
    if not isinstance(cell, str) or len(cell) < 2:
        return cell
    escaped = _FORMULA_INSIDE.sub("'", cell)
    return f"'{escaped}" if _FORMULA.match(cell) else escaped
