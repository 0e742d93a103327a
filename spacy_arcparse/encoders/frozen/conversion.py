"""Converting a published transformer, with our adapters merged in, to one file in int8."""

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

# Networks are trained on the vectors of this conversion, so a new version of it needs a new version
# of the architecture as well.
_VERSION = 1


class Adapter(NamedTuple):
    """A low-rank change to a linear layer. It is in half precision, so that a compressed pipeline
    gives the same conversion as its original."""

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
    """The transformer with the adapters added to the weights of its top layers."""
    weights = dict(source.weights)
    names = linear_layers(source.sizes, top=len(adapters) // len(LINEAR_PARTS))
    for name, adapter in zip(names, adapters, strict=True):
        change = adapter.up.astype(np.float32) @ adapter.down.astype(np.float32)
        weights[f"{name}.weight"] = weights[f"{name}.weight"] + change
    return source._replace(weights=weights)


def to_int8(weight: Floats, channels: Channels) -> Int8Linear:
    """Quantize a linear layer's `weight` [n_out, n_in], for inputs with these `channels`."""
    integers, scales = quantize_columns((weight / channels.gain).T)
    return Int8Linear(channels.centre, channels.gain, integers, scales, channels.bias)


def convert(source: Source, channels: Mapping[str, Floats]) -> bytes:
    """The int8 transformer and its tokenizer as the bytes of a safetensors file.

    `channels` is what `export.channels.measure_channels` gives for this source.
    """
    tensors: dict[str, NDArray] = dict(source.weights)
    for name in linear_layers(source.sizes):
        tensors |= to_int8(tensors.pop(f"{name}.weight"), Channels.of(channels, name)).named(name)
    tensors["table"], tensors["table_scales"] = quantize_rows(source.table)
    tensors["positions"] = source.positions
    tensors["tokenizer"] = np.frombuffer(source.tokenizer.encode(), np.uint8)
    return safetensors.numpy.save(tensors)
