"""Draw trees and graphs as a self-contained HTML page or SVG picture."""

import argparse
from pathlib import Path

from ..errors import InputError
from ..reports.drawing import draw_page, draw_picture
from ..treebank.files import open_output
from . import inputs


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
    inputs.add_format_option(parser)


def run(arguments: argparse.Namespace) -> None:
    suffix = Path(arguments.output).suffix.lower()
    if suffix not in ("", ".html", ".htm", ".svg"):
        raise InputError(f"{arguments.output}: the output must end in .html or .svg")
    draw = draw_picture if suffix == ".svg" else draw_page
    drawing = draw(inputs.read_treebank(arguments.input, arguments.input_format))
    with open_output(arguments.output) as file:
        file.write(drawing.encode())
