"""Score a system's CoNLL-U against the gold file, as the official UD scorer does."""

import argparse
import json

from ..files.reading import Reading
from ..files.streams import source_name
from ..parses import read_treebank
from ..treebank.alignment import Analysis
from ..treebank.metrics import Comparison
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD")
    parser.add_argument("system", metavar="SYSTEM")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    parser.add_argument(
        "--no-punctuation", action="store_true", help="leave punctuation out of UAS and LAS"
    )
    options.add_input_format_option(parser)


def run(arguments: argparse.Namespace) -> None:
    gold = read_analysis(arguments.gold, options.reading_of(arguments))
    system = read_analysis(arguments.system, options.reading_of(arguments))
    scores = Comparison(gold, system).scores(punctuation=not arguments.no_punctuation)
    table = "\n".join(f"{name:<10}{score:6.2f}" for name, score in scores.items())
    print(json.dumps(scores) if arguments.json else table)


def read_analysis(path: str, reading: Reading) -> Analysis:
    return Analysis(read_treebank(path, reading), source_name(path))
