"""Pass gold graphs through the splitter's encoding, to see how much of them it keeps."""

import argparse
from collections.abc import Iterator

from ..eud.empty_nodes import collapse
from ..eud.oracle import round_trip
from ..files import writing
from ..jobs.faults import Skipped, check_first
from ..parses import SENTENCE_FORMATS, read_treebank, write_treebank
from ..treebank.graphs import with_graph
from ..treebank.reader import OnInvalid, map_valid
from ..treebank.sentence import Sentence
from . import options, outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input", nargs="?", default="-", metavar="INPUT", help="default: standard input"
    )
    outputs.add_output_option(parser)
    parser.add_argument("--split", choices=("full", "paper"), default="full")
    parser.add_argument("--no-brackets", action="store_true", help="only split and collate")
    options.add_input_format_option(parser)
    outputs.add_output_format_option(parser, SENTENCE_FORMATS)
    options.add_skip_option(parser)


def run(arguments: argparse.Namespace) -> None:
    output, formats = arguments.output, SENTENCE_FORMATS
    output_format = writing.format_of(output, arguments.output_format, formats)
    skipped = Skipped(arguments.skip_invalid)
    if not arguments.skip_invalid:
        check_first(arguments.input, lambda: _read(arguments, None))
    sentences = _read(arguments, skipped.handler)
    write_treebank((_round_trip(one, arguments) for one in sentences), output, output_format)
    skipped.report()


def _read(arguments: argparse.Namespace, on_invalid: OnInvalid | None) -> Iterator[Sentence]:
    sentences = read_treebank(arguments.input, options.reading_of(arguments), on_invalid)
    return map_valid(_checked, sentences, on_invalid)


def _checked(sentence: Sentence) -> Sentence:
    if sentence.has_graph:
        sentence.sound_graph()
        sentence.tree()
    return sentence


def _round_trip(sentence: Sentence, arguments: argparse.Namespace) -> Sentence:
    if not sentence.has_graph:
        return sentence
    arcs, tree = collapse(sentence.graph()), sentence.tree()
    return with_graph(
        sentence, *round_trip(arcs, tree, arguments.split, use_brackets=not arguments.no_brackets)
    )
