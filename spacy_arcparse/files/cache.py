"""Files that are made once, and then kept in the user's cache folder."""

import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs
from filelock import FileLock

from ..errors import PipelineError
from .streams import open_output

CACHE_FOLDER = "ARCPARSE_CACHE"  # the environment variable that chooses another folder
_BLOCK_BYTES = 1 << 20  # how much of a file is in memory at a time, while its checksum is taken


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_FOLDER) or platformdirs.user_cache_dir("spacy_arcparse"))


def cached_file(stem: str, suffix: str, make: Callable[[], bytes]) -> Path:
    """The path of a cached file. If there is none yet, `make` is called for its content.

    The file's name holds its checksum, so a damaged file is made again. It appears only once it is
    complete, and other processes wait for it. A file that is there can be used without the right to
    write to the cache.
    """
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
    """The error for a cache folder that cannot be written to."""
    return PipelineError(
        f"{cache_folder()}: cannot write to the cache: {cause}; set {CACHE_FOLDER} to another place"
    )


def find_cached(stem: str, suffix: str) -> Path | None:
    """The path of a cached file, if it exists, can be read and matches its checksum."""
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
