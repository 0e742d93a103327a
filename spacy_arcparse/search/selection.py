"""Choosing a corpus's documents by their ID or their fields, as in `genre=news`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..errors import InputError
from .advice import warn_of_missing
from .part import DOCUMENT, Flags, Part, field_text

# By field, a value or a list of values. A document must have one of them for each field.
Where = Mapping[str, Any]
_MOST_REMEMBERED = 10_000  # values of a field, among which the nearest to a missing one is sought


class Selection:
    """The documents that a `Where` chooses. Without one, it has all documents."""

    def __init__(self, where: Where | None) -> None:
        self._wanted = {
            name: {
                field_text(own) or ""
                for own in (value if isinstance(value, list | tuple | set) else [value])
            }
            for name, value in (where or {}).items()
        }
        self._seen: dict[str, set[str]] = {name: set() for name in self._wanted}
        self.columns = {column_of(name) for name in self._wanted}

    def __bool__(self) -> bool:
        return bool(self._wanted)

    def words_in(self, part: Part) -> Flags:
        """[words]: whether each is in a chosen document. The values seen are kept for `check`."""
        chosen = np.ones(part.size, bool)
        for name, wanted in self._wanted.items():
            column, seen = part.field(name), self._seen[name]
            values = set(filter(None, column.values.to_pylist()))
            seen |= values if len(seen) < _MOST_REMEMBERED else values & wanted
            chosen &= column.where(wanted.__contains__)
        return chosen

    def check(self) -> None:
        """Refuse a field that no document has, and warn of a value that none has.

        Call it after `words_in` has seen the last part.
        """
        for name, wanted in self._wanted.items():
            if not self._seen[name]:
                raise InputError(f"no document of the corpus has a field {name!r}")
            for value in sorted(wanted - self._seen[name] - {""}):
                warn_of_missing(name, value, self._seen[name])


def column_of(name: str) -> str:
    """The file's column that has a document's ID or field of this name."""
    return DOCUMENT if name == DOCUMENT else "fields"
