"""Pipelines that share a network, stored as the files in which each differs from a base."""

import filecmp
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import formats


def write_overlay(pipeline: Path, base: Path, overlay: Path) -> None:
    """Write a zip file with those files of `pipeline` that `base` lacks or has otherwise."""
    with zipfile.ZipFile(overlay, "w") as archive:
        for file in sorted(file for file in pipeline.rglob("*") if file.is_file()):
            name = file.relative_to(pipeline).as_posix()
            if not ((base / name).is_file() and filecmp.cmp(file, base / name, shallow=False)):
                # Without a date, so that the same pipeline gives the same bytes.
                archive.writestr(zipfile.ZipInfo(name), file.read_bytes(), zipfile.ZIP_DEFLATED, 9)


@contextmanager
def assembled(base: Path, overlay: Path) -> Iterator[Path]:
    """A scratch folder with the whole pipeline: a copy of `base`, with the overlay on top."""
    with tempfile.TemporaryDirectory(prefix="arcparse-") as folder:
        for file in (file for file in base.rglob("*") if file.is_file()):
            copy = Path(folder, file.relative_to(base))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)  # without its permissions: the package may be read-only
        try:
            with zipfile.ZipFile(overlay) as archive:
                archive.extractall(folder)
        except (zipfile.BadZipFile, zlib.error) as error:
            raise formats.damaged(str(overlay), error) from None
        yield Path(folder)
