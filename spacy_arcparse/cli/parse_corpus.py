"""Parse each file of a folder to a file of its own. A rerun skips those that are up to date."""

import argparse
import os
import secrets
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError, PipelineError
from ..files.folders import files_in
from ..files.reading import Reading
from ..files.streams import drafts_in, without_compression
from ..jobs.cluster import has_ray, map_on_cluster
from ..jobs.faults import Skipped, warnings_told_plainly
from ..jobs.reading import check_columns, read_jobs
from ..jobs.record import CorpusRecord, alone_in
from ..jobs.results import to_blocks, write_blocks
from ..jobs.worker import Settings, Worker
from ..parses import SENTENCE_FORMATS
from . import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT_DIR")
    parser.add_argument("output", type=Path, metavar="OUTPUT_DIR")
    options.add_text_options(parser)
    options.add_confidence_option(parser)
    parser.add_argument("--output-format", choices=SENTENCE_FORMATS, default="conllu")
    parser.add_argument(
        "--address",
        metavar="RAY_ADDRESS",
        help="default: start Ray on this machine, or without Ray work in this process",
    )


class _Task(NamedTuple):
    source: Path
    name: str  # of its document
    target: Path


class _Outcome(NamedTuple):
    fault: str
    notes: str = ""  # what the worker has written to standard error
    is_fatal: bool = False  # for all files


def run(arguments: argparse.Namespace) -> None:
    output = arguments.output.resolve()
    reading = options.reading_of(arguments)
    tasks = _tasks(arguments.input, output, arguments.output_format, reading)
    check_columns([str(task.source) for task in tasks], reading)
    output.mkdir(parents=True, exist_ok=True)
    recipe = reading, _settings(arguments, model=None)
    with alone_in(output):
        record = CorpusRecord(output, arguments.model, recipe)
        stamps = {task: record.stamp_of(task.source) for task in tasks}
        pending = [task for task in tasks if not record.has(task.target, stamps[task])]
        failed = 0
        for task, fault in _parse_files(pending, arguments) if pending else ():
            if fault:
                failed += 1
                print(fault, file=sys.stderr)
            else:
                record.add(task.target, stamps[task])
    done = len(tasks) - len(pending)
    print(f"{len(pending) - failed} parsed, {done} done before, {failed} failed", file=sys.stderr)
    if failed:
        sys.exit(1)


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


def _settings(arguments: argparse.Namespace, model: str | None) -> Settings:
    return Settings(model, 1, arguments.skip_invalid, arguments.keep_heads, arguments.confidence)


def _parse_files(tasks: list[_Task], arguments: argparse.Namespace) -> Iterator[tuple[_Task, str]]:
    """Each task with its fault, or ""."""
    from tqdm import tqdm

    model = arguments.model
    model = os.path.abspath(model) if model and os.path.exists(model) else model
    given = _settings(arguments, model), options.reading_of(arguments), arguments.output_format
    with drafts_in(arguments.output.resolve()) as drafts:
        parse = _FileParser(*given, drafts)
        outcomes: Iterator[tuple[_Task, _Outcome | None]]
        if arguments.address or has_ray():
            outcomes = map_on_cluster(parse, tasks, arguments.address)
        else:
            outcomes = ((task, parse(task)) for task in tasks)
        for task, outcome in tqdm(
            outcomes, total=len(tasks), unit=" files", disable=None, leave=False
        ):
            outcome = outcome or _Outcome(f"{task.source}: the worker that was parsing it died")
            if outcome.is_fatal:
                raise InputError(outcome.fault)
            print(outcome.notes, end="", file=sys.stderr)
            yield task, outcome.fault


class _FileParser:
    """What each worker runs. It loads the model once."""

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
                blocks = self._parse(str(task.source), task.name)
                write_blocks(blocks, draft, self._output_format)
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
        return to_blocks(map(self._worker, work), on_invalid)
