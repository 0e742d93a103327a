"""Weights stored in half precision, and tables in int8 with a scale for each row."""

import torch
from torch import Tensor

_SCALES = ":scales"
_LEAST_TABLE_ROWS = 8192  # more than any layer has outputs


def compress(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    stored: dict[str, Tensor] = {}
    for name, tensor in weights.items():
        if tensor.ndim == 2 and len(tensor) >= _LEAST_TABLE_ROWS:
            scales = tensor.float().abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / 127
            stored |= {name: (tensor / scales).round().to(torch.int8), name + _SCALES: scales}
        else:
            stored[name] = tensor.half() if tensor.is_floating_point() else tensor
    return stored


def decompress(stored: dict[str, Tensor]) -> dict[str, Tensor]:
    """What `load_state_dict` takes. Weights that were not compressed pass as they are."""
    return {
        name: tensor * stored[name + _SCALES] if name + _SCALES in stored else tensor
        for name, tensor in stored.items()
        if not name.endswith(_SCALES)
    }
