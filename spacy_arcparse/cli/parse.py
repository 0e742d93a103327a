"""Parse text or CoNLL-U, and write CoNLL-U."""

import argparse
from collections.abc import Generator, Iterable
from contextlib import closing
from functools import partial

from ..treebank.files import open_output
from . import inputs, jobs
from .processes import run_in_processes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="*", default=["-"], metavar="INPUT", help="default: standard input"
    )
    parser.add_argument("--output", default="-", metavar="PATH", help="default: standard output")
    jobs.add_options(parser)
    parser.add_argument(
        "--threads",
        type=inputs.positive,
        metavar="N",
        help="for each process; default: 1 with --processes, else PyTorch's choice",
    )
    parser.add_argument("--processes", type=inputs.positive, default=1, metavar="N")
    inputs.add_gpu_option(parser)


def run(arguments: argparse.Namespace) -> None:
    formats = {
        path: inputs.format_of(path, arguments.input_format, "text") for path in arguments.inputs
    }
    if not arguments.skip_invalid:
        for path, input_format in formats.items():
            inputs.check_first(path, partial(jobs.read_jobs, path, input_format, None))

    from tqdm import tqdm

    settings = jobs.Settings(
        arguments.model,
        arguments.threads or (1 if arguments.processes > 1 else None),
        arguments.skip_invalid,
        arguments.keep_heads,
        arguments.confidence,
        arguments.gpu_id,
        checks_language=True,
    )
    skipped = inputs.Skipped(arguments.skip_invalid)
    work = (
        job
        for path in arguments.inputs
        for job in jobs.read_jobs(path, formats[path], skipped.handler)
    )
    results = (
        run_in_processes(settings, work, arguments.processes)
        if arguments.processes > 1
        else _run_here(settings, work)
    )
    sentences = jobs.to_conllu(results, skipped.handler)
    with (
        closing(results),
        open_output(arguments.output) as file,
        tqdm(sentences, unit=" sentences", disable=None, leave=False, delay=1) as progress,
    ):
        file.writelines(progress)
    skipped.report()


def _run_here(
    settings: jobs.Settings, work: Iterable[jobs.Job]
) -> Generator[jobs.Result, None, None]:
    worker = jobs.Worker(settings)
    worker.nlp  # noqa: B018 (a bad model is told even for empty input)
    yield from map(worker, work)
