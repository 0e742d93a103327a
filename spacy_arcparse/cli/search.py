"""Find a pattern or a word in stored parses, and write a concordance."""

import argparse
import os
import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ..files import writing
from ..files.streams import open_output
from ..search.concordance import concordance_page, terminal_line
from ..search.corpus import Corpus
from ..search.hits import Hit, record_columns, to_record
from ..search.syntax import parse_pattern
from . import options, outputs

_FORMATS = ("text", "csv", "jsonl", "html")
_PAGE_MATCHES = 1000  # each match has a picture, and a browser must still open the page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser)
    outputs.add_output_format_option(parser, _FORMATS)
    parser.add_argument(
        "--limit",
        type=options.positive,
        metavar="N",
        help=f"only the first matches; default: all, or {_PAGE_MATCHES:,} in a page",
    )
    parser.add_argument(
        "--sample", type=options.positive, metavar="N", help="a random sample of N matches"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="for --sample; default: 0")
    parser.add_argument(
        "--sort", metavar="COLUMN", help="such as left, match, right, NAME.lemma or a field"
    )


def add_options(parser: argparse.ArgumentParser) -> None:
    """The options of any command that matches a pattern."""
    parser.add_argument(
        "pattern", metavar="PATTERN", help="such as '{upos:VERB} >obj {lemma:data}', or one word"
    )
    parser.add_argument("corpus", metavar="CORPUS", help="a file of parses, or a folder of them")
    parser.add_argument("--tree", action="store_true", help="match the basic tree, not the graph")
    add_selection(parser, "--where", "only these documents")
    outputs.add_output_option(parser)
    options.add_encoding_option(parser)


def add_selection(parser: argparse.ArgumentParser, flag: str, purpose: str) -> None:
    """Add an option that chooses documents. Its value maps each field to the allowed values."""
    parser.add_argument(
        flag, action=_Select, metavar="FIELD=VALUE", help=f"{purpose}; may be repeated"
    )


class _Select(argparse.Action):
    def __call__(self, parser: Any, arguments: Any, given: Any, flag: str | None = None) -> None:
        name, equals, value = given.partition("=")
        if not (name and equals):
            parser.error(f"argument {flag}: write FIELD=VALUE, as in genre=news")
        chosen = getattr(arguments, self.dest) or {}
        setattr(arguments, self.dest, chosen | {name: [*chosen.get(name, ()), value]})


def run(arguments: argparse.Namespace) -> None:
    output, pattern = arguments.output, parse_pattern(arguments.pattern)
    output_format = writing.format_of(output, arguments.output_format, _FORMATS)
    limit = arguments.limit or (_PAGE_MATCHES + 1 if output_format == "html" else None)
    chosen = {
        name: getattr(arguments, name) for name in ("tree", "where", "sample", "seed", "sort")
    }
    with Corpus(arguments.corpus, encoding=arguments.encoding) as corpus:
        hits = corpus.hits(pattern, limit=limit, **chosen)
        if output_format == "text":
            _write_lines(hits, output)
        elif output_format == "html":
            _write_page(hits, arguments)
        else:
            fields = corpus.field_names()
            records = (to_record(hit, pattern, fields) for hit in hits)
            if output_format == "jsonl":
                writing.write_json_lines(records, output)
            else:
                rows = (list(record.values()) for record in records)
                writing.write_csv(record_columns(pattern, fields), rows, output)


def _write_lines(hits: Iterator[Hit], output: str) -> None:
    colour = outputs.is_terminal(output) and not os.environ.get("NO_COLOR")
    written = 0
    with open_output(output) as file:
        for hit in hits:
            file.write(f"{terminal_line(hit, colour=colour)}\n".encode())
            written += 1
    print(_matches(written), file=sys.stderr)


def _write_page(hits: Iterator[Hit], arguments: argparse.Namespace) -> None:
    shown = list(islice(hits, arguments.limit or _PAGE_MATCHES))
    summary = _matches(len(shown))
    if next(hits, None):
        summary = f"The page has the first {summary}; for more, give --limit"
        print(summary, file=sys.stderr)
    with open_output(arguments.output) as file:
        file.write(concordance_page(shown, arguments.pattern, summary).encode())


def _matches(number: int) -> str:
    return f"{number:,} match{'es' * (number != 1)}"
