"""Measuring how to centre and even out the input of each of a transformer's linear layers.

A few channels of a transformer's states are many times as large as the rest, and would take up the
whole range of int8. So they are scaled down, as in SmoothQuant (Xiao et al. 2023), and the layer's
weights and bias make up for that.
"""

from typing import Any

import torch
from torch import Tensor

from ..arrays import Floats
from ..encoders.frozen.source import Source
from ..encoders.pieces import plain_tokenizer
from ..nn.transformer import Transformer
from ..runtime.transformer_layout import linear_layers

# The transformer reads this text, which shows the usual size of each layer's channels.
_SAMPLE = (
    "The baker kneads the dough, and she wanted to sing. Was it 1,250 km (or more) to Paris? "
    "I don't think so! Der Hund will schlafen. Он читает книгу, которую я купил. 我们明天去北京。"
)


@torch.no_grad()
def measure_channels(source: Source) -> dict[str, Floats]:
    """The centre, gain and bias of each layer's Int8Linear."""
    transformer, inputs = Transformer.with_weights(source.sizes, source.weights), {}
    layers: dict[str, Any] = {
        name: transformer.get_submodule(name) for name in linear_layers(source.sizes)
    }
    for layer in layers.values():
        layer.register_forward_pre_hook(lambda layer, given: inputs.update({layer: given[0]}))
    sample = plain_tokenizer(source.tokenizer).encode(_SAMPLE).ids[: len(source.positions)]
    transformer.predict(source.table[sample] + source.positions[: len(sample)], [len(sample)])
    channels: dict[str, Floats] = {}
    for name, layer in layers.items():
        centre = inputs[layer].median(dim=0).values
        input_sizes = root_mean_square(inputs[layer] - centre, dim=0)
        weight_sizes = (layer.weight / root_mean_square(layer.weight, dim=1)[:, None]).abs()
        gain = (excess(weight_sizes.amax(dim=0)) / excess(input_sizes)).sqrt()
        fields = {"centre": centre, "gain": gain, "bias": layer.bias + layer.weight @ centre}
        channels |= {f"{name}.{field}": tensor.numpy() for field, tensor in fields.items()}
    return channels


def root_mean_square(values: Tensor, dim: int) -> Tensor:
    return values.square().mean(dim=dim).sqrt().clamp(min=1e-12)


def excess(sizes: Tensor) -> Tensor:
    """How many times each size exceeds the median one, or 1."""
    return (sizes / sizes.median()).clamp(min=1)
