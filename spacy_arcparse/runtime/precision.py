"""Mixed precision for training."""

import warnings
from collections.abc import Mapping
from contextlib import AbstractContextManager

import torch


def autocast(device: torch.device) -> AbstractContextManager:
    """Matrix products in bfloat16, where the device has it. It needs no loss scaling."""
    return torch.autocast(
        device.type, torch.bfloat16, training_dtype(device, True) != torch.float32
    )


def training_dtype(device: torch.device, mixed_precision: bool) -> torch.dtype:
    if mixed_precision and not _has_bfloat16(device):
        warnings.warn("This device has no bfloat16, so training stays in float32.", stacklevel=1)
        return torch.float32
    return torch.bfloat16 if mixed_precision else torch.float32


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # Older versions of torch cannot tell.
    capabilities: Mapping[str, bool] = getattr(torch.cpu, "get_capabilities", dict)()
    return device.type == "cpu" and any(map(capabilities.get, ("avx512_bf16", "amx_bf16", "bf16")))
