"""A PyTorch module inside a Thinc model, built once its sizes are known."""

import os
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, Self, TypeVar

import safetensors.torch
import torch
from thinc.api import Model, Optimizer, PyTorchShim, Shim, get_torch_default_device
from torch import nn

from .. import formats
from ..errors import PipelineError
from ..nn.compression import compress, decompress
from .tensors import as_array, as_tensor

_Derived = TypeVar("_Derived")


class InPlaceShim(PyTorchShim):
    """What all our shims share: updates in place, and a cache that lasts as the weights do."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._derived: dict[str, Any] = {}
        _use_one_thread_after_fork()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_derived": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        _use_one_thread_after_fork()

    def copy(self) -> Self:
        copied = super().copy()
        copied.renew_id()
        return copied

    def renew_id(self) -> None:
        """Start afresh in every optimizer, which keeps its state by the shim's ID."""
        self.id = Shim(None).id

    def derived(self, name: str, derive: Callable[[], _Derived]) -> _Derived:
        """What `derive` returns, kept until the weights change."""
        derived = self._derived
        if name not in derived:
            derived[name] = derive()
        return derived[name]

    def forget_derived(self) -> None:
        self._derived = {}

    def to_device(self, device_type: str, device_id: int) -> None:
        self.forget_derived()
        super().to_device(device_type, device_id)

    def finish_update(self, optimizer: Optimizer) -> None:
        """In place. Thinc wraps each weight anew at every step, and that chain of wrappers, which
        is never freed, fragments the heap by gigabytes over a training run."""
        self.forget_derived()
        due = {
            (self.id, name): (parameter.data, parameter.grad)
            for name, parameter in self._model.named_parameters()
            if parameter.grad is not None
        }
        if hasattr(optimizer, "update_tensors"):  # ours, which takes them all at once
            optimizer.update_tensors(due)
        else:
            for key, (tensor, gradient) in due.items():
                updated, _ = optimizer(key, as_array(tensor), as_array(gradient))
                tensor.copy_(as_tensor(updated))
        self._model.zero_grad()


class SizedShim(InPlaceShim):
    """The sizes come from the training data or from the saved bytes, and are kept in `cfg`."""

    def __init__(self, make_module: Callable[..., nn.Module]) -> None:
        super().__init__(None)
        self.make_module = make_module

    @property
    def is_built(self) -> bool:
        return self._model is not None

    @property
    def sizes(self) -> dict[str, Any]:
        return self.cfg["sizes"]

    def build(self, **sizes: Any) -> nn.Module:
        self.forget_derived()
        self.cfg["sizes"] = sizes
        self._model = self.make_module(**sizes).to(get_torch_default_device())
        return self._model

    def grow(self, like: Sequence[int] = (), **sizes: Any) -> None:
        """Build the module larger. What it has learned stays.

        New classes start as copies of the old classes `like`, and other new weights at zero.
        """
        old_weights = self._model.state_dict()
        for name, tensor in self.build(**self.sizes | sizes).state_dict().items():
            learned = old_weights[name]
            for axis, size in enumerate(learned.shape):
                if like and tensor.shape[axis] == size + len(like):
                    classes = torch.tensor([*range(size), *like], device=learned.device)
                    learned = learned.index_select(axis, classes)
            tensor.zero_()[tuple(map(slice, learned.shape))] = learned
        self.renew_id()

    def module(self, is_train: bool) -> Any:
        if not self.is_built:
            raise PipelineError(
                "The model is not trained. Load a trained pipeline with spacy.load, or call "
                "nlp.initialize with examples and train it."
            )
        if self._model.training != is_train:
            self._model.train(is_train)
        return self._model

    def finish_update(self, optimizer: Optimizer) -> None:
        self.cfg.pop("compressed", None)  # rounding would undo small steps
        super().finish_update(optimizer)

    def to_bytes(self) -> bytes:
        weights = None
        if self.is_built:
            tensors = self._model.state_dict()
            weights = safetensors.torch.save(
                compress(tensors) if "compressed" in self.cfg else tensors
            )
        return formats.pack({"cfg": self.cfg, "weights": weights})

    def from_bytes(self, bytes_data: bytes) -> Self:
        self.cfg, weights = read_shim(bytes_data)
        if weights:
            self.build(**self.sizes).load_state_dict(weights)
        return self


def read_shim(bytes_data: bytes) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
    """The `cfg` and the weights that a SizedShim stored."""
    stored = formats.unpack(bytes_data, "The model")
    try:
        weights = safetensors.torch.load(stored["weights"]) if stored["weights"] else {}
    except safetensors.SafetensorError as error:
        raise formats.damaged("The model", error) from None
    return stored["cfg"], decompress(weights)


def shim_of(model: Model) -> SizedShim:
    shim = model.shims[0]
    assert isinstance(shim, SizedShim)
    return shim


@cache
def _use_one_thread_after_fork() -> None:
    """OpenMP's threads do not survive a fork, and a child that waits for them hangs."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))
