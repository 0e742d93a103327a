"""The array types and small NumPy functions that all layers share.

A record here is a tuple or NamedTuple of arrays, which may hold further records.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import accumulate, count, pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]
Floats = NDArray[np.float32]
# What a network takes or gives: a NumPy array, or in training and inside a module a Tensor.
Array = Any
# Calls a network's function by its name, with arrays and records of arrays.
Run = Callable[..., Any]
_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")

# The score of what must not be chosen. It is far below any real score, but finite, so that a row in
# which everything is masked gives no NaN.
MASKED = -1e9
UNKNOWN = -1  # a target that gives no loss


def slices(lengths: Iterable[int]) -> list[slice]:
    """The slice of each sequence, when sequences of these lengths lie end to end in one array."""
    return [slice(start, end) for start, end in pairwise([0, *accumulate(lengths)])]


def map_distinct(convert: Callable[[_Key], _Value], keys: Sequence[_Key]) -> list[_Value]:
    """The keys converted, with one call of `convert` for each distinct key."""
    converted = {key: convert(key) for key in set(keys)}
    return list(map(converted.__getitem__, keys))


def number_distinct(keys: Iterable[_Key]) -> tuple[list[_Key], Indices]:
    """The distinct keys in the order in which they first come, and each key's index among them."""
    ids: dict[_Key, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(ids.__getitem__, keys), np.int64)
    return list(ids), numbers


def softmax(logits: NDArray) -> NDArray:
    """The probabilities for these logits, over the last axis."""
    weights = logits - np.maximum.reduce(logits, axis=-1, keepdims=True)
    np.exp(weights, out=weights)
    weights /= np.add.reduce(weights, axis=-1, keepdims=True)
    return weights


def log_softmax(logits: Floats) -> Floats:
    """The log probabilities for these logits, over the last axis."""
    shifted = logits - np.maximum.reduce(logits, axis=-1, keepdims=True)
    shifted -= np.log(np.add.reduce(np.exp(shifted), axis=-1, keepdims=True))
    return shifted


def flattened(records: Iterable[Any]) -> list[Array]:
    """One list of these arrays, in which each record is replaced by its arrays in order."""
    arrays = []
    for value in records:
        if isinstance(value, tuple):
            arrays += flattened(value)
        else:
            arrays.append(value)
    return arrays


def map_arrays(convert: Callable[[Array], Array], value: Any) -> Any:
    """Convert an array, or each array of a record in order. A record keeps its type."""
    if not isinstance(value, tuple):
        return convert(value)
    return getattr(value, "_make", tuple)(map_arrays(convert, part) for part in value)
