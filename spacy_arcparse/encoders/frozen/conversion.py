"""From a published transformer and our adapters to one file in int8."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from ...arrays import Floats
from ...runtime.compression import quantize_columns, quantize_rows
from ...runtime.transformer_layout import LINEAR_PARTS, linear_layers
from .int8 import Int8Linear
from .source import Identity, Source

# Networks are trained on this conversion's vectors. Another needs a new architecture as well.
_VERSION = 1


class Adapter(NamedTuple):
    """In half precision, so that a compressed pipeline gives the same conversion."""

    down: NDArray[np.float16]  # [rank, n_in]
    up: NDArray[np.float16]  # [n_out, rank]


class Channels(NamedTuple):
    """The fields of an Int8Linear that do not follow from its weights."""

    centre: Floats
    gain: Floats
    bias: Floats

    @classmethod
    def of(cls, measured: Mapping[str, Floats], layer: str) -> "Channels":
        return cls._make(measured[f"{layer}.{field}"] for field in cls._fields)


def conversion_name(identity: Identity, adapters: list[Adapter]) -> str:
    """A name that differs whenever the conversion would."""
    digest = hashlib.sha256(f"{_VERSION} {identity.checksum}".encode())
    for adapter in adapters:
        digest.update(adapter.down.tobytes() + adapter.up.tobytes())
    readable = "".join(filter(str.isalnum, Path(identity.name).name))
    return f"{readable}-{digest.hexdigest()[:16]}"


def with_adapters(source: Source, adapters: list[Adapter]) -> Source:
    """They are those of the top layers, and are added to their weights."""
    weights = dict(source.weights)
    names = linear_layers(source.sizes, top=len(adapters) // len(LINEAR_PARTS))
    for name, adapter in zip(names, adapters, strict=True):
        change = adapter.up.astype(np.float32) @ adapter.down.astype(np.float32)
        weights[f"{name}.weight"] = weights[f"{name}.weight"] + change
    return source._replace(weights=weights)


def to_int8(weight: Floats, channels: Channels) -> Int8Linear:
    """weight [n_out, n_in]."""
    integers, scales = quantize_columns((weight / channels.gain).T)
    return Int8Linear(channels.centre, channels.gain, integers, scales, channels.bias)


def convert(source: Source, channels: Mapping[str, Floats]) -> bytes:
    """The transformer and its tokenizer as a safetensors file. `measure_channels` gives those."""
    tensors: dict[str, NDArray] = dict(source.weights)
    for name in linear_layers(source.sizes):
        tensors |= to_int8(tensors.pop(f"{name}.weight"), Channels.of(channels, name)).named(name)
    tensors["table"], tensors["table_scales"] = quantize_rows(source.table)
    tensors["positions"] = source.positions
    tensors["tokenizer"] = np.frombuffer(source.tokenizer.encode(), np.uint8)
    return safetensors.numpy.save(tensors)
