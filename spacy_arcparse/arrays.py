"""Sequences that lie end to end in one flat array."""

from collections.abc import Iterable
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]


def slices(lengths: Iterable[int]) -> list[slice]:
    """Where each sequence lies."""
    return [slice(start, end) for start, end in pairwise([0, *accumulate(lengths)])]
