"""A cache of one row of numbers for each word form. The missing rows are computed in blocks."""

from collections.abc import Callable, Sequence
from threading import Lock

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..arrays import Indices
from ..caches import LONGEST_WORD

_MAX_FORMS = 40_000  # with LONGEST_WORD, this bounds the cache's memory
_BLOCK_FORMS = 256  # so few are computed at a time that their rows stay in the processor's cache


class FormCache:
    """Keeps the rows that `compute` gives, in one table. A full cache starts a new table, since the
    common words are soon back. No row is written twice, so a table that was given out stays right.
    """

    def __init__(self, compute: Callable[[list[str]], NDArray], dtype: DTypeLike) -> None:
        self._compute, self._dtype, self._lock = compute, dtype, Lock()
        self._table: NDArray = np.empty((0, 0), dtype)
        self._places: dict[str, int] = {}
        self._n_used = 0

    def __call__(self, forms: Sequence[str]) -> NDArray:
        """Distinct forms -> [forms, columns]."""
        table, places = self.locate(forms)
        return table.take(places, axis=0)

    def locate(self, forms: Sequence[str]) -> tuple[NDArray, Indices]:
        """The table [rows, columns], and the row in it of each of these distinct forms."""
        with self._lock:
            places = list(map(self._places.get, forms))
            if self._n_used + places.count(None) > len(self._table) > 0:
                self._table, self._places, self._n_used = np.empty((0, 0), self._dtype), {}, 0
                places = [None] * len(forms)
            new = [number for number, place in enumerate(places) if place is None]
            for start in range(0, len(new), _BLOCK_FORMS):
                block = new[start : start + _BLOCK_FORMS]
                first = self._add([forms[number] for number in block], len(forms))
                for place, number in enumerate(block, first):
                    places[number] = place
            return self._table[: self._n_used], np.array(places, np.int64)

    def _add(self, forms: list[str], least_rows: int) -> int:
        """Compute and keep the forms' rows, and return where they start. A new table gets room for
        at least `least_rows`."""
        rows, first = self._compute(forms), self._n_used
        if not len(self._table):  # its pages take no memory until they are written
            self._table = np.empty((max(_MAX_FORMS, least_rows), rows.shape[1]), self._dtype)
        self._table[first : first + len(forms)] = rows
        self._n_used += len(forms)
        for place, form in enumerate(forms, first):
            if len(form) <= LONGEST_WORD:
                self._places[form] = place
        return first
