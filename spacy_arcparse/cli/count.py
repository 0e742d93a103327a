"""Count a pattern's matches in stored parses, by words and by documents."""

import argparse
import sys
from collections.abc import Sequence

from ..files import writing
from ..files.streams import STANDARD_STREAM
from ..search.concordance import printable
from ..search.corpus import Corpus
from ..search.counting import FIGURES
from ..search.pattern import parse_pattern
from . import outputs, search

_FORMATS = ("csv", "jsonl")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    search.add_options(parser)
    outputs.add_format_option(parser, _FORMATS)
    parser.add_argument(
        "--by",
        action="append",
        default=[],
        metavar="GROUP",
        help="NAME.ATTRIBUTE of a word, document, or a document's field; may be repeated",
    )


def run(arguments: argparse.Namespace) -> None:
    output = arguments.output
    output_format = writing.format_of(output, arguments.output_format, _FORMATS)
    parse_pattern(arguments.pattern)  # a bad one is told before the corpus is read
    with Corpus(arguments.corpus, encoding=arguments.encoding) as corpus:
        records = corpus.count(arguments.pattern, arguments.by, tree=arguments.tree)
    header = [*dict.fromkeys(arguments.by), *FIGURES]
    rows = [list(record.values()) for record in records]
    if output_format == "jsonl":
        writing.write_json_lines(records, output)
    elif output == STANDARD_STREAM and sys.stdout.isatty() and not arguments.output_format:
        _print_table([header, *rows])
    else:
        writing.write_csv(header, rows, output)


def _print_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[printable("" if cell is None else str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
