"""Parse text or a treebank, and write CoNLL-U, JSON Lines, CSV, Parquet or Docs."""

import argparse
from collections.abc import Generator, Iterable
from contextlib import closing
from functools import partial

from ..files import writing
from . import inputs, jobs, outputs
from .processes import run_in_processes
from .worker import Settings, Worker


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser)
    jobs.add_confidence_option(parser)
    outputs.add_format_option(parser, outputs.SENTENCE_FORMATS)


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
    jobs.add_options(parser)
    parser.add_argument(
        "--threads",
        type=inputs.positive,
        metavar="N",
        help="for each process; default: 1 with --processes, else one for each core",
    )
    parser.add_argument("--processes", type=inputs.positive, default=1, metavar="N")
    inputs.add_gpu_option(parser)


def run(arguments: argparse.Namespace) -> None:
    output, formats = arguments.output, outputs.SENTENCE_FORMATS
    output_format = writing.format_of(output, arguments.output_format, formats)
    with closing(parsed(arguments, confidence=arguments.confidence)) as blocks:
        jobs.write_blocks(blocks, output, output_format)


def parsed(
    arguments: argparse.Namespace, *, confidence: bool = False, keeps_graphs: bool = False
) -> Generator[str, None, None]:
    """Each sentence of the inputs as CoNLL-U. The files are checked at once, before any work."""
    reading, output = inputs.Reading.of(arguments), arguments.output
    paths = [file for path in arguments.inputs for file in inputs.files_in(path, output, reading)]
    jobs.check_columns(paths, reading)
    for path in () if arguments.skip_invalid else paths:
        inputs.check_first(path, partial(jobs.read_jobs, path, reading, None))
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
    paths: list[str], reading: inputs.Reading, settings: Settings, processes: int
) -> Generator[str, None, None]:
    from tqdm import tqdm

    skipped = inputs.Skipped(settings.skip_invalid)
    work = (job for path in paths for job in jobs.read_jobs(path, reading, skipped.handler))
    results = (
        run_in_processes(settings, work, processes) if processes > 1 else _run_here(settings, work)
    )
    blocks = jobs.to_blocks(results, skipped.handler)
    with (
        closing(results),
        tqdm(blocks, unit=" sentences", disable=None, leave=False, delay=1) as bar,
    ):
        yield from bar
    skipped.report()


def _run_here(settings: Settings, work: Iterable[jobs.Job]) -> Generator[jobs.Result, None, None]:
    worker = Worker(settings)
    if settings.model:
        worker.pipeline()  # a bad one is told even for empty input
    yield from map(worker, work)
