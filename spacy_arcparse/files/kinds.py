"""Refusing files that hold no running text, such as HTML or PDF, before they are parsed as text.

A file's kind is told by its extension or by how it starts. The error says what to do instead.
Only a file that would be read as plain text is checked, so a format that `reading.py` knows by its
extension never comes here.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from ..errors import InputError
from ..treebank.sentence import Lines
from .streams import (
    NotTextError,
    PathLike,
    extension_of,
    open_input,
    sample_encoding,
    source_name,
)

_EXPORT = "export its text first"
_ADVICE = {
    "JSON": "for a JSON object on each line, give --input-format jsonl",
    "a spreadsheet": "save it as CSV",
}
_EXTENSIONS = {
    "HTML": "htm html xhtml",
    "JSON": "json ipynb",
    "RTF": "rtf",
    "SVG": "svg",
    "XML": "xml",
    "PDF": "pdf",
    "a Word document": "doc docx",
    "an OpenDocument text": "odt",
    "an EPUB book": "epub",
    "a spreadsheet": "ods xls xlsx",
}
_BY_EXTENSION = {own: kind for kind, listed in _EXTENSIONS.items() for own in listed.split()}
_BY_START = {
    "HTML": r"(?is)(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html|head|body)[\s>]",
    "SVG": r"(?s)(<\?xml[^>]*>\s*)?(<!.*?>\s*)?<svg[\s>]",
    "XML": r"<\?xml\s",
    "RTF": r"\{\\rtf",
    "PDF": r"%PDF-",
    "JSON": r'(\[\s*)?\{\s*"[^"\n]*"\s*:',
}
# These limit how much of a file's start is compared with the patterns above.
_START_CHARACTERS, _START_LINES = 2000, 10


def plain_lines(path: PathLike, lines: Lines) -> Iterator[tuple[int, str]]:
    """Pass the lines on, or raise NotTextError if the file's name or start shows another format."""
    _refuse_by_extension(path)
    start = list(islice(rest := iter(lines), _START_LINES))
    _refuse_by_start(path, "".join(line[:_START_CHARACTERS] for _, line in start))
    yield from chain(start, rest)


def why_no_text(path: str, encoding: str | None) -> NotTextError | None:
    """The error that says what the file is, if it is not plain text.

    A file with any other fault gives None here, and is reported when it is read.
    """
    try:
        _refuse_by_extension(path)
        if Path(path).is_file():
            with open_input(path) as file:
                encoding = encoding or sample_encoding(file, path)
                _refuse_by_start(path, file.read(_START_CHARACTERS).decode(encoding, "replace"))
    except NotTextError as error:
        return error
    except (InputError, OSError):
        pass
    return None


def _refuse_by_extension(path: PathLike) -> None:
    if kind := _BY_EXTENSION.get(extension_of(path)):
        raise _refusal(path, kind)


def _refuse_by_start(path: PathLike, start: str) -> None:
    for kind, pattern in _BY_START.items():
        if re.match(pattern, start.lstrip("\ufeff \t\r\n")):
            raise _refusal(path, kind)


def _refusal(path: PathLike, kind: str) -> NotTextError:
    cause = f"this is {kind}, not plain text; {_ADVICE.get(kind, _EXPORT)}"
    return NotTextError(f"{source_name(path)}:1: {cause}")
