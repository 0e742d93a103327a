"""Parse a large folder into one output per file. It can resume, and use a Ray cluster.

To make one searchable corpus, use `parse` with `--output corpus.parquet` instead.
"""

import argparse
import sys
from pathlib import Path

from ..jobs.folder import parse_folder
from ..jobs.worker import Settings
from ..parses import SENTENCE_FORMATS
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT_DIR")
    parser.add_argument("output", type=Path, metavar="OUTPUT_DIR")
    options.add_text_options(parser)
    options.add_confidence_option(parser)
    parser.add_argument("--output-format", choices=SENTENCE_FORMATS, default="conllu")
    parser.add_argument(
        "--address",
        metavar="RAY_ADDRESS",
        help="default: start Ray on this machine, or without Ray use processes",
    )


def run(arguments: argparse.Namespace) -> None:
    settings = Settings(
        arguments.model, 1, arguments.skip_invalid, arguments.keep_heads, arguments.confidence
    )
    given = arguments.output_format, options.reading_of(arguments), settings, arguments.address
    parsed, done, failed = parse_folder(arguments.input, arguments.output, *given)
    print(f"{parsed} parsed, {done} done before, {failed} failed", file=sys.stderr)
    if failed:
        sys.exit(1)
