"""The options for input and pipelines that several commands share, and their checks."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from itertools import pairwise

from ..errors import InputError
from ..files.reading import TEXT_FORMATS, TREEBANK_FORMATS, Reading
from ..files.records import Columns
from ..files.streams import STANDARD_STREAM
from ..files.table_layout import TableOptions
from ..jobs.pipelines import language_of

_LIKE_A_PATH = re.compile(r"^\S*[/\\]|\.\w{1,8}$")  # a slash before any space, or an extension


def add_input_format_option(
    parser: argparse.ArgumentParser, formats: Sequence[str] = TREEBANK_FORMATS
) -> None:
    parser.add_argument(
        "--input-format", choices=formats, help=f"default: by the extension, else {formats[0]}"
    )
    add_encoding_option(parser)


def add_encoding_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        type=_encoding,
        metavar="NAME",
        help="the input's encoding; default: detected",
    )


def _encoding(name: str) -> str:
    try:
        b"a".decode(name, "ignore")
    except (LookupError, UnicodeError):
        raise argparse.ArgumentTypeError(f"there is no encoding {name!r}") from None
    return name


def add_skip_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--skip-invalid", action="store_true", help="leave out bad sentences and count them"
    )


def add_model_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-m",
        "--model",
        metavar="NAME_OR_DIR",
        help="the pipeline; see `arcparse models`; default: en",
    )


def add_gpu_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--gpu-id", type=int, default=-1, metavar="N", help="default: the CPU")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def unquoted(arguments: Sequence[str] | None = None) -> list[str]:
    """The program's arguments, without the quotes that `spacy project` leaves around a path on
    Windows. The value of --text keeps its quotes, which belong to the text."""
    given = sys.argv[1:] if arguments is None else arguments
    return [
        argument if before == "--text" else re.sub(r'\A"(.*)"\Z', r"\1", argument)
        for before, argument in pairwise(["", *given])
    ]


def reading_of(arguments: argparse.Namespace) -> Reading:
    """How to read the input. An option that the command lacks has its default."""
    columns = Columns(*(getattr(arguments, f"{name}_column", None) for name in Columns._fields))
    language = language_of(arguments.model) if columns.language and arguments.model else None
    table = TableOptions(
        not getattr(arguments, "no_header", False), getattr(arguments, "quotes", None)
    )
    return Reading(arguments.input_format, arguments.encoding, columns, table, language)


def add_text_options(parser: argparse.ArgumentParser) -> None:
    """The options that choose the pipeline, and say how to read what it is to parse."""
    add_model_option(parser)
    add_input_format_option(parser, (*TEXT_FORMATS, *TREEBANK_FORMATS))
    parser.add_argument(
        "--text-column",
        metavar="NAME",
        help="the column or JSON field to parse; default: text, or the only column of prose",
    )
    parser.add_argument(
        "--id-column",
        metavar="NAME",
        help="names each document; default: id, or else the row's number",
    )
    parser.add_argument(
        "--language-column", metavar="NAME", help="parse each row with its language's pipeline"
    )
    parser.add_argument(
        "--no-header",
        action="store_true",
        help="a table's first row is data; it has one column, unless --text-column gives a number",
    )
    parser.add_argument(
        "--quotes",
        action=argparse.BooleanOptionalAction,
        help="whether quotes enclose a table's cells; default: as the file shows",
    )
    add_skip_option(parser)
    parser.add_argument(
        "--keep-heads", action="store_true", help="build on the given HEAD and DEPREL"
    )


def add_confidence_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--confidence", action="store_true", help="write confidences to MISC")


def add_given_text_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--text", metavar="TEXT", help="parse this text in place of a file")


def check_inputs(paths: Sequence[str], text: str | None) -> None:
    """Point to --text if words stand in place of a file's name, or if no input is given."""
    if paths and text is not None:
        raise InputError("give either --text or files, and put quotes around a text with spaces")
    for path in paths:
        if not (path == STANDARD_STREAM or _LIKE_A_PATH.search(path) or os.path.lexists(path)):
            cause = 'there is no such file or folder; to parse a text, write --text "TEXT"'
            raise InputError(f"{path[:60]}: {cause}")
    if not paths and text is None and sys.stdin and sys.stdin.isatty():
        key = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        print(f"Type the input and end it with {key}, or give a file or --text.", file=sys.stderr)
