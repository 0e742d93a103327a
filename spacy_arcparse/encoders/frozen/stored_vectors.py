"""The transformer's vectors for training texts, kept on disk so that each is computed once."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...files.cache import unwritable
from ..pieces import PieceWindow

_BUSY_SECONDS = 600  # how long to wait for another process that is writing to the database


def stored_vectors(
    path: Path,
    windows: Sequence[PieceWindow],
    compute: Callable[[list[PieceWindow]], list[NDArray]],
) -> list[NDArray]:
    """Each window's vectors in half precision, flattened, from an SQLite file or from `compute`.

    A window is its own key, so the file's name must stand for all else that decides what `compute`
    gives.
    """
    keys = [hashlib.sha256(repr(tuple(window)).encode()).digest() for window in windows]
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # A connection for each call, since one must not cross a fork or a thread.
        with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS)) as database:
            found = _read_or_compute(database, dict(zip(keys, windows, strict=True)), compute)
    except (OSError, sqlite3.OperationalError) as error:
        raise unwritable(error) from None
    except sqlite3.DatabaseError:  # it is damaged, and the next call starts another
        path.unlink(missing_ok=True)
        return [vectors.ravel() for vectors in compute(list(windows))]
    return [np.frombuffer(found[key], np.float16) for key in keys]


def _read_or_compute(
    database: sqlite3.Connection,
    windows: dict[bytes, PieceWindow],
    compute: Callable[[list[PieceWindow]], list[NDArray]],
) -> dict[bytes, bytes]:
    database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, value BLOB)")
    query = "SELECT key, value FROM vectors WHERE key = ?"
    found = dict(row for key in windows for row in database.execute(query, [key]).fetchall())
    if missing := [key for key in windows if key not in found]:
        computed = compute([windows[key] for key in missing])
        found |= {key: vectors.tobytes() for key, vectors in zip(missing, computed, strict=True)}
        with database:
            rows = [(key, found[key]) for key in missing]
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
    return found
