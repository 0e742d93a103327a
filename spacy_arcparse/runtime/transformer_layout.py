"""The sizes of a frozen transformer, and the names of its linear layers."""

from typing import NamedTuple

LINEAR_PARTS = ("attention_in", "attention_out", "expand", "contract")  # of a layer


class TransformerSizes(NamedTuple):
    width: int
    inner_width: int
    attention_heads: int
    layers: int
    norm_epsilon: float


def linear_layers(sizes: TransformerSizes, top: int | None = None) -> list[str]:
    """The names of the linear layers in the `top` transformer layers, or in all of them."""
    layers = range(0 if top is None else sizes.layers - top, sizes.layers)
    return [f"layers.{layer}.{part}" for layer in layers for part in LINEAR_PARTS]
