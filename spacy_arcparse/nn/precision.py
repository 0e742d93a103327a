"""Mixed precision for training."""

import warnings
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext

import torch


def autocast(device: torch.device, mixed_precision: bool) -> AbstractContextManager:
    """A context that runs matrix products in bfloat16, if that is asked for and the device has it.
    Unlike float16, it needs no loss scaling."""
    if training_dtype(device, mixed_precision) == torch.float32:
        return nullcontext()
    return torch.autocast(device.type, torch.bfloat16)


def training_dtype(device: torch.device, mixed_precision: bool) -> torch.dtype:
    if mixed_precision and not has_bfloat16(device):
        warnings.warn("This device has no bfloat16, so training stays in float32.", stacklevel=1)
        return torch.float32
    return torch.bfloat16 if mixed_precision else torch.float32


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # Older versions of torch cannot tell.
    capabilities: Mapping[str, bool] = getattr(torch.cpu, "get_capabilities", dict)()
    return device.type == "cpu" and any(map(capabilities.get, ("avx512_bf16", "amx_bf16", "bf16")))
