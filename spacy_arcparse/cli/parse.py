"""Parse text or a treebank, and write CoNLL-U, JSON Lines, CSV, Parquet or Docs."""

import argparse
from collections.abc import Generator
from contextlib import closing

from ..files import writing
from ..files.streams import STANDARD_STREAM
from ..jobs.parsing import parse_inputs, parse_jobs
from ..jobs.pipelines import language_of
from ..jobs.reading import text_jobs
from ..jobs.results import to_sentence, write_parses
from ..jobs.worker import Settings
from ..parses import SENTENCE_FORMATS
from ..reports.terminal import print_sentence
from . import options, outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser)
    options.add_confidence_option(parser)
    outputs.add_output_format_option(parser, SENTENCE_FORMATS)


def add_options(parser: argparse.ArgumentParser) -> None:
    """The options of any command that parses its inputs into one output."""
    parser.add_argument(
        "inputs", nargs="*", metavar="INPUT", help="files and folders; default: standard input"
    )
    options.add_given_text_option(parser)
    outputs.add_output_option(parser)
    options.add_text_options(parser)
    parser.add_argument(
        "--threads",
        type=options.positive,
        metavar="N",
        help="threads in each process; default: 1 with several processes, else one for each core",
    )
    parser.add_argument(
        "--processes",
        type=options.positive,
        metavar="N",
        help="default: for a large input, one for each core if memory allows",
    )
    options.add_gpu_option(parser)


def run(arguments: argparse.Namespace) -> None:
    output, formats = arguments.output, SENTENCE_FORMATS
    output_format = writing.format_of(output, arguments.output_format, formats)
    with closing(parsed(arguments, confidence=arguments.confidence)) as parses:
        if outputs.is_terminal(output) and not (arguments.output_format or arguments.confidence):
            for sentence in map(to_sentence, parses):
                if sentence.rows:
                    print_sentence(sentence)
        else:
            write_parses(parses, output, output_format)


def parsed(
    arguments: argparse.Namespace, *, confidence: bool = False, keeps_graphs: bool = False
) -> Generator[str, None, None]:
    """Each sentence of the inputs as CoNLL-U. The files are checked before any parsing."""
    settings = Settings(
        arguments.model,
        arguments.threads,
        arguments.skip_invalid,
        arguments.keep_heads,
        confidence,
        arguments.gpu_id,
        checks_language=True,
        keeps_graphs=keeps_graphs,
    )
    reading = options.reading_of(arguments)
    options.check_inputs(arguments.inputs, arguments.text)
    shows_progress = not outputs.is_terminal(arguments.output)  # a bar would run into the output
    if arguments.text is not None:
        jobs = text_jobs(arguments.text, reading)
        return parse_jobs(jobs, settings, arguments.processes, shows_progress=shows_progress)
    if not arguments.inputs:
        language_of(arguments.model)  # a wrong name is told at once, and not after the input
    return parse_inputs(
        arguments.inputs or [STANDARD_STREAM],
        arguments.output,
        reading,
        settings,
        arguments.processes,
        shows_progress=shows_progress,
    )
