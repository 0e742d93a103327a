"""Reading lines and writing files safely."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..errors import InputError

MAX_LINE_BYTES = 10_000_000
STANDARD_STREAM = "-"
PathLike = str | os.PathLike[str]


def source_name(path: PathLike) -> str:
    return "<stdin>" if path == STANDARD_STREAM else str(path)


def read_lines(path: PathLike) -> Iterator[tuple[int, str]]:
    """The numbered lines of a UTF-8 file, with their line endings."""
    piped = path == STANDARD_STREAM
    with open(
        sys.stdin.fileno() if piped else path,
        encoding="utf-8-sig",
        errors="surrogateescape",  # so that the line of a bad byte is known
        newline="",
        closefd=not piped,
    ) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES + 1), ""), 1):
            try:
                size = len(line.encode())
            except UnicodeEncodeError:
                cause = "the file is not UTF-8; save it as UTF-8"
                raise InputError.at(source_name(path), number, cause) from None
            if size > MAX_LINE_BYTES:
                cause = f"the line is longer than the limit of {MAX_LINE_BYTES:,} bytes"
                raise InputError.at(source_name(path), number, cause)
            yield number, line


@contextmanager
def open_output(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes its place only once it is complete. Pipes and devices are streamed to."""
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if Path(path).exists() and not Path(path).is_file():
        with open(path, "wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise InputError(f"{path}: there is no folder {Path(path).parent}")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".arcparse-") as folder:
        draft = Path(folder, target.name)
        with draft.open("wb") as file:
            yield file
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
