"""Parsing each file of a folder into a file of its own, for `arcparse parse-corpus`.

A worker reads, parses and writes a whole file. A bad file does not stop the others, and a rerun
skips the files that `CorpusRecord` knows to be finished.
"""

import os
import secrets
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stderr
from dataclasses import replace
from io import StringIO
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError, PipelineError
from ..files.folders import files_in
from ..files.reading import Reading
from ..files.streams import drafts_in, without_compression
from .cluster import has_ray, ray_workers
from .faults import Skipped, warnings_told_plainly
from .pipelines import megabytes_needed
from .processes import Processes, count_affordable
from .reading import check_columns, read_jobs
from .record import CorpusRecord, alone_in
from .results import join_results, write_parses
from .runner import run_tasks
from .worker import Settings, Worker


class _Task(NamedTuple):
    source: Path
    name: str  # the ID of its document
    target: Path


class _Outcome(NamedTuple):
    fault: str  # "" if the file was parsed
    notes: str = ""  # what the worker has written to standard error
    is_fatal: bool = False  # whether the fault would fail every other file too


class Tally(NamedTuple):
    """The numbers of files."""

    parsed: int
    done_before: int
    failed: int


def parse_folder(
    folder: Path,
    output: Path,
    output_format: str,
    reading: Reading,
    settings: Settings,
    address: str | None = None,
) -> Tally:
    """Parse the files whose output is missing or out of date. `address` names a Ray cluster."""
    output = output.resolve()
    tasks = _tasks(folder, output, output_format, reading)
    check_columns([str(task.source) for task in tasks], reading)
    output.mkdir(parents=True, exist_ok=True)
    with alone_in(output), drafts_in(output) as drafts:
        record = CorpusRecord(output, settings.model, (reading, replace(settings, model=None)))
        stamps = {task: record.stamp_of(task.source) for task in tasks}
        pending = [task for task in tasks if not record.has(task.target, stamps[task])]
        if settings.model and os.path.exists(settings.model):  # a worker may start elsewhere
            settings = replace(settings, model=os.path.abspath(settings.model))
        parse, failed = _FileParser(settings, reading, output_format, drafts), 0
        outcomes = _outcomes(parse, pending, settings.model, address)
        for task, fault in _faults(outcomes, len(pending)):
            if fault:
                failed += 1
                print(fault, file=sys.stderr)
            else:
                record.add(task.target, stamps[task])
    return Tally(len(pending) - failed, len(tasks) - len(pending), failed)


def _tasks(folder: Path, output: Path, extension: str, reading: Reading) -> list[_Task]:
    """`a.txt` gives `a.conllu`, or `a.txt.conllu` if another file has that stem."""
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder")
    if (folder := folder.resolve()).is_relative_to(output):
        raise InputError(f"{output}: the output folder must not hold the input")
    names = [Path(path).relative_to(folder) for path in files_in(str(folder), output, reading)]
    stems = {name: without_compression(name).with_suffix("") for name in names}
    claims = Counter(claim for name, stem in stems.items() for claim in {stem, name})
    stems = {name: name if claims[stem] > 1 else stem for name, stem in stems.items()}
    return [
        _Task(folder / name, name.as_posix(), output / f"{stem}.{extension}")
        for name, stem in stems.items()
    ]


def _outcomes(
    parse: "_FileParser", tasks: list[_Task], model: str | None, address: str | None
) -> Iterator[tuple[_Task, _Outcome | None]]:
    """Each task with its outcome, or with None if its worker died.

    The tasks run on Ray if it is installed, and else in as many processes as the machine affords.
    If that is one, or there is only one task, this process does the work itself.
    """
    count = len(tasks) if address else min(count_affordable(megabytes_needed(model)), len(tasks))
    if tasks and (address or has_ray()):
        with ray_workers(parse, address, count) as workers:
            yield from run_tasks(workers, tasks, in_order=False)
    elif count > 1:
        with Processes(parse, count) as processes:
            yield from run_tasks(processes, tasks, in_order=False)
    else:
        yield from ((task, parse(task)) for task in tasks)


def _faults(
    outcomes: Iterator[tuple[_Task, _Outcome | None]], total: int
) -> Iterator[tuple[_Task, str]]:
    """Each task with its fault, or with "". The workers' warnings are passed on."""
    from tqdm import tqdm

    for task, outcome in tqdm(outcomes, total=total, unit=" files", disable=None, leave=False):
        outcome = outcome or _Outcome(f"{task.source}: the worker that was parsing it died")
        if outcome.is_fatal:
            raise InputError(outcome.fault)
        print(outcome.notes, end="", file=sys.stderr)
        yield task, outcome.fault


class _FileParser:
    """The function that each worker runs on its tasks. It loads the pipeline once."""

    def __init__(
        self, settings: Settings, reading: Reading, output_format: str, drafts: Path
    ) -> None:
        self._worker, self._reading, self._drafts = Worker(settings), reading, drafts
        self._skip_invalid, self._output_format = settings.skip_invalid, output_format

    def __call__(self, task: _Task) -> _Outcome:
        draft, fault = self._drafts / secrets.token_hex(8), ""
        is_fatal = True  # a model that does not load fails every file
        with redirect_stderr(StringIO()) as notes, warnings_told_plainly():
            try:
                self._worker.pipeline()
                is_fatal = False
                parses = self._parse(str(task.source), task.name)
                write_parses(parses, draft, self._output_format)
                task.target.parent.mkdir(parents=True, exist_ok=True)
                draft.replace(task.target)
            except (InputError, PipelineError) as error:
                fault = str(error)
            except Exception as error:  # whatever it is, the other files go on
                fault = f"{task.source}: {getattr(error, 'strerror', None) or repr(error)}"
        return _Outcome(fault, notes.getvalue(), is_fatal)

    def _parse(self, source: str, name: str) -> Iterator[str]:
        if Path(source).exists() and not Path(source).is_file():
            raise InputError(f"{source}: this is not an ordinary file")
        on_invalid = Skipped(self._skip_invalid).handler
        work = read_jobs(source, self._reading, on_invalid, name)
        return join_results(map(self._worker, work), on_invalid)
