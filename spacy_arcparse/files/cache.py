"""Files that are made once, in the user's cache folder."""

import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs
from filelock import FileLock

from ..errors import PipelineError
from .streams import open_output

CACHE_FOLDER = "ARCPARSE_CACHE"
_BLOCK_BYTES = 1 << 20


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_FOLDER) or platformdirs.user_cache_dir("spacy_arcparse"))


def cached_file(stem: str, suffix: str, make: Callable[[], bytes]) -> Path:
    """The file with what `make` returns. Its name holds its checksum, so a damaged one is made
    again. It appears whole, and other processes wait for it. Reading needs no right to write."""
    folder = cache_folder()
    if path := find_cached(stem, suffix):
        return path
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / f"{stem}.lock"):
            return find_cached(stem, suffix) or _write(folder, stem, suffix, make())
    except OSError as error:
        raise unwritable(error.strerror) from None


def unwritable(cause: object) -> PipelineError:
    return PipelineError(
        f"{cache_folder()}: cannot write to the cache: {cause}; set {CACHE_FOLDER} to another place"
    )


def find_cached(stem: str, suffix: str) -> Path | None:
    """The file, if it is there, can be read and is sound."""
    with suppress(OSError):  # the folder cannot be read
        for path in cache_folder().glob(f"{stem}.*.{suffix}"):
            with suppress(OSError):
                if path.name == _name(stem, _checksum(path), suffix):
                    return path
    return None


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _write(folder: Path, stem: str, suffix: str, content: bytes) -> Path:
    path = folder / _name(stem, zlib.crc32(content), suffix)
    with open_output(path) as file:
        file.write(content)
    return path


def _name(stem: str, checksum: int, suffix: str) -> str:
    return f"{stem}.{checksum:08x}.{suffix}"
