"""Telling the user about faults in the input: early, once, and without a traceback."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import InputError, InputWarning
from ..treebank.reader import OnInvalid


def check_first(path: str, read: Callable[[], Iterator[object]]) -> None:
    """Read a file through, so that a late fault is told before any work or output. A pipe is not
    checked, since it can be read only once."""
    if path != "-" and not Path(path).is_fifo() and not Path(path).is_char_device():
        for _ in read():
            pass


@contextmanager
def warnings_told_plainly() -> Iterator[None]:
    """Print each InputWarning as a plain line, and only once, although a file is read twice."""
    show_others, told = warnings.showwarning, set()

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if not issubclass(category, InputWarning):
            show_others(message, category, *place, **more)
        elif str(message) not in told:
            told.add(str(message))
            print(message, file=sys.stderr)

    with warnings.catch_warnings(action="always", category=InputWarning):
        warnings.showwarning = show
        yield


class Skipped:
    """Counts the sentences that --skip-invalid leaves out."""

    def __init__(self, enabled: bool) -> None:
        self.count = 0
        self.handler: OnInvalid | None = self._skip if enabled else None

    def _skip(self, error: InputError) -> None:
        self.count += 1
        print(f"{error} (skipped)", file=sys.stderr)

    def report(self) -> None:
        if self.count:
            print(f"skipped {self.count} invalid sentence{'s' * (self.count > 1)}", file=sys.stderr)
