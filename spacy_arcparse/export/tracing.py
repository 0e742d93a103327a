"""Tracing one function of a PyTorch module into an ONNX model, and checking the result.

We use PyTorch's TorchScript exporter, which takes a tenth of a second for a function. The newer
exporter takes 3 to 12 s, and a pipeline has a dozen functions.
"""

import io
import warnings
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from ..arrays import flattened, map_arrays
from ..errors import PipelineError
from ..runtime.network import Network
from ..runtime.onnx_model import ARGUMENT, OnnxModel, Session
from .builder import OPSET, with_named_weights

_OWNER = "module."  # the prefix that `_Function` adds to the names of the weights
# An ONNX model passes its check if this share of its first output is this close to the module's.
_LEAST_CLOSE_SHARE, _TOLERANCE = 0.9, 1e-3


class _Function(nn.Module):
    """One method of a module in the form that the exporter needs: `forward`, on flat tensors."""

    def __init__(self, module: nn.Module, name: str, arguments: tuple) -> None:
        super().__init__()
        self.module, self._name, self._arguments = module, name, arguments

    def forward(self, *tensors: Tensor) -> Any:
        given = iter(tensors)
        return getattr(self.module, self._name)(*map_arrays(lambda _: next(given), self._arguments))


def trace(network: Network, function: str, arguments: tuple) -> OnnxModel:
    body = network.body()
    tensors = tuple(torch.tensor(array, device=body.device) for array in flattened(arguments))
    axes = {
        f"{ARGUMENT}{place}": {axis: f"size{place}.{axis}" for axis in range(tensor.ndim)}
        for place, tensor in enumerate(tensors)
    }
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            _Function(body.module, function, arguments).eval(),
            tensors,
            file := io.BytesIO(),  # type: ignore[arg-type]
            dynamo=False,
            opset_version=OPSET,
            input_names=list(axes),
            dynamic_axes=axes,
            export_params=False,
            keep_initializers_as_inputs=True,  # or weights that happen to be equal are merged
            do_constant_folding=False,  # ONNX Runtime folds them, when it is given the weights
        )
    model = onnx.load_from_string(file.getvalue())
    _tidy(model)
    return with_named_weights(model, body.weights())


def check(network: Network, function: str, onnx_model: OnnxModel, arguments: tuple) -> None:
    """Raise an error unless the ONNX model computes what the module does.

    A trace takes any Python number for a constant, so `arguments` should be a batch of another
    shape than the traced one.
    """
    found = flattened([Session(onnx_model, network.weight)(*arguments)])
    expected = flattened([network.body().predict(function, *arguments)])
    # Only the first output's values are compared. Later ones may hold indices, or follow from them,
    # and those may differ where scores are tied.
    own, wanted = found[0], expected[0]
    if [array.shape for array in found] != [array.shape for array in expected] or (
        np.isclose(own, wanted, _TOLERANCE, _TOLERANCE, equal_nan=True).mean() < _LEAST_CLOSE_SHARE
    ):
        raise PipelineError(f"PyTorch {torch.__version__} made a wrong ONNX model of {function}.")


def _tidy(model: onnx.ModelProto) -> None:
    """Weights get the module's names, other values short ones, and only arguments stay inputs.

    Nothing is left of the source code or of the shapes of the traced batch.
    """
    graph = model.graph
    arguments = [given for given in graph.input if given.name.startswith(ARGUMENT)]
    names = {given.name: given.name.removeprefix(_OWNER) for given in graph.input} | {"": ""}
    for node in graph.node:
        node.name = node.doc_string = ""
        names |= {output: f"v{len(names) + at}" for at, output in enumerate(node.output)}
        node.input[:] = [names[name] for name in node.input]
        node.output[:] = [names[name] for name in node.output]
    del graph.input[:], graph.value_info[:]
    graph.input.extend(arguments)
    for output in graph.output:
        output.name = names[output.name]
        output.type.tensor_type.ClearField("shape")
