"""A small ONNX graph, written node by node. Exporting a module would take seconds at each load."""

import os
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it is read once, on import

import onnxruntime
from onnx import NodeProto, TensorProto, helper, numpy_helper
from onnxruntime.capi import onnxruntime_pybind11_state as onnxruntime_errors

Floats = NDArray[np.float32]
_Result = TypeVar("_Result")
_TYPES = {torch.float32: TensorProto.FLOAT, torch.int32: TensorProto.INT32}
_MISSING_OPERATOR = (
    onnxruntime_errors.Fail,
    onnxruntime_errors.InvalidGraph,
    onnxruntime_errors.NotImplemented,
)


class OnnxGraph:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | Tensor, **attributes: Any) -> str:
        """An input is a name or a constant. Returns the name of the node's output."""
        output = f"node{len(self._nodes)}"
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def session(self, **inputs: torch.dtype) -> onnxruntime.InferenceSession:
        """Its output is the last node's."""
        describe = helper.make_tensor_value_info
        graph = helper.make_graph(
            self._nodes,
            "graph",
            [describe(name, _TYPES[dtype], None) for name, dtype in inputs.items()],
            [describe(self._nodes[-1].output[0], TensorProto.FLOAT, None)],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, ir_version=8, opset_imports=opsets)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # threads of its own would not survive a fork
        options.enable_mem_pattern = False  # it keeps a plan for each shape that it has seen
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )

    def _constant(self, tensor: Tensor) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(tensor.numpy(force=True), name))
        return name


def if_supported(build: Callable[[], _Result]) -> _Result | None:
    """What `build` returns, or None and a warning if ONNX Runtime refuses its graph."""
    try:
        return build()
    except _MISSING_OPERATOR as error:
        warnings.warn(
            f"ONNX Runtime {onnxruntime.__version__} cannot run the encoder in int8, so PyTorch "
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
