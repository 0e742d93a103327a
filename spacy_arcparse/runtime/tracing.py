"""A network's steps in ONNX Runtime, which spends a few µs on an operation where PyTorch spends 15.

A step's first call runs in PyTorch, and is recorded as a graph. So a network is written once.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import repeat
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from ..nn.steps import RUNNER, like, with_tensors
from .onnx_graph import OnnxGraph, if_supported
from .onnx_operators import OPERATORS

_CPU = torch.device("cpu")


class CompiledSteps:
    """Of one network, for as long as its weights stay as they are."""

    def __init__(self) -> None:
        self._graphs: dict[tuple, _Graph | None] = {}

    def __call__(self, method: Callable, module: nn.Module, arguments: tuple) -> Any:
        arrays, settings = [], []
        for leaf in _leaves(arguments):
            if isinstance(leaf, np.ndarray):
                arrays.append(leaf)
            elif isinstance(leaf, Tensor):
                arrays.append(leaf.numpy())
            else:
                settings.append(leaf)
        if (key := (method, module, *settings)) not in self._graphs:
            self._graphs[key] = if_supported(lambda: _Graph(method, module, arguments))
        if graph := self._graphs[key]:
            return graph(arrays)
        return method(module, *with_tensors(arguments, _CPU))


@contextmanager
def running(steps: CompiledSteps | None) -> Iterator[None]:
    """For prediction. With None, PyTorch runs the steps."""
    earlier = RUNNER.set(steps)
    try:
        with torch.inference_mode():
            yield
    finally:
        RUNNER.reset(earlier)


class _Graph:
    def __init__(self, method: Callable, module: nn.Module, arguments: tuple) -> None:
        graph, arguments = OnnxGraph(), with_tensors(arguments, _CPU)
        # Each is a new view, since the caller may have passed one tensor twice.
        views = [leaf[...] for leaf in _leaves(arguments) if isinstance(leaf, Tensor)]
        inputs = {f"input{number}": view for number, view in enumerate(views)}
        for name, view in inputs.items():
            graph.call(view, name)
        with running(None), _Recorder(graph):
            result = method(module, *_refilled(arguments, iter(views)))
        self._inputs, self._result = list(inputs), _refilled(result, repeat(torch.empty(0)))
        outputs = [leaf for leaf in _leaves((result,)) if isinstance(leaf, Tensor)]
        self._session = graph.session(outputs, **{name: inputs[name].dtype for name in inputs})

    def __call__(self, arrays: list[np.ndarray]) -> Any:
        outputs = self._session.run(None, dict(zip(self._inputs, arrays, strict=True)))
        return _refilled(self._result, map(torch.from_numpy, outputs))


class _Recorder(TorchFunctionMode):
    """Operations on weights alone are not recorded: their results become constants."""

    def __init__(self, graph: OnnxGraph) -> None:
        super().__init__()
        self._graph = graph

    def __torch_function__(
        self, function: Callable, types: Any, args: tuple = (), kwargs: dict | None = None
    ) -> Any:
        result = function(*args, **(kwargs or {}))
        results = [leaf for leaf in _leaves((result,)) if isinstance(leaf, Tensor)]
        if results and any(map(self._graph.knows, _leaves((*args, *(kwargs or {}).values())))):
            record = OPERATORS[function.__name__.strip("_")]
            names = record(self._graph, *args, **(kwargs or {})).split()
            for tensor, name in zip(results, names, strict=True):
                self._graph.call(tensor, name)
        return result


def _leaves(values: tuple | list) -> list[Any]:
    leaves = []
    for value in values:
        if isinstance(value, tuple | list):
            leaves += _leaves(value)
        else:
            leaves.append(value)
    return leaves


def _refilled(value: Any, tensors: Iterator[Tensor]) -> Any:
    """The value with each of its tensors replaced by the next of these."""
    if isinstance(value, tuple):
        return like(value, [_refilled(part, tensors) for part in value])
    return next(tensors) if isinstance(value, Tensor) else value
