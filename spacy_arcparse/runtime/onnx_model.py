"""ONNX models, and the ONNX Runtime sessions that run them.

Our ONNX models name their weights and do not hold them. A session is given the weights when it
opens. So a pipeline stores each weight once, and an ONNX model outlasts further training.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import flattened
from ..errors import PipelineError

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it is read once, on import

import onnxruntime

# An input is named by this prefix and its place among the function's flattened arguments.
ARGUMENT = "argument"


class OnnxModel(NamedTuple):
    """One function of a network, as ONNX. The names of the fields are keys in stored pipelines."""

    model: bytes  # a serialized ModelProto
    weights: dict[str, str]  # by name, the type in which the ONNX model reads each


class Session:
    """An ONNX model that is open with its weights, and is called like the function it computes."""

    def __init__(self, onnx_model: OnnxModel, weight: Callable[[str], NDArray]) -> None:
        """`weight` gives the array of each weight that the model names."""
        # ONNX Runtime may go on reading these arrays.
        self._weights = [
            np.ascontiguousarray(weight(name), dtype) for name, dtype in onnx_model.weights.items()
        ]
        options = _options()
        if self._weights:
            values = map(onnxruntime.OrtValue.ortvalue_from_numpy, self._weights)
            options.add_external_initializers(list(onnx_model.weights), list(values))
        try:
            self._session = onnxruntime.InferenceSession(
                onnx_model.model, options, providers=["CPUExecutionProvider"], enable_fallback=False
            )
        except Exception as error:  # its errors have no narrower base
            cause = str(error).partition("\n")[0]
            raise PipelineError(
                f"ONNX Runtime {onnxruntime.__version__} cannot open a network's ONNX model: "
                f"{cause}"
            ) from None
        inputs = [given.name for given in self._session.get_inputs()]
        self._inputs = {name: int(name.removeprefix(ARGUMENT)) for name in inputs}
        self._outputs = [output.name for output in self._session.get_outputs()]

    def __call__(self, *arguments: Any) -> Any:
        """An array, or a tuple if the ONNX model gives several."""
        arrays = flattened(arguments)
        inputs = {name: arrays[place] for name, place in self._inputs.items()}
        outputs = self._session.run(self._outputs, inputs)
        return outputs[0] if len(outputs) == 1 else tuple(outputs)


def _options() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it keeps a plan for each shape that it has seen
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.log_severity_level = 4  # errors reach us as exceptions
    # An ONNX model may name a file for its weights, and must not read any.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", os.devnull
    )
    _share_one_arena()
    options.add_session_config_entry("session.use_env_allocators", "1")
    return options


@cache
def _share_one_arena() -> None:
    """Give all sessions one memory arena. They take turns, so the memory that one has used is still
    in the processor's cache for the next."""
    memory = onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    )
    with suppress(Exception):  # the application has registered its own
        onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))
