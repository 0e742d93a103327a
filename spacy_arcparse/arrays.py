"""Arrays, and sequences that lie end to end in one."""

from collections.abc import Callable, Iterable
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]
Floats = NDArray[np.float32]
# What a network takes or gives: a NumPy array, or in training and inside a module a Tensor.
Array = Any
# Calls a network's function by its name, with arrays and records of arrays.
Run = Callable[..., Any]

MASKED = -1e9  # finite, so that a masked row gives no NaN, and far below any real score
UNKNOWN = -1  # a target that gives no loss


def slices(lengths: Iterable[int]) -> list[slice]:
    """Where each sequence lies."""
    return [slice(start, end) for start, end in pairwise([0, *accumulate(lengths)])]


def softmax(logits: NDArray) -> NDArray:
    """Over the last axis."""
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def log_softmax(logits: Floats) -> Floats:
    """Over the last axis."""
    shifted = logits - logits.max(axis=-1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return shifted


def flattened(records: Iterable[Any]) -> list[Array]:
    """The arrays among these, and those inside records, in their order."""
    arrays = []
    for value in records:
        if isinstance(value, tuple):
            arrays += flattened(value)
        else:
            arrays.append(value)
    return arrays


def map_arrays(convert: Callable[[Array], Array], value: Any) -> Any:
    """An array converted, or a tuple or record with all its arrays converted, in their order."""
    if not isinstance(value, tuple):
        return convert(value)
    return getattr(value, "_make", tuple)(map_arrays(convert, part) for part in value)
