"""Count a pattern's matches in stored parses, by words, relations and documents."""

import argparse

from ..files import writing
from ..reports.terminal import print_table
from ..search.corpus import Corpus
from ..search.syntax import parse_pattern
from . import options, outputs, search

_FORMATS = ("csv", "jsonl")
_PASSED_ON = ("by", "tree", "where", "compare", "against", "min_count", "sort")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    search.add_options(parser)
    outputs.add_output_format_option(parser, _FORMATS)
    parser.add_argument(
        "--by",
        action="append",
        default=[],
        metavar="GROUP",
        help="NAME.ATTRIBUTE of a word, an edge's NAME, document, or a field; may be repeated",
    )
    search.add_selection(parser, "--compare", "give the keyness of these documents")
    search.add_selection(parser, "--against", "compare with these documents, not with all others")
    parser.add_argument(
        "--min-count", type=options.positive, default=0, metavar="N", help="leave out rarer groups"
    )
    parser.add_argument(
        "--sort", default="count", metavar="COLUMN", help="such as logdice; default: count"
    )
    parser.add_argument("--limit", type=options.positive, metavar="N", help="only the first groups")


def run(arguments: argparse.Namespace) -> None:
    output = arguments.output
    output_format = writing.format_of(output, arguments.output_format, _FORMATS)
    parse_pattern(arguments.pattern)  # a bad pattern is told before the corpus is read
    with Corpus(arguments.corpus, encoding=arguments.encoding) as corpus:
        settings = {name: getattr(arguments, name) for name in _PASSED_ON}
        records = corpus.count(arguments.pattern, **settings)[: arguments.limit]
    groups = list(dict.fromkeys(arguments.by))
    figures = [name for name in (records or [{"count": 0}])[0] if name not in groups]
    # A figure that no group has gets no column.
    header = groups + [
        own for own in figures if not records or any(row[own] is not None for row in records)
    ]
    rows = [[record[name] for name in header] for record in records]
    if output_format == "jsonl":
        writing.write_json_lines((dict(zip(header, row, strict=True)) for row in rows), output)
    elif outputs.is_terminal(output) and not arguments.output_format:
        print_table(header, rows)
    else:
        writing.write_csv(header, rows, output)
