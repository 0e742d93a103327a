"""A cache of one row of numbers for each word form. The missing rows are computed in blocks."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import DTypeLike, NDArray
from spacy.util import minibatch

# These two bound the cache's memory: the number of forms, and the length of a form that is kept.
_MAX_FORMS = 40_000
_MAX_CHARACTERS = 100
_BLOCK_FORMS = 256  # so few are computed at a time that their rows stay in the processor's cache


class FormCache:
    """Keeps the rows that `compute` gives. A full cache is emptied, since the common words are soon
    back."""

    def __init__(self, compute: Callable[[list[str]], NDArray], dtype: DTypeLike) -> None:
        self._compute, self._dtype = compute, dtype
        self._rows: dict[str, bytes] = {}

    def __call__(self, forms: Sequence[str]) -> NDArray:
        """Distinct forms -> [forms, columns]."""
        rows = dict(zip(forms, map(self._rows.get, forms), strict=True))
        if new := [form for form, row in rows.items() if row is None]:
            computed = chain.from_iterable(map(self._compute, minibatch(new, _BLOCK_FORMS)))
            found = dict(zip(new, map(np.ndarray.tobytes, computed), strict=True))
            rows |= found
            if len(self._rows) + len(new) > _MAX_FORMS:
                self._rows = {}
            self._rows |= {form: found[form] for form in new if len(form) <= _MAX_CHARACTERS}
        content = bytearray().join(rows.values())  # type: ignore[arg-type]
        return np.frombuffer(content, self._dtype).reshape(len(forms), -1)
