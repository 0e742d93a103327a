"""Parse text or a treebank, and write CoNLL-U, JSON Lines, CSV, Parquet or Docs."""

import argparse
from collections.abc import Generator, Iterable
from contextlib import closing
from functools import partial

from ..files import writing
from ..files.folders import files_in
from ..files.reading import Reading
from ..jobs.faults import Skipped, check_first
from ..jobs.processes import run_in_processes
from ..jobs.reading import Job, check_columns, read_jobs
from ..jobs.results import Result, to_blocks, write_blocks
from ..jobs.worker import Settings, Worker
from ..parses import SENTENCE_FORMATS
from . import options, outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser)
    options.add_confidence_option(parser)
    outputs.add_format_option(parser, SENTENCE_FORMATS)


def add_options(parser: argparse.ArgumentParser) -> None:
    """Those of any command that parses its inputs into one output."""
    parser.add_argument(
        "inputs",
        nargs="*",
        default=["-"],
        metavar="INPUT",
        help="files and folders; default: standard input",
    )
    parser.add_argument("--output", default="-", metavar="PATH", help="default: standard output")
    options.add_text_options(parser)
    parser.add_argument(
        "--threads",
        type=options.positive,
        metavar="N",
        help="for each process; default: 1 with --processes, else one for each core",
    )
    parser.add_argument("--processes", type=options.positive, default=1, metavar="N")
    options.add_gpu_option(parser)


def run(arguments: argparse.Namespace) -> None:
    output, formats = arguments.output, SENTENCE_FORMATS
    output_format = writing.format_of(output, arguments.output_format, formats)
    with closing(parsed(arguments, confidence=arguments.confidence)) as blocks:
        write_blocks(blocks, output, output_format)


def parsed(
    arguments: argparse.Namespace, *, confidence: bool = False, keeps_graphs: bool = False
) -> Generator[str, None, None]:
    """Each sentence of the inputs as CoNLL-U. The files are checked at once, before any work."""
    reading, output = options.reading_of(arguments), arguments.output
    paths = [file for path in arguments.inputs for file in files_in(path, output, reading)]
    check_columns(paths, reading)
    for path in () if arguments.skip_invalid else paths:
        check_first(path, partial(read_jobs, path, reading, None))
    settings = Settings(
        arguments.model,
        arguments.threads or (1 if arguments.processes > 1 else None),
        arguments.skip_invalid,
        arguments.keep_heads,
        confidence,
        arguments.gpu_id,
        checks_language=True,
        keeps_graphs=keeps_graphs,
    )
    return _parse(paths, reading, settings, arguments.processes)


def _parse(
    paths: list[str], reading: Reading, settings: Settings, processes: int
) -> Generator[str, None, None]:
    from tqdm import tqdm

    skipped = Skipped(settings.skip_invalid)
    work = (job for path in paths for job in read_jobs(path, reading, skipped.handler))
    results = (
        run_in_processes(settings, work, processes) if processes > 1 else _run_here(settings, work)
    )
    blocks = to_blocks(results, skipped.handler)
    with (
        closing(results),
        tqdm(blocks, unit=" sentences", disable=None, leave=False, delay=1) as bar,
    ):
        yield from bar
    skipped.report()


def _run_here(settings: Settings, work: Iterable[Job]) -> Generator[Result, None, None]:
    worker = Worker(settings)
    if settings.model:
        worker.pipeline()  # a bad one is told even for empty input
    yield from map(worker, work)
