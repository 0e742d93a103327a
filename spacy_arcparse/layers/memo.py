"""Rows that are computed once for each word form, and for many new forms at a time."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import DTypeLike, NDArray

_MAX_FORMS = 40_000
_MAX_CHARACTERS = 100


class RowMemo:
    def __init__(self, compute: Callable[[list[str]], NDArray], dtype: DTypeLike) -> None:
        self._compute, self._dtype = compute, dtype
        self._rows: dict[str, bytes] = {}

    def __call__(self, forms: Sequence[str]) -> NDArray:
        """Distinct forms -> [forms, columns]."""
        rows = {form: self._rows.get(form, b"") for form in forms}
        if new := [form for form, row in rows.items() if not row]:
            rows.update(zip(new, map(np.ndarray.tobytes, self._compute(new)), strict=True))
            if len(self._rows) + len(new) > _MAX_FORMS:
                self._rows = {}
            kept = [form for form in new[:_MAX_FORMS] if len(form) <= _MAX_CHARACTERS]
            self._rows.update(zip(kept, map(rows.__getitem__, kept), strict=True))
        return np.frombuffer(bytearray().join(rows.values()), self._dtype).reshape(len(forms), -1)
