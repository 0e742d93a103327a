"""A small ONNX graph, written node by node. Exporting a module would take seconds at each load."""

import os
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from . import onnx_format

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it is read once, on import

import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as onnxruntime_errors

Floats = NDArray[np.float32]
_Result = TypeVar("_Result")
_MISSING_OPERATOR = (
    onnxruntime_errors.Fail,
    onnxruntime_errors.InvalidGraph,
    onnxruntime_errors.NotImplemented,
)


class OnnxGraph:
    def __init__(self) -> None:
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []
        self._latest = ""
        self._names: dict[Tensor, str] = {}

    def add(self, operator: str, *inputs: str | Tensor, outputs: int = 1, **attributes: Any) -> str:
        """An input is a name, a tensor that was given one, or a constant.

        Returns the name of the node's output, or several with spaces between them.
        """
        self._latest = " ".join(f"node{len(self._nodes)}.{number}" for number in range(outputs))
        names = [value if isinstance(value, str) else self._name_of(value) for value in inputs]
        self._nodes.append(onnx_format.node(operator, names, self._latest, attributes))
        return self._latest

    def call(self, tensor: Tensor, name: str) -> None:
        """From now on, the tensor stands for the value of this name."""
        self._names[tensor] = name

    def knows(self, value: object) -> bool:
        return isinstance(value, Tensor) and value in self._names

    def session(
        self, outputs: Sequence[Tensor] = (), /, **inputs: torch.dtype
    ) -> onnxruntime.InferenceSession:
        """Without `outputs`, it returns the floats of the last node."""
        types = {self._names[tensor]: tensor.dtype for tensor in outputs}
        ends = map(_in_numpy, (inputs, types or {self._latest: torch.float32}))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # threads of its own would not survive a fork
        options.enable_mem_pattern = False  # it keeps a plan for each shape that it has seen
        # Our graphs leave little to optimize, and the search slows the first parse.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        _share_one_arena()
        options.add_session_config_entry("session.use_env_allocators", "1")
        model = onnx_format.model(self._nodes, self._constants, *ends)
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def _name_of(self, tensor: Tensor) -> str:
        if tensor in self._names:
            return self._names[tensor]
        name = f"constant{len(self._constants)}"
        self._constants.append(onnx_format.tensor(name, tensor.numpy(force=True)))
        return name


@cache
def _share_one_arena() -> None:
    """Graphs take turns, so the memory that one has used is still in the cache for the next."""
    memory = onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    )
    with suppress(RuntimeError, *_MISSING_OPERATOR):  # the application has registered its own
        onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))


def _in_numpy(types: dict[str, torch.dtype]) -> dict[str, str]:
    return {name: str(dtype).removeprefix("torch.") for name, dtype in types.items()}


def if_supported(build: Callable[[], _Result]) -> _Result | None:
    """What `build` returns, or None and a warning if ONNX Runtime refuses its graph."""
    try:
        return build()
    except _MISSING_OPERATOR as error:
        warnings.warn(
            f"ONNX Runtime {onnxruntime.__version__} cannot run a part of the network, so PyTorch "
            f"runs it, more slowly. The cause: {error}",
            stacklevel=1,
        )
        return None


def map_in_threads(function: Callable[..., _Result], *arguments: Sequence[Any]) -> list[_Result]:
    """As `map`, in as many threads as PyTorch is set to use."""
    if (threads := min(torch.get_num_threads(), len(arguments[0]))) <= 1:
        return list(map(function, *arguments))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, *arguments))
