"""Reading lines and writing files safely."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import shutil
import sys
import tempfile
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast

import chardet

from ..errors import InputError, InputWarning

MAX_LINE_BYTES = 10_000_000
STANDARD_STREAM = "-"
PathLike = str | os.PathLike[str]
Lines = Iterable[tuple[int, str]]  # each after its number
_COMPRESSIONS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_GUESSED = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_CONLLU_STARTS = (b"# ", b"1\t")
_SAMPLE_BYTES = 2**20
_ADVICE = "name the file's encoding with --encoding, or save it as UTF-8"
_MARK_BAD_BYTES = "spacy_arcparse.mark"
codecs.register_error(
    _MARK_BAD_BYTES, lambda error: ("\udc80", cast(UnicodeDecodeError, error).end)
)


def source_name(path: PathLike) -> str:
    return "<stdin>" if path == STANDARD_STREAM else str(path)


def extension_of(path: PathLike) -> str:
    """In lower case, without its dot, and before that of any compression."""
    return without_compression(Path(path)).suffix.lower().removeprefix(".")


def without_compression(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSIONS else path


@contextmanager
def open_input(path: PathLike) -> Iterator[io.BufferedReader]:
    """A file's bytes, unpacked if its name says that it is compressed."""
    piped, unpack = path == STANDARD_STREAM, _COMPRESSIONS.get(Path(path).suffix.lower())
    with open(
        sys.stdin.fileno() if piped else path, "rb", _SAMPLE_BYTES, closefd=not piped
    ) as file:
        if not unpack:
            yield cast(io.BufferedReader, file)
            return
        try:
            yield io.BufferedReader(unpack(file, "rb"), _SAMPLE_BYTES)
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise InputError(f"{path}: it cannot be unpacked: {error}") from None


def read_lines(path: PathLike, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """The numbered lines of a text file, with their line endings."""
    source = source_name(path)
    with open_input(path) as file:
        encoding = encoding or _encoding_of(file.peek(_SAMPLE_BYTES), source)
        # A bad byte becomes half a surrogate pair, so that its line is known.
        text = io.TextIOWrapper(file, encoding, errors=_MARK_BAD_BYTES, newline="")
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_BYTES + 1), ""), 1):
            try:
                size = len(line.encode())
            except UnicodeEncodeError:
                cause = f"the line is not {encoding.upper()}; {_ADVICE}"
                raise InputError.at(source, number, cause) from None
            if size > MAX_LINE_BYTES:
                cause = f"the line is longer than the limit of {MAX_LINE_BYTES:,} bytes"
                raise InputError.at(source, number, cause)
            if line := line.removeprefix("\ufeff") if number == 1 else line:
                yield number, line


def _encoding_of(sample: bytes, source: str) -> str:
    if len(sample) == _SAMPLE_BYTES:
        sample = sample.rstrip(bytes(range(128, 256)))  # it may end inside a character
    found = chardet.detect(sample, include_encodings=_GUESSED, max_bytes=_SAMPLE_BYTES)["encoding"]
    encoding = codecs.lookup(found).name if found else None
    # Control characters among its words can make CoNLL-U look like binary data, or like UTF-16.
    if encoding != "cp1252" and sample.startswith(_CONLLU_STARTS):
        return "utf-8"
    if encoding is None:
        raise InputError.at(source, 1, f"this does not look like text; if it is, {_ADVICE}")
    if encoding == "cp1252":
        message = f"{source}:1: warning: read as Windows-1252; if that is wrong, give --encoding"
        warnings.warn(message, InputWarning, stacklevel=1)
    return "utf-8" if encoding == "ascii" else encoding


@contextmanager
def open_output(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes its place only once it is complete. Pipes and devices are streamed to.

    It is compressed if its name says so.
    """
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
        with _COMPRESSIONS.get(Path(path).suffix.lower(), open)(draft, "wb") as file:
            yield file
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
