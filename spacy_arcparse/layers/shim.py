"""A PyTorch module inside a Thinc model, built once its sizes are known."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import safetensors.torch
import srsly
import torch
from thinc.api import (
    Model,
    Optimizer,
    PyTorchShim,
    Shim,
    get_torch_default_device,
    torch2xp,
    xp2torch,
)
from torch import nn

from ..errors import PipelineError
from ..nn.compression import compress, decompress

MODEL_FORMAT = 1

# OpenMP's threads do not survive a fork, and a child that waits for them hangs.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))


class InPlaceShim(PyTorchShim):
    def finish_update(self, optimizer: Optimizer) -> None:
        """In place. Thinc wraps each weight anew at every step, and that chain of wrappers, which
        is never freed, fragments the heap by gigabytes over a training run."""
        due = {
            (self.id, name): (parameter.data, parameter.grad)
            for name, parameter in self._model.named_parameters()
            if parameter.grad is not None
        }
        if hasattr(optimizer, "update_tensors"):  # ours, which takes them all at once
            optimizer.update_tensors(due)
        else:
            for key, (tensor, gradient) in due.items():
                weights = torch2xp(tensor)
                if (updated := optimizer(key, weights, torch2xp(gradient))[0]) is not weights:
                    tensor.copy_(xp2torch(updated))
        self._model.zero_grad()


class SizedShim(InPlaceShim):
    """The sizes come from the training data or from the saved bytes, and are kept in `cfg`."""

    def __init__(self, make_module: Callable[..., nn.Module]) -> None:
        super().__init__(None)
        self.make_module = make_module
        self._compiled: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_compiled": None}

    @property
    def is_built(self) -> bool:
        return self._model is not None

    def build(self, **sizes: Any) -> nn.Module:
        self.cfg["sizes"], self._compiled = sizes, None
        self._model = self.make_module(**sizes).to(get_torch_default_device())
        return self._model

    def grow(self, like: Sequence[int] = (), **sizes: Any) -> None:
        """Build the module larger. What it has learned stays.

        New classes start as copies of the old classes `like`, and other new weights at zero.
        """
        learned = self._model.state_dict()
        for name, tensor in self.build(**self.cfg["sizes"] | sizes).state_dict().items():
            own = learned[name]
            for axis, size in enumerate(own.shape):
                if like and tensor.shape[axis] == size + len(like):
                    own = own.index_select(axis, torch.tensor([*range(size), *like]).to(own.device))
            tensor.zero_()[tuple(map(slice, own.shape))] = own
        self.id = Shim(None).id  # an optimizer keeps tensors of the old shapes under the old one

    def module(self, is_train: bool) -> Any:
        if not self.is_built:
            raise PipelineError(
                "The model is not trained. Load a trained pipeline with spacy.load, or call "
                "nlp.initialize with examples and train it."
            )
        if self._model.training != is_train:
            self._model.train(is_train)
        return self._model

    def compiled(self, compile_module: Callable[[Any], Any]) -> Any:
        """A faster form of the module, made anew once the weights have changed."""
        if self._compiled is None:
            self._compiled = compile_module(self._model)
        return self._compiled

    def finish_update(self, optimizer: Optimizer) -> None:
        self._compiled = None
        self.cfg.pop("compressed", None)  # rounding would undo small steps
        super().finish_update(optimizer)

    def to_bytes(self) -> bytes:
        weights = None
        if self.is_built:
            tensors = self._model.state_dict()
            weights = safetensors.torch.save(
                compress(tensors) if "compressed" in self.cfg else tensors
            )
        return srsly.msgpack_dumps({"format": MODEL_FORMAT, "cfg": self.cfg, "weights": weights})

    def from_bytes(self, bytes_data: bytes) -> "SizedShim":
        stored = srsly.msgpack_loads(bytes_data)
        check_format(stored["format"])
        self.cfg = stored["cfg"]
        if stored["weights"] is not None:
            try:
                weights = safetensors.torch.load(stored["weights"])
            except safetensors.SafetensorError as error:
                raise ValueError(f"The model's weights are damaged: {error}") from None
            self.build(**self.cfg["sizes"]).load_state_dict(decompress(weights))
        return self


def shim_of(model: Model) -> SizedShim:
    shim = model.shims[0]
    assert isinstance(shim, SizedShim)
    return shim


def check_format(stored: int) -> None:
    if stored > MODEL_FORMAT:
        raise ValueError(
            f"This pipeline has format {stored}, and this spacy_arcparse reads formats up to "
            f"{MODEL_FORMAT}. Upgrade spacy_arcparse."
        )
