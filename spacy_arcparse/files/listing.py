"""Listing a folder, for every command that takes one."""

import heapq
import os
import warnings
from pathlib import Path

from ..errors import InputWarning
from .streams import PathLike


def list_files(folder: Path, but: PathLike | None = None) -> list[Path]:
    """Those at any depth, in order, without hidden ones and without what lies in `but`.

    Links are followed. What several paths lead to comes once, under its own name if it has one
    here. A link to a folder above this one is left out, as it would bring in all its neighbours.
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
    """Each after whether it is a link, and sorted, so that links come last."""
    shown = (entry for entry in folder.iterdir() if not entry.name.startswith("."))
    return sorted((entry.is_symlink(), entry) for entry in shown)
