"""Listing the files of a folder."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from .kinds import why_no_text
from .parquet import why_no_parses
from .reading import Reading
from .streams import STANDARD_STREAM


def files_in(path: str, output: str | Path, reading: Reading) -> list[str]:
    """The path itself, or the files in that folder and below it, but for hidden ones and ours.

    A file there that is no text is named and passed over.
    """
    if path == STANDARD_STREAM or not Path(path).is_dir():
        return [path]
    files = []
    for file in map(str, sorted(_walk(Path(path), Path(output).resolve()))):
        by_name = None if reading.format else reading.format_of(file, "text")
        refusal = why_no_text(file, reading.encoding) if by_name == "text" else None
        refusal = why_no_parses(file) if by_name == "parquet" else refusal
        if refusal:
            print(f"{refusal} (passed over)", file=sys.stderr)
        else:
            files.append(file)
    return files


def _walk(folder: Path, output: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Links to folders are followed, but for those that lead back up."""
    if (real := folder.resolve()) in above:
        return
    for entry in folder.iterdir():
        if entry.name.startswith(".") or Path(os.path.realpath(entry)).is_relative_to(output):
            continue
        yield from _walk(entry, output, (*above, real)) if entry.is_dir() else [entry]
