"""Parse each file of a folder to a file of its own. A rerun skips those that are up to date."""

import argparse
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError, PipelineError
from ..treebank.files import without_compression
from . import inputs, jobs, writing
from .cluster import has_ray, map_on_cluster
from .corpus_record import CorpusRecord, alone_in


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT_DIR")
    parser.add_argument("output", type=Path, metavar="OUTPUT_DIR")
    jobs.add_options(parser)
    jobs.add_confidence_option(parser)
    parser.add_argument("--output-format", choices=writing.SENTENCE_FORMATS, default="conllu")
    parser.add_argument(
        "--address",
        metavar="RAY_ADDRESS",
        help="default: start Ray on this machine, or without Ray work in this process",
    )


class _Task(NamedTuple):
    source: Path
    name: str  # of its document
    target: Path


def run(arguments: argparse.Namespace) -> None:
    output = arguments.output.resolve()
    tasks = _tasks(arguments.input, output, arguments.output_format)
    output.mkdir(parents=True, exist_ok=True)
    options = inputs.Reading.of(arguments), _settings(arguments, model=None)
    with alone_in(output):
        record = CorpusRecord(output, arguments.model, options)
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


def _tasks(folder: Path, output: Path, extension: str) -> list[_Task]:
    """`a.txt` gives `a.conllu`, or `a.txt.conllu` if another file has that stem."""
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder")
    if (folder := folder.resolve()).is_relative_to(output):
        raise InputError(f"{output}: the output folder must not hold the input")
    names = [Path(path).relative_to(folder) for path in inputs.files_in(str(folder), output)]
    stems = {name: without_compression(name).with_suffix("") for name in names}
    claims = Counter(claim for name, stem in stems.items() for claim in {stem, name})
    stems = {name: name if claims[stem] > 1 else stem for name, stem in stems.items()}
    return [
        _Task(folder / name, name.as_posix(), output / f"{stem}.{extension}")
        for name, stem in stems.items()
    ]


def _settings(arguments: argparse.Namespace, model: str | None) -> jobs.Settings:
    return jobs.Settings(
        model, 1, arguments.skip_invalid, arguments.keep_heads, arguments.confidence
    )


def _parse_files(tasks: list[_Task], arguments: argparse.Namespace) -> Iterator[tuple[_Task, str]]:
    """Each task with its fault, or ""."""
    from tqdm import tqdm

    model = arguments.model
    model = os.path.abspath(model) if model and os.path.exists(model) else model
    given = _settings(arguments, model), inputs.Reading.of(arguments), arguments.output_format
    with tempfile.TemporaryDirectory(dir=arguments.output.resolve(), prefix=".arcparse-") as drafts:
        # In hex, since Ray's tables hold UTF-8 alone and a name may be anything.
        rows = [
            {field: os.fsencode(value).hex() for field, value in task._asdict().items()}
            | {"draft": os.path.join(drafts, str(number))}
            for number, task in enumerate(tasks)
        ]
        results: Iterator[dict[str, Any]]
        if arguments.address or has_ray():
            results = map_on_cluster(_FileParser, given, rows, arguments.address)
        else:
            results = map(_FileParser(*given), rows)
        for result in tqdm(results, total=len(rows), unit=" files", disable=None, leave=False):
            if result["is_fatal"]:
                raise InputError(result["fault"])
            if result["notes"]:
                print(result["notes"], end="", file=sys.stderr)
            yield tasks[result["number"]], result["fault"]


class _FileParser:
    """What each worker runs. It loads the model once."""

    def __init__(
        self, settings: jobs.Settings, reading: inputs.Reading, output_format: str
    ) -> None:
        self._worker, self._reading = jobs.Worker(settings), reading
        self._skip_invalid, self._output_format = settings.skip_invalid, output_format

    def __call__(self, row: dict[str, str]) -> dict[str, Any]:
        source, name, target = (os.fsdecode(bytes.fromhex(row[key])) for key in _Task._fields)
        draft, fault, is_fatal = Path(row["draft"]), "", False
        with redirect_stderr(StringIO()) as notes, inputs.warnings_told_plainly():
            try:
                # Ray runs a task again when its worker dies, for ever if the file is the cause.
                if draft.exists():
                    raise InputError(f"{source}: the worker that was parsing it died")
                draft.touch()
                is_fatal = True  # a model that does not load fails every file
                self._worker.nlp  # noqa: B018
                is_fatal = False
                jobs.write_blocks(self._parse(source, name), draft, self._output_format)
                Path(target).parent.mkdir(parents=True, exist_ok=True)
                draft.replace(target)
            except (InputError, PipelineError) as error:
                fault = str(error)
            except Exception as error:  # whatever it is, the other files go on
                fault = f"{source}: {getattr(error, 'strerror', None) or repr(error)}"
        fault, told = (text.encode(errors="replace").decode() for text in (fault, notes.getvalue()))
        return {"number": int(draft.name), "fault": fault, "notes": told, "is_fatal": is_fatal}

    def _parse(self, source: str, name: str) -> Iterator[str]:
        if Path(source).exists() and not Path(source).is_file():
            raise InputError(f"{source}: this is not an ordinary file")
        on_invalid = inputs.Skipped(self._skip_invalid).handler
        work = jobs.read_jobs(source, self._reading, on_invalid, name)
        return jobs.to_blocks(map(self._worker, work), on_invalid)
