"""Parsing any inputs into one stream of sentences, in the order of the input.

This process reads the jobs. It parses them itself, or hands them to several other processes if the
input is large enough to pay for starting them. The output is the same either way.
"""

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
from .results import Result, join_results
from .runner import run_tasks
from .worker import Settings, Worker

# An input with at least this many words is parsed in several processes. Each has to load the
# pipeline, which takes about as long as parsing half as many words.
_WORDS_THAT_PAY = 60_000


def parse_inputs(
    inputs: Sequence[str],
    output: str,
    reading: Reading,
    settings: Settings,
    processes: int | None,
    *,
    shows_progress: bool = True,
) -> Generator[str, None, None]:
    """Each sentence of these files and folders as CoNLL-U.

    The files are checked during this call, before any parsing. If `output` lies in one of the
    folders, it is not read.
    """
    paths = [file for path in inputs for file in files_in(path, output, reading)]
    check_columns(paths, reading)
    if not settings.skip_invalid:
        for path in paths:
            check_first(path, partial(read_jobs, path, reading, None))
    skipped = Skipped(settings.skip_invalid)
    jobs = (job for path in paths for job in read_jobs(path, reading, skipped.handler))
    return parse_jobs(
        jobs,
        settings,
        processes,
        skipped=skipped,
        has_many_languages=bool(reading.columns.language),
        shows_progress=shows_progress,
    )


def parse_jobs(
    jobs: Iterator[Job],
    settings: Settings,
    processes: int | None = None,
    *,
    skipped: Skipped | None = None,
    has_many_languages: bool = False,
    shows_progress: bool = True,
) -> Generator[str, None, None]:
    """Each sentence of the jobs as CoNLL-U, in their order.

    Without a number of `processes`, a large input gets as many as the machine has room for, unless
    the settings name threads or a GPU, or the input `has_many_languages`.
    """
    from tqdm import tqdm

    skipped = skipped or Skipped(False)
    if processes is None:
        processes, jobs = _choose_processes(jobs, settings, has_many_languages)
    results = _in_processes(jobs, settings, processes) if processes > 1 else _here(jobs, settings)
    parses = join_results(results, skipped.handler)
    disable = None if shows_progress else True  # with None, tqdm draws only on a terminal
    with (
        closing(results),
        tqdm(parses, unit=" sentences", disable=disable, leave=False, delay=1) as bar,
    ):
        yield from bar
    skipped.report()


def _choose_processes(
    jobs: Iterator[Job], settings: Settings, has_many_languages: bool
) -> tuple[int, Iterator[Job]]:
    """The number of processes to use, and all the jobs, with those that were read to decide."""
    # With --threads or --gpu-id, the user has said how to use the machine. With a language column,
    # each process would load a pipeline for each language, so its memory cannot be foreseen.
    if settings.threads or settings.gpu_id >= 0 or has_many_languages:
        return 1, jobs
    seen, words = [], 0
    while words < _WORDS_THAT_PAY and (job := next(jobs, None)):
        seen.append(job)
        words += sum(map(count_words, job.items))
    count = count_affordable(megabytes_needed(settings.model)) if words >= _WORDS_THAT_PAY else 1
    return count, chain(seen, jobs)


def _here(jobs: Iterable[Job], settings: Settings) -> Generator[Result, None, None]:
    worker = Worker(settings)
    if settings.model:
        worker.pipeline()  # so that a bad --model is told even if the input is empty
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
    """A fault is returned, since raising it would end the process and lose the message."""
    try:
        return worker(job)
    except (InputError, PipelineError) as error:
        return error
