"""Linear layers with weights in 8 bits.

A few channels of a transformer's states are many times as large as the rest, and would take up the
whole range of the integers. So each layer's input is centred and evened out first, as in
SmoothQuant (Xiao et al. 2023), and its weights and bias make up for that.
"""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .transformer import Transformer

# Seven bits: with eight, the sums of AVX2's multiplication overflow.
WEIGHT_LIMIT = 63


class Int8Linear(NamedTuple):
    """It computes `((input - centre) * gain) @ (integers * scales) + bias`."""

    centre: Tensor  # [n_in]
    gain: Tensor  # [n_in]
    integers: Tensor  # [n_in, n_out]
    scales: Tensor  # [n_out]
    bias: Tensor  # [n_out]

    @classmethod
    def read(cls, tensors: Mapping[str, Tensor], name: str) -> "Int8Linear":
        return cls(*(tensors[f"{name}.{field}"] for field in cls._fields))

    @classmethod
    def fit(cls, layer: nn.Linear, inputs: Tensor) -> "Int8Linear":
        """inputs [rows, n_in]: a sample of what the layer reads."""
        centre = inputs.median(dim=0).values
        input_sizes = _root_mean_square(inputs - centre, dim=0)
        weight_sizes = (layer.weight / _root_mean_square(layer.weight, dim=1)[:, None]).abs()
        gain = (_excess(weight_sizes.amax(dim=0)) / _excess(input_sizes)).sqrt()
        weight = (layer.weight / gain).T
        scales = weight.abs().amax(dim=0).clamp(min=1e-12) / WEIGHT_LIMIT
        integers = (weight / scales).round().to(torch.int8).contiguous()
        return cls(centre, gain, integers, scales, layer.bias + layer.weight @ centre)

    def in_float(self) -> dict[str, Tensor]:
        """The parameters of an `nn.Linear` that computes the same."""
        weight = (self.integers * self.scales).T * self.gain
        return {"weight": weight, "bias": self.bias - weight @ self.centre}


def quantize(transformer: Transformer, sample: Tensor) -> dict[str, Tensor]:
    """Its weights, with each linear layer fitted to one embedded window [pieces, width]."""
    inputs: dict[nn.Module, Tensor] = {}
    layers = {
        name: layer for name, layer in transformer.named_modules() if isinstance(layer, nn.Linear)
    }
    for layer in layers.values():
        layer.register_forward_pre_hook(lambda layer, given: inputs.update({layer: given[0]}))
    transformer(sample, [len(sample)])
    tensors = transformer.state_dict()
    for name, layer in layers.items():
        del tensors[f"{name}.weight"]
        fitted = Int8Linear.fit(layer, inputs[layer])._asdict()
        tensors |= {f"{name}.{field}": tensor for field, tensor in fitted.items()}
    return tensors


def dequantize(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """What `quantize` gave, as the weights of a Transformer."""
    weights = {name: tensor for name, tensor in tensors.items() if "_norm." in name}
    for name in (name.removesuffix(".integers") for name in tensors if name.endswith(".integers")):
        parameters = Int8Linear.read(tensors, name).in_float()
        weights |= {f"{name}.{field}": tensor for field, tensor in parameters.items()}
    return weights


def _root_mean_square(values: Tensor, dim: int) -> Tensor:
    return values.square().mean(dim=dim).sqrt().clamp(min=1e-12)


def _excess(sizes: Tensor) -> Tensor:
    """How many times each size exceeds the median one, or 1."""
    return (sizes / sizes.median()).clamp(min=1)
