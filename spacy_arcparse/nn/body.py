"""A network's PyTorch module, behind the same interface as its ONNX models.

This is where NumPy's and Thinc's arrays become tensors, and where gradients go back to Thinc.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from thinc.api import Optimizer, get_torch_default_device
from torch import Tensor, nn

from ..arrays import Array, Indices, map_arrays
from .precision import autocast
from .tensors import as_array, as_tensor


class Body:
    """Runs, trains and loads the PyTorch module of a `runtime.network.Network`."""

    def __init__(self, module: nn.Module) -> None:
        self.module = module
        use_one_thread_after_fork()

    def __reduce__(self) -> Any:
        return Body, (self.module,)

    @property
    def device(self) -> torch.device:
        return next(self.module.parameters()).device

    def predict(self, function: str, *arguments: Any) -> Any:
        """Call one of the module's functions on NumPy arrays, and return NumPy arrays."""
        with torch.no_grad():
            results = self._call(function, arguments, is_train=False)
        return map_arrays(partial(Tensor.numpy, force=True), results)

    def learn(self, function: str, *arguments: Any, mixed_precision: bool = False) -> Any:
        """Call one of the module's functions for training, with dropout. It takes arrays or
        tensors, and returns tensors that pass gradients back."""
        with autocast(self.device, mixed_precision):
            return self._call(function, arguments, is_train=True)

    def track(self, vectors: Any) -> tuple[Tensor, Callable[[Tensor], Any]]:
        """Thinc's array as a tensor, and a function from a loss to the array's gradient."""
        tensor = as_tensor(vectors).to(self.device).requires_grad_()

        def gradient(loss: Tensor) -> Any:
            if loss.requires_grad:
                loss.backward()
            return as_array(torch.zeros_like(tensor) if tensor.grad is None else tensor.grad)

        return tensor, gradient

    def weights(self) -> dict[str, NDArray]:
        return {name: own.numpy(force=True) for name, own in self.module.state_dict().items()}

    def load(self, weights: Mapping[str, NDArray]) -> None:
        self.module.load_state_dict({name: torch.tensor(own) for name, own in weights.items()})

    def update(self, shim_id: int, optimizer: Optimizer) -> None:
        """Apply the gradients to the weights in place, and clear them.

        Thinc's own shim wraps each weight anew at every step. That chain of wrappers is never
        freed, and fragments the heap by gigabytes over a training run.
        """
        due = {
            (shim_id, name): (parameter.data, parameter.grad)
            for name, parameter in self.module.named_parameters()
            if parameter.grad is not None
        }
        if hasattr(optimizer, "update_tensors"):  # ours, which takes them all at once
            optimizer.update_tensors(due)
        else:
            for key, (tensor, gradient) in due.items():
                updated, _ = optimizer(key, as_array(tensor), as_array(gradient))
                tensor.copy_(as_tensor(updated))
        self.module.zero_grad()

    def _call(self, function: str, arguments: tuple, is_train: bool) -> Any:
        if self.module.training != is_train:
            self.module.train(is_train)
        tensors = map_arrays(partial(_on_device, self.device), arguments)
        return getattr(self.module, function)(*tensors)


def make_body(make_module: Callable[[], nn.Module], weights: Mapping[str, NDArray] | None) -> Body:
    """Make a module, with the given weights or with random ones.

    If weights are given, the random state is left alone, since this may happen in a seeded step.
    """
    with torch.random.fork_rng(devices=[], enabled=weights is not None):
        body = Body(make_module().to(get_torch_default_device()))
    if weights is not None:
        body.load(weights)
    return body


def join_rows(
    parts: Sequence[tuple[Indices, Tensor]], n_rows: int
) -> tuple[Any, Callable[[list[Any]], None]]:
    """Scatter the `parts`, each of row indices and their vectors, into one array for Thinc.

    Returns that array [n_rows, width], with zeros in the other rows, and a function that takes its
    gradient as a list of consecutive slices.
    """
    rows, vectors = zip(*parts, strict=True)
    values = torch.cat(vectors).float()
    places = _on_device(values.device, np.concatenate(rows))
    joined = values.new_zeros(n_rows, values.shape[1]).index_copy(0, places, values)

    def backward(gradients: list[Any]) -> None:
        if joined.requires_grad:
            joined.backward(torch.cat(list(map(as_tensor, gradients))).to(joined.device))

    return as_array(joined), backward


def _on_device(device: torch.device, array: Array) -> Tensor:
    if isinstance(array, np.ndarray):
        array = torch.from_numpy(np.require(array, requirements=["C", "W"]))
    return array.to(device)


@cache
def use_one_thread_after_fork() -> None:
    """OpenMP's threads do not survive a fork, and a child that waits for them hangs."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))
