"""Listing a folder, for every command that takes one."""

import heapq
import os
import warnings
from pathlib import Path

from ..errors import InputWarning
from .streams import PathLike


def list_files(folder: Path, but: PathLike | None = None) -> list[Path]:
    """The folder's files at any depth, sorted, without hidden ones and those under `but`.

    Links are followed. A file that several paths lead to is listed once, under its own name if it
    lies in this folder. A link to a folder above this one is left out, because it would bring in
    all this folder's neighbours.
    """
    top, left_out = folder.resolve(), None if but is None else Path(but).resolve()
    seen, files, waiting = {top}, [], _entries(folder)
    while waiting:
        _, entry = heapq.heappop(waiting)
        real = Path(os.path.realpath(entry))
        if left_out and real.is_relative_to(left_out):
            continue
        if real in seen or top.is_relative_to(real):
            pass_over(f"{entry}: this link leads to what is read already, or to a folder above")
            continue
        seen.add(real)
        if entry.is_dir():
            for inner in _entries(entry):
                heapq.heappush(waiting, inner)
        else:
            files.append(entry)
    return sorted(files)


def pass_over(message: str) -> None:
    """Tell the user which file of a folder is not read, and why."""
    warnings.warn(f"{message} (passed over)", InputWarning, stacklevel=1)


def _entries(folder: Path) -> list[tuple[bool, Path]]:
    """The folder's visible entries as (is_link, path), sorted so that links come last."""
    shown = (entry for entry in folder.iterdir() if not entry.name.startswith("."))
    return sorted((entry.is_symlink(), entry) for entry in shown)
