"""Writing an ONNX model node by node, and making any ONNX model name its weights without holding
them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import DTypeLike, NDArray
from onnx import helper, numpy_helper

from ..runtime.onnx_model import ARGUMENT, OnnxModel

# The first operator set that has LayerNormalization, and the file format that goes with it.
OPSET = 17
_IR_VERSION = 8
CONTRIB = "com.microsoft"  # ONNX Runtime's own operators


def with_named_weights(model: onnx.ModelProto, weights: Mapping[str, NDArray]) -> OnnxModel:
    """Declare the weights that the model reads as external data, by name, type and shape alone."""
    read = {name for node in model.graph.node for name in node.input}
    named = {name: weights[name] for name in sorted(read & weights.keys())}  # so the bytes repeat
    for name, array in named.items():
        declared = model.graph.initializer.add(
            name=name, dims=array.shape, data_type=helper.np_dtype_to_tensor_dtype(array.dtype)
        )
        declared.data_location = onnx.TensorProto.EXTERNAL
        declared.external_data.add(key="location", value="weights")
    model.ir_version = _IR_VERSION
    return OnnxModel(
        model.SerializeToString(), {name: own.dtype.name for name, own in named.items()}
    )


class OnnxBuilder:
    """Collects the nodes of one ONNX model. Inputs, weights and outputs are passed by name."""

    def __init__(self, weights: Mapping[str, NDArray]) -> None:
        self._weights = weights
        self._graph = onnx.GraphProto(name="graph")

    def input(self, place: int, dtype: DTypeLike = np.float32) -> str:
        """Declare the function's argument at this place as an input, and return its name."""
        name = f"{ARGUMENT}{place}"
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._graph.input.append(helper.make_tensor_value_info(name, element, None))
        return name

    def add(self, operator: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        """Add a node, and return the name of its output.

        An input that is a string names a value or a weight, and any other is a constant.
        """
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"node{len(self._graph.node)}"
        node = helper.make_node(operator, names, [output], domain=domain, **attributes)
        self._graph.node.append(node)
        return output

    def finish(self, output: str) -> OnnxModel:
        self._graph.output.append(
            helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, None)
        )
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(CONTRIB, 1)]
        return with_named_weights(
            helper.make_model(self._graph, opset_imports=opsets), self._weights
        )

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name
