"""A small ONNX graph, written node by node. Exporting a module would take seconds at each load."""

from typing import Any

import onnxruntime
import torch
from onnx import NodeProto, TensorProto, helper, numpy_helper
from torch import Tensor

_TYPES = {torch.float32: TensorProto.FLOAT, torch.int32: TensorProto.INT32}


class OnnxGraph:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | Tensor, **attributes: Any) -> str:
        """An input is a name or a constant. Returns the name of the node's output."""
        output = f"node{len(self._nodes)}"
        names = [own if isinstance(own, str) else self._constant(own) for own in inputs]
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
