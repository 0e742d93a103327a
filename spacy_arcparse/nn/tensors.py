"""Arrays as tensors, and back."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from thinc.api import torch2xp
from torch import Tensor


def as_indices(values: ArrayLike, device: torch.device) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(values, np.int64)).to(device)


def as_tensor(array: Any) -> Tensor:
    """A NumPy or CuPy array, sharing its memory."""
    return torch.from_numpy(array) if isinstance(array, np.ndarray) else torch.from_dlpack(array)


def as_array(tensor: Tensor) -> Any:
    """As Thinc holds it: in CuPy for a CUDA tensor, and else in NumPy, also for Apple's GPU."""
    return torch2xp(tensor.detach()) if tensor.is_cuda else tensor.numpy(force=True)
