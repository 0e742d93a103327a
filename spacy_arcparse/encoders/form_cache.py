"""Rows that are computed once for each word form, and for many new forms at a time."""

from collections.abc import Callable, Sequence
from threading import Lock

import numpy as np
from cachetools import FIFOCache
from numpy.typing import DTypeLike, NDArray

_MAX_FORMS = 40_000
_MAX_CHARACTERS = 100


class FormCache:
    def __init__(self, compute: Callable[[list[str]], NDArray], dtype: DTypeLike) -> None:
        self._compute, self._dtype = compute, dtype
        self._rows: FIFOCache[str, bytes] = FIFOCache(_MAX_FORMS)
        self._lock = Lock()

    def __call__(self, forms: Sequence[str]) -> NDArray:
        """Distinct forms -> [forms, columns]."""
        with self._lock:
            rows = {form: self._rows.get(form, b"") for form in forms}
        if new := [form for form, row in rows.items() if not row]:
            rows.update(zip(new, map(np.ndarray.tobytes, self._compute(new)), strict=True))
            with self._lock:
                self._rows.update(
                    {form: rows[form] for form in new if len(form) <= _MAX_CHARACTERS}
                )
        return np.frombuffer(bytearray().join(rows.values()), self._dtype).reshape(len(forms), -1)
