"""The record of what `parse-corpus` has finished in an output folder, so that a rerun resumes.

Each output is listed with a stamp: a hash of its input, the pipeline, the options and our version.
"""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import InputError
from ..pretrained.catalogue import DEFAULT, folder_of, listed_name, overlay_of
from .pipelines import is_in_catalogue, is_installed


class CorpusRecord:
    """A line for each finished output. A run that is killed loses at most the last one."""

    def __init__(self, output: Path, model: str | None, options: object) -> None:
        self._output, self._path = output, output / ".arcparse.done"
        self._recipe = f"{version('spacy_arcparse')} {_model_digest(model)} {options}"
        self._stamps: dict[str, str] = {}
        if self._path.is_file():
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # a killed run may have left half a line
                    self._stamps.update([json.loads(line)])

    def stamp_of(self, source: Path) -> str | None:
        """A hash that changes whenever the output would, or None if the file cannot be read."""
        try:
            return _digest([source], self._recipe) if source.is_file() else None
        except OSError:
            return None

    def has(self, target: Path, stamp: str | None) -> bool:
        return (
            target.is_file() and stamp is not None and self._stamps.get(self._name(target)) == stamp
        )

    def add(self, target: Path, stamp: str | None) -> None:
        with self._path.open("a", encoding="ascii") as file:
            file.write("\n" + json.dumps([self._name(target), stamp]))

    def _name(self, target: Path) -> str:
        return target.relative_to(self._output).as_posix()


@contextmanager
def alone_in(output: Path) -> Iterator[None]:
    """Lock the folder against other runs, and clear the drafts that a killed run has left in it."""
    try:
        lock = FileLock(output / ".arcparse.lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"{output}: another run is writing to this folder") from None
    with lock:
        for drafts in output.glob(".arcparse-*"):
            shutil.rmtree(drafts, ignore_errors=True)
        yield


def _model_digest(model: str | None) -> str:
    if model is None or is_in_catalogue(model):
        name = listed_name(model or DEFAULT)
        return _digest([*_files(folder_of(name)), *filter(None, [overlay_of(name)])], name)
    if Path(model).is_dir():
        return _digest(_files(Path(model)), "")
    return f"{model} {version(model) if is_installed(model) else ''}"


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _digest(files: list[Path], start: str) -> str:
    digest = hashlib.sha256(start.encode(errors="replace"))
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
