"""The small trained network, together with the frozen transformer below it."""

import sys
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import safetensors.numpy
from spacy.language import Language

from ...arrays import Floats
from ...extras import from_train_extra
from ...files.cache import cached_file
from ...runtime.network import Network, networks_in
from ...runtime.transformer_layout import TransformerSizes
from .conversion import Adapter, conversion_name, convert, with_adapters
from .int8 import ConvertedTransformer, LayersInOnnx, TransformerOnnxModels, layers_in_torch
from .source import Identity, Source, read_source

# The converted transformers that are open, by name and device. They never change, so the pipelines
# of many languages can share one.
_OPEN: WeakValueDictionary[tuple[str, str], ConvertedTransformer] = WeakValueDictionary()


class FrozenNetwork(Network):
    """A network above a frozen transformer. It saves the transformer's identity, and saves the
    converted transformer itself only after `embed_transformer`."""

    # Where to keep the vectors of training text, if not in the cache.
    vector_folder: Path | None = None

    # These are kept through updates of the weights, unlike the values of `derived`.
    _converted: ConvertedTransformer | None = None
    _adaptable: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_converted": None, "_adaptable": None}

    @property
    def identity(self) -> Identity:
        return Identity(**self.cfg["transformer"])

    @property
    def transformer_sizes(self) -> TransformerSizes:
        return TransformerSizes(*self.sizes["transformer"])

    @property
    def conversion_name(self) -> str:
        return self.derived("name", lambda: conversion_name(self.identity, self._adapters()))

    @property
    def is_embedded(self) -> bool:
        return self.conversion_name in self.cfg.get("embedded", {})

    def converted(self) -> ConvertedTransformer:
        """The transformer in int8. It is fetched and converted if need be."""
        key = self.conversion_name, "cpu" if self.is_on_cpu else str(self.body().device)
        self._converted = _OPEN.get(key) or _OPEN.setdefault(key, self._open_converted())
        return self._converted

    def converted_file(self) -> Path:
        return cached_file(self.conversion_name, "safetensors", self._convert)

    def embed_transformer(self) -> None:
        """From now on, save the converted transformer too."""
        if not self.is_embedded:
            self.cfg["embedded"] = {self.conversion_name: self.converted_file().read_bytes()}

    def keep_channels(self) -> None:
        """From now on, save the numbers of the conversion that only PyTorch can measure. With
        them, every machine converts to the same integers."""
        if not self.is_embedded and self.conversion_name not in self.cfg.get("channels", {}):
            channels = safetensors.numpy.save(self._channels(self._source()))
            self.cfg["channels"] = {self.conversion_name: channels}

    def adaptable(self, mixed_precision: bool) -> Any:
        """The transformer as it was published, for training adapters."""
        if self._adaptable is None or self._adaptable.device != self.body().device:
            make = from_train_extra("training.adaptable.AdaptableTransformer")
            self._adaptable = make(read_source(self.identity), self.body().device, mixed_precision)
        return self._adaptable

    def _open_converted(self) -> ConvertedTransformer:
        if self.is_embedded:
            tensors = safetensors.numpy.load(self.cfg["embedded"][self.conversion_name]).__getitem__
        else:
            tensors = safetensors.safe_open(self.converted_file(), "np").get_slice
        sizes = self.transformer_sizes
        if not self.is_on_cpu:
            return ConvertedTransformer(
                tensors, layers_in_torch(tensors, sizes, self.body().device)
            )
        # Training reads the int8 vectors too, before the pipeline has ONNX models.
        models = self.onnx_models
        if not models:
            models = from_train_extra("export.int8_transformer.transformer_onnx_models")(sizes)
        own = TransformerOnnxModels._make(map(models.__getitem__, TransformerOnnxModels._fields))
        return ConvertedTransformer(tensors, LayersInOnnx(tensors, sizes, own))

    def _convert(self) -> bytes:
        source = self._source()
        print(f"Converting {self.identity.name} to int8, once.", file=sys.stderr)
        return convert(source, self._channels(source))

    def _source(self) -> Source:
        return with_adapters(read_source(self.identity), self._adapters())

    def _channels(self, source: Source) -> dict[str, Floats]:
        if stored := self.cfg.get("channels", {}).get(self.conversion_name):
            return safetensors.numpy.load(stored)
        return from_train_extra("export.channels.measure_channels")(source)

    def _adapters(self) -> list[Adapter]:
        weights = self.weights(lambda name: name.startswith("adapters."))
        return [
            Adapter._make(
                weights[f"adapters.{number}.{part}.weight"].astype(np.float16)
                for part in Adapter._fields
            )
            for number in range(len(weights) // len(Adapter._fields))
        ]


def transformers_of(nlp: Language) -> list[FrozenNetwork]:
    return [network for network in networks_in(nlp) if isinstance(network, FrozenNetwork)]
