"""Arrays as tensors. The device is always that of the module which will read them."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from thinc.api import torch2xp
from torch import Tensor, nn


def device_of(module: nn.Module) -> torch.device:
    return next(module.parameters()).device


def as_indices(values: ArrayLike, device: torch.device) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(values, np.int64)).to(device)


def as_tensor(array: Any) -> Tensor:
    """A NumPy or CuPy array, sharing its memory."""
    return torch.from_numpy(array) if isinstance(array, np.ndarray) else torch.from_dlpack(array)


def as_array(tensor: Tensor) -> Any:
    """As Thinc holds it: in CuPy for a CUDA tensor, and else in NumPy, also for Apple's GPU."""
    return torch2xp(tensor.detach()) if tensor.is_cuda else tensor.numpy(force=True)


def zeros(shape: tuple[int, ...], device: torch.device) -> Tensor:
    """NumPy asks for large pages of memory, which are much quicker to fill for the first time."""
    if device.type == "cpu":
        return torch.from_numpy(np.zeros(shape, np.float32))
    return torch.zeros(shape, device=device)
