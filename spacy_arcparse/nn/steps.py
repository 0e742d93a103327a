"""Steps: the parts of a network that may run as one compiled graph.

A step is a method whose operations follow from the weights and its plain arguments alone. It reads
no tensor's values and no length that varies, so the host works out all indices beforehand.
"""

from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

# Indices and masks: a NumPy array as the host makes it, and a Tensor once a step has it.
Index = Any
_Method = TypeVar("_Method", bound=Callable[..., Any])
# While it is set, it runs the steps. It is called with the method, the module and the arguments.
RUNNER: ContextVar[Callable[..., Any] | None] = ContextVar("runner", default=None)


def step(method: _Method) -> _Method:
    """Its first argument is a Tensor, whose device the arrays among the others are sent to."""

    @wraps(method)
    def run(module: torch.nn.Module, *arguments: Any) -> Any:
        if runner := RUNNER.get():
            return runner(method, module, arguments)
        return method(module, *with_tensors(arguments, arguments[0].device))

    return run  # type: ignore[return-value]


def with_tensors(value: Any, device: torch.device) -> Any:
    """The value with each array as a Tensor, also inside tuples and records."""
    if isinstance(value, np.ndarray):
        return torch.from_numpy(np.ascontiguousarray(value)).to(device)
    if isinstance(value, tuple):
        return like(value, [with_tensors(part, device) for part in value])
    return value


def like(record: tuple, parts: list[Any]) -> tuple:
    return getattr(record, "_make", tuple)(parts)


def rows_of(table: Tensor, indices: Tensor) -> Tensor:
    """table [rows, width], indices [...] -> [..., width]."""
    return torch.embedding(table, indices)
