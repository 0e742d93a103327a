"""The small network, and the transformer that it stands on."""

from functools import lru_cache
from pathlib import Path
from typing import Any, cast
from weakref import WeakValueDictionary

import safetensors.torch
import torch
from spacy.language import Language
from thinc.api import Model

from ...files.cache import cached_file
from ...nn.adapters import Adapters
from ...nn.transformer import TransformerSizes
from ...runtime.shim import SizedShim
from ...runtime.tensors import device_of
from .conversion import AdaptableTransformer, ConvertedTransformer, conversion_name, convert
from .source import Identity, read_source

# Pipelines on one transformer share it.
_LOADED: WeakValueDictionary[tuple[str, torch.device], ConvertedTransformer] = WeakValueDictionary()


class FrozenShim(SizedShim):
    """It stores the transformer's identity, and the converted transformer only if told to."""

    vector_folder: Path | None = None  # for the vectors of training text, in place of the cache

    _converted: ConvertedTransformer | None = None  # it outlasts updates, unlike what is derived

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_converted": None}

    @property
    def identity(self) -> Identity:
        return Identity(**self.cfg["transformer"])

    @property
    def conversion_name(self) -> str:
        return self.derived("name", lambda: conversion_name(self.identity, self._adapters))

    @property
    def _adapters(self) -> Adapters:
        return cast(Adapters, self._model.adapters)

    @property
    def is_embedded(self) -> bool:
        return self.conversion_name in self.cfg.get("embedded", {})

    def converted(self) -> ConvertedTransformer:
        """The transformer in int8. It is fetched and converted if need be."""
        key = self.conversion_name, device_of(self._model)
        if (converted := _LOADED.get(key)) is None:
            if self.is_embedded:
                tensors = safetensors.torch.load(self.cfg["embedded"][self.conversion_name])
            else:
                tensors = safetensors.torch.load_file(self.converted_file())
            sizes = TransformerSizes(*self.sizes["transformer"])
            converted = _LOADED[key] = ConvertedTransformer(tensors, sizes, key[1])
        self._converted = converted
        return converted

    def converted_file(self) -> Path:
        return cached_file(
            self.conversion_name, "safetensors", lambda: convert(self.identity, self._adapters)
        )

    def embed_transformer(self) -> None:
        """From now on, save the converted transformer too."""
        if not self.is_embedded:
            self.cfg["embedded"] = {self.conversion_name: self.converted_file().read_bytes()}

    def adaptable(self, dtype: torch.dtype) -> AdaptableTransformer:
        return _adaptable(self.identity, device_of(self._model), dtype)


def frozen_shims(model: Model) -> list[FrozenShim]:
    return [shim for layer in model.walk() for shim in layer.shims if isinstance(shim, FrozenShim)]


def transformers_of(nlp: Language) -> list[FrozenShim]:
    models = (getattr(pipe, "model", None) for _, pipe in nlp.components)
    shims = (shim for model in models if isinstance(model, Model) for shim in frozen_shims(model))
    return [shim for shim in shims if shim.is_built]


@lru_cache(maxsize=1)
def _adaptable(
    identity: Identity, device: torch.device, dtype: torch.dtype
) -> AdaptableTransformer:
    return AdaptableTransformer(read_source(identity), device, dtype)
