"""Parsing any inputs into one stream of sentences, on as many processes as pay."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain

from ..errors import InputError, PipelineError
from ..files.folders import files_in
from ..files.reading import Reading
from ..files.streams import source_name
from .faults import Skipped, check_first
from .pipelines import megabytes_needed
from .processes import Processes, count_affordable
from .reading import Job, check_columns, count_words, read_jobs
from .results import Result, to_blocks
from .runner import run_tasks
from .worker import Settings, Worker

# A process takes as long to load its pipeline as to parse about half of this.
_WORDS_THAT_PAY = 60_000


def parse_inputs(
    inputs: Sequence[str], output: str, reading: Reading, settings: Settings, processes: int | None
) -> Generator[str, None, None]:
    """Each sentence of these files and folders as CoNLL-U.

    The files are checked at once, before any work. `output` is no input, should it lie among them.
    """
    paths = [file for path in inputs for file in files_in(path, output, reading)]
    check_columns(paths, reading)
    if not settings.skip_invalid:
        for path in paths:
            check_first(path, partial(read_jobs, path, reading, None))
    skipped = Skipped(settings.skip_invalid)
    jobs = (job for path in paths for job in read_jobs(path, reading, skipped.handler))
    return parse_jobs(jobs, settings, processes, skipped, bool(reading.columns.language))


def parse_jobs(
    jobs: Iterator[Job],
    settings: Settings,
    processes: int | None = None,
    skipped: Skipped | None = None,
    has_many_languages: bool = False,
) -> Generator[str, None, None]:
    """Without a number of `processes`, a large input gets those that the machine has room for."""
    from tqdm import tqdm

    skipped = skipped or Skipped(False)
    if processes is None:
        is_large, jobs = _has_words(jobs, _WORDS_THAT_PAY)
        # --threads and --gpu-id say how to use the machine. Each language loads a pipeline more.
        is_free = not (settings.threads or settings.gpu_id >= 0 or has_many_languages)
        processes = (
            count_affordable(megabytes_needed(settings.model)) if is_large and is_free else 1
        )
    results = _in_processes(jobs, settings, processes) if processes > 1 else _here(jobs, settings)
    blocks = to_blocks(results, skipped.handler)
    with (
        closing(results),
        tqdm(blocks, unit=" sentences", disable=None, leave=False, delay=1) as bar,
    ):
        yield from bar
    skipped.report()


def _has_words(jobs: Iterator[Job], words: int) -> tuple[bool, Iterator[Job]]:
    """Whether the jobs have so many words, and all the jobs again."""
    seen = []
    while words > 0 and (job := next(jobs, None)):
        seen.append(job)
        words -= sum(map(count_words, job.items))
    return words <= 0, chain(seen, jobs)


def _here(jobs: Iterable[Job], settings: Settings) -> Generator[Result, None, None]:
    worker = Worker(settings)
    if settings.model:
        worker.pipeline()  # a bad one is told even for empty input
    yield from map(worker, jobs)


def _in_processes(
    jobs: Iterable[Job], settings: Settings, count: int
) -> Generator[Result, None, None]:
    worker = Worker(replace(settings, threads=settings.threads or 1))
    with Processes(partial(_result_or_fault, worker), count) as processes:
        for job, result in run_tasks(processes, jobs, in_order=True):
            if result is None:
                cause = "the worker that was parsing from here on died"
                raise InputError.at(source_name(job.path), job.items[0].line, cause)
            if isinstance(result, Exception):
                raise result
            yield result


def _result_or_fault(worker: Worker, job: Job) -> Result | Exception:
    try:
        return worker(job)
    except (InputError, PipelineError) as error:
        return error
