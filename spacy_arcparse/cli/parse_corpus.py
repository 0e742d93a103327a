"""Parse a folder of files to CoNLL-U on a Ray cluster. A rerun skips the files that are done."""

import argparse
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from typing import Any

from ..errors import InputError, PipelineError
from . import inputs, jobs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT_DIR")
    parser.add_argument("output", type=Path, metavar="OUTPUT_DIR")
    jobs.add_options(parser)
    parser.add_argument(
        "--address", metavar="RAY_ADDRESS", help="default: start Ray on this machine"
    )


def run(arguments: argparse.Namespace) -> None:
    targets = _targets(arguments.input, arguments.output)
    pending = [(source, target) for source, target in targets.items() if not target.is_file()]
    arguments.output.mkdir(parents=True, exist_ok=True)
    failed = 0
    for fault in _parse_files(pending, arguments) if pending else ():
        if fault:
            failed += 1
            print(fault, file=sys.stderr)
    done = len(targets) - len(pending)
    print(f"{len(pending) - failed} parsed, {done} done before, {failed} failed", file=sys.stderr)
    if failed:
        sys.exit(1)


def _targets(folder: Path, output: Path) -> dict[Path, Path]:
    """`a.txt` gives `a.conllu`, or `a.txt.conllu` if another file has that stem."""
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder")
    folder, output = folder.resolve(), output.resolve()
    if folder.is_relative_to(output):
        raise InputError(f"{output}: the output folder must not hold the input")
    names = [
        path.relative_to(folder)
        for path in sorted(folder.rglob("*"))
        if not path.is_dir() and not path.is_relative_to(output)
    ]
    names = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    claims = Counter(stem for name in names for stem in {name.with_suffix(""), name})
    stems = [name if claims[name.with_suffix("")] > 1 else name.with_suffix("") for name in names]
    return {
        folder / name: output / f"{stem}.conllu" for name, stem in zip(names, stems, strict=True)
    }


def _parse_files(pending: list[tuple[Path, Path]], arguments: argparse.Namespace) -> Iterator[str]:
    """Each file's fault, or ""."""
    from tqdm import tqdm

    from .cluster import map_on_cluster

    model = arguments.model
    settings = jobs.Settings(
        os.path.abspath(model) if model and os.path.exists(model) else model,
        1,
        arguments.skip_invalid,
        arguments.keep_heads,
        arguments.confidence,
    )
    with tempfile.TemporaryDirectory(dir=arguments.output.resolve(), prefix=".arcparse-") as drafts:
        rows = [
            {
                # In hex, since Ray's tables hold UTF-8 alone and a name may be anything.
                "source": os.fsencode(source).hex(),
                "target": os.fsencode(target).hex(),
                "draft": os.path.join(drafts, str(number)),
            }
            for number, (source, target) in enumerate(pending)
        ]
        results = map_on_cluster(
            _FileParser, (settings, arguments.input_format), rows, arguments.address
        )
        for result in tqdm(results, total=len(rows), unit=" files", disable=None, leave=False):
            if result["is_fatal"]:
                raise InputError(result["fault"])
            if result["notes"]:
                print(result["notes"], end="", file=sys.stderr)
            yield result["fault"]


class _FileParser:
    """What each worker runs. It loads the model once."""

    def __init__(self, settings: jobs.Settings, input_format: str | None) -> None:
        self._worker, self._input_format = jobs.Worker(settings), input_format
        self._skip_invalid = settings.skip_invalid

    def __call__(self, row: dict[str, str]) -> dict[str, Any]:
        source, target = (os.fsdecode(bytes.fromhex(row[key])) for key in ("source", "target"))
        draft, fault, is_fatal = Path(row["draft"]), "", False
        with redirect_stderr(StringIO()) as notes:
            try:
                # Ray runs a task again when its worker dies, for ever if the file is the cause.
                if draft.exists():
                    raise InputError(f"{source}: the worker that was parsing it died")
                with draft.open("wb") as file:
                    is_fatal = True  # a model that does not load fails every file
                    self._worker.nlp  # noqa: B018
                    is_fatal = False
                    file.writelines(self._parse(source))
                Path(target).parent.mkdir(parents=True, exist_ok=True)
                draft.replace(target)
            except (InputError, PipelineError) as error:
                fault = str(error)
            except Exception as error:  # whatever it is, the other files go on
                fault = f"{source}: {getattr(error, 'strerror', None) or repr(error)}"
        fault, told = (text.encode(errors="replace").decode() for text in (fault, notes.getvalue()))
        return {"fault": fault, "notes": told, "is_fatal": is_fatal}

    def _parse(self, source: str) -> Iterator[bytes]:
        if Path(source).exists() and not Path(source).is_file():
            raise InputError(f"{source}: this is not an ordinary file")
        on_invalid = inputs.Skipped(self._skip_invalid).handler
        work = jobs.read_jobs(
            source, inputs.format_of(source, self._input_format, "text"), on_invalid
        )
        return jobs.to_conllu(map(self._worker, work), on_invalid)
