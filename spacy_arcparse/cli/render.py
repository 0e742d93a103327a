"""Draw trees and graphs as a self-contained HTML page or SVG picture."""

import argparse
import re
from collections.abc import Iterable, Iterator

from ..errors import InputError
from ..files.streams import extension_of, open_output, source_name
from ..parses import read_treebank
from ..reports.drawing import draw_page, draw_picture
from ..treebank.sentence import Sentence
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input", nargs="?", default="-", metavar="INPUT", help="default: standard input"
    )
    parser.add_argument(
        "--output",
        default="-",
        metavar="PATH",
        help=".html or .svg; default: HTML to standard output",
    )
    parser.add_argument(
        "--sentences", type=_ranges, metavar="LIST", help="draw only these, such as 1-3,7"
    )
    parser.add_argument(
        "--sent-id",
        action="append",
        default=[],
        metavar="ID",
        help="draw this one; may be repeated",
    )
    options.add_format_option(parser)


def run(arguments: argparse.Namespace) -> None:
    if (extension := extension_of(arguments.output)) not in ("", "html", "htm", "svg"):
        raise InputError(f"{arguments.output}: the output must end in .html or .svg")
    sentences = read_treebank(arguments.input, options.reading_of(arguments))
    if arguments.sentences or arguments.sent_id:
        sentences = _chosen(
            sentences, arguments.sentences or [], arguments.sent_id, arguments.input
        )
    drawing = draw_picture(sentences) if extension == "svg" else draw_page(sentences)
    with open_output(arguments.output) as file:
        file.write(drawing.encode())


def _chosen(
    sentences: Iterable[Sentence], ranges: list[range], ids: list[str], path: str
) -> Iterator[Sentence]:
    missing, number = dict.fromkeys(ids), 0
    for number, sentence in enumerate(sentences, 1):
        if sentence.id in ids or any(number in numbers for numbers in ranges):
            missing.pop(sentence.id or "", None)
            yield sentence
    for name in missing:
        raise InputError(f"{source_name(path)}: no sentence has the sent_id {name!r}")
    for start in (numbers.start for numbers in ranges if numbers.start > number):
        raise InputError(f"{source_name(path)}: there is no sentence {start}, only {number}")


def _ranges(text: str) -> list[range]:
    found = [re.fullmatch(r"\s*([1-9]\d*)(?:-(\d+))?\s*", part) for part in text.split(",")]
    ranges = [range(int(own[1]), int(own[2] or own[1]) + 1) if own else range(0) for own in found]
    if not all(ranges):
        raise argparse.ArgumentTypeError("must be numbers from 1 and ranges, such as 1-3,7")
    return ranges
