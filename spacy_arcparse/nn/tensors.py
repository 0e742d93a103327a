"""Converting NumPy and CuPy arrays to PyTorch tensors, and back."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from thinc.api import torch2xp
from torch import Tensor


def as_indices(values: ArrayLike, device: torch.device) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(values, np.int64)).to(device)


def as_tensor(array: Any) -> Tensor:
    """A tensor that shares the memory of a NumPy or CuPy array."""
    return torch.from_numpy(array) if isinstance(array, np.ndarray) else torch.from_dlpack(array)


def as_array(tensor: Tensor) -> Any:
    """The tensor as Thinc holds arrays: in CuPy if it is on CUDA, and in NumPy otherwise, also for
    Apple's GPU."""
    return torch2xp(tensor.detach()) if tensor.is_cuda else tensor.numpy(force=True)
