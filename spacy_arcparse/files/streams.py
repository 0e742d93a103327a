"""Opening files for every reader and writer, with compression and standard streams handled here.

Text is read in the encoding that the user names, or else in one that is guessed from its start. An
output file is written as a draft and then moved into place, so a failure leaves no half file.
"""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import secrets
import shutil
import sys
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, cast

import chardet

from ..errors import InputError, InputWarning

MAX_LINE_BYTES = 10_000_000  # bounds the memory that a file without line breaks can take
STANDARD_STREAM = "-"
PathLike = str | os.PathLike[str]
_COMPRESSIONS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
# These paths are appended to, not replaced, since the shell may have sent them to a file's end.
_OPEN_STREAMS = re.compile(r"/dev/(?:stdout|stderr|fd/\d+)|/proc/[^/]+/fd/\d+")
_SAMPLE_BYTES = 2**20  # how much of a file's start its encoding is guessed from
# The encodings of DOS, old Macs and mainframes are left out: with them, chardet misjudges one in
# ten short English files.
_ENCODINGS_IN_USE = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
_ADVICE = "name the file's encoding with --encoding, or save it as UTF-8"
_MARK_BAD_BYTES = "spacy_arcparse.mark"
codecs.register_error(
    _MARK_BAD_BYTES, lambda error: ("\udc80", cast(UnicodeDecodeError, error).end)
)


class NotTextError(InputError):
    """The file is of another kind than was wanted. In a folder, such a file is passed over."""


def source_name(path: PathLike) -> str:
    return "<stdin>" if path == STANDARD_STREAM else str(path)


def extension_of(path: PathLike) -> str:
    """The extension in lower case, without its dot or a compression: `a.CSV.gz` gives `csv`."""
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
        if not encoding:
            encoding = sample_encoding(file, source)
            if not encoding.lower().startswith("utf"):
                message = f"{source}:1: warning: read as {encoding}; if wrong, give --encoding"
                warnings.warn(message, InputWarning, stacklevel=1)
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


def sample_encoding(file: io.BufferedReader, source: str) -> str:
    """The encoding, guessed from the file's first megabyte, which is not consumed."""
    sample = file.peek(_SAMPLE_BYTES)
    # UTF-16 without a byte order mark can be valid UTF-8, but it has a null in its first line.
    if b"\0" not in sample[: sample.find(b"\n") + 2 if b"\n" in sample else None]:
        with suppress(UnicodeDecodeError):
            codecs.getincrementaldecoder("utf-8")().decode(
                sample, len(sample) < _SAMPLE_BYTES and file.seekable()
            )
            return "utf-8"
    found = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, encoding_era=_ENCODINGS_IN_USE)
    if found["encoding"] is None:
        raise NotTextError(
            f"{source}:1: this is no text, but data of the type {found['mime_type']}"
        )
    return "utf-8" if found["encoding"] == "ascii" else found["encoding"]


@contextmanager
def drafts_in(parent: Path) -> Iterator[Path]:
    """A scratch folder for files that move into `parent` once they are whole."""
    folder = parent / f".arcparse-{secrets.token_hex(6)}"
    # On Windows, a file that is made in a private folder stays private wherever it is moved.
    folder.mkdir(0o777 if sys.platform == "win32" else 0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def open_output(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that appears at `path` only once it is complete.

    The file is compressed if its name says so. Standard output, pipes and devices are written to
    directly.
    """
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    is_special = Path(path).exists() and not Path(path).is_file()
    if is_special or _OPEN_STREAMS.fullmatch(os.path.abspath(path)):
        with open(path, "ab") as stream:
            yield stream
        return
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise InputError(f"{path}: there is no folder {Path(path).parent}")
    with drafts_in(target.parent) as folder:
        draft = Path(folder, target.name)
        with _COMPRESSIONS.get(Path(path).suffix.lower(), open)(draft, "wb") as file:
            yield file
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
