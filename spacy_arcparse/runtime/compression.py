"""Weights in fewer bits, both to store them and to multiply by them.

A stored embedding table is in int8, with a scale for each row under the table's name plus
":scales". Other weights are stored in half precision. The matrices that ONNX Runtime multiplies in
int8 have a scale for each column.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats

_SCALES = ":scales"
# A matrix with this many rows is an embedding table: no layer has as many outputs.
_LEAST_TABLE_ROWS = 8192
_FACTOR_LIMIT = 63  # seven bits: with eight, the sums of AVX2's multiplication overflow
_BLOCK_ROWS = 4096  # bounds the memory for a transformer's table


def compress(weights: Mapping[str, NDArray]) -> dict[str, NDArray]:
    """Embedding tables in int8, and other floats in half precision. Weights that are compressed
    already stay as they are."""
    stored = dict(weights)
    for name, array in weights.items():
        if array.dtype.kind != "f" or name.endswith(_SCALES):
            continue
        if array.ndim == 2 and len(array) >= _LEAST_TABLE_ROWS:
            stored[name], stored[name + _SCALES] = quantize_rows(array)
        else:
            stored[name] = array.astype(np.float16)
    return stored


def weight_names(stored: Mapping[str, NDArray]) -> list[str]:
    return [name for name in stored if not name.endswith(_SCALES)]


def decompressed(stored: Mapping[str, NDArray], name: str) -> Floats:
    if name + _SCALES in stored:
        return stored[name] * stored[name + _SCALES]
    return stored[name].astype(np.float32, copy=False)


def quantize_rows(table: NDArray) -> tuple[NDArray[np.int8], Floats]:
    """[rows, width] -> the integers, and each row's scale [rows, 1]."""
    integers, scales = np.empty(table.shape, np.int8), np.empty((len(table), 1), np.float32)
    for start in range(0, len(table), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        block = table[rows].astype(np.float32)
        scales[rows] = np.abs(block).max(axis=1, keepdims=True).clip(min=1e-12) / 127
        integers[rows] = (block / scales[rows]).round()
    return integers, scales


def quantize_columns(matrices: Floats) -> tuple[NDArray[np.int8], Floats]:
    """[..., n_in, n_out] -> integers for ONNX Runtime to multiply by, and scales [..., n_out]."""
    scales = np.abs(matrices).max(axis=-2).clip(min=1e-12) / _FACTOR_LIMIT
    return (matrices / scales[..., None, :]).round().astype(np.int8, order="C"), scales
