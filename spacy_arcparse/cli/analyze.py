"""Write a report on the errors of one system, or of several side by side."""

import argparse
import json
from pathlib import Path

from ..errors import InputError
from ..files import writing
from ..files.streams import open_output
from ..treebank.metrics import Comparison
from . import options, outputs
from .evaluate import read_analysis


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD")
    parser.add_argument("systems", nargs="+", metavar="SYSTEM")
    outputs.add_output_option(parser, ".html, or .json for the numbers alone")
    parser.add_argument("--json", action="store_true", help="write JSON whatever the output's name")
    options.add_input_format_option(parser)


def run(arguments: argparse.Namespace) -> None:
    chosen = "json" if arguments.json else None
    as_json = writing.format_of(arguments.output, chosen, ("html", "json")) == "json"
    gold = read_analysis(arguments.gold, options.reading_of(arguments))
    if not gold.words:
        raise InputError.at(gold.source, 1, "there is no sentence to analyze")
    names = [Path(path).stem for path in arguments.systems]
    if len(set(names)) < len(names):
        names = [f"{number}: {path}" for number, path in enumerate(arguments.systems, 1)]
    comparisons = {
        name: Comparison(gold, read_analysis(path, options.reading_of(arguments)))
        for name, path in zip(names, arguments.systems, strict=True)
    }
    try:
        from ..reports.analysis import analyze
        from ..reports.report import write_report
    except ModuleNotFoundError as error:
        raise InputError(
            f"analyze needs {error.name}: install the package's [analysis] extra"
        ) from None
    numbers = analyze(gold, comparisons)
    text = json.dumps(numbers, indent=1) + "\n" if as_json else write_report(numbers, comparisons)
    with open_output(arguments.output) as file:
        file.write(text.encode())
