"""Small layers that several networks use."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .layout import Layout

UPOS_IDS = 21  # 0 is an unknown tag
_LEAK = 0.1


class _Perceptron(nn.Sequential):
    """A linear layer, leaky ReLU, dropout, and perhaps a last linear layer."""

    def forward(self, input: Tensor) -> Tensor:
        first: Any
        first, _, dropout, *last = self
        values = activate(nn.functional.linear(input, first.weight, first.bias))
        values = dropout(values) if self.training else values
        return last[0].forward(values) if last else values


def activate(values: Tensor) -> Tensor:
    """In place."""
    return nn.functional.leaky_relu_(values, _LEAK)


def projection(n_in: int, n_out: int, dropout: float) -> nn.Sequential:
    """[..., n_in] -> [..., n_out]."""
    return _Perceptron(nn.Linear(n_in, n_out), nn.LeakyReLU(_LEAK), nn.Dropout(dropout))


def classifier(n_in: int, n_hidden: int, n_out: int, dropout: float) -> nn.Sequential:
    """[..., n_in] -> logits [..., n_out], through one hidden layer."""
    return projection(n_in, n_hidden, dropout).append(nn.Linear(n_hidden, n_out))


def sequence_dropout(padded: Tensor, rate: float, training: bool) -> Tensor:
    """Drop the same channels at every step of a sequence: [batch, step, width]."""
    if not training or not rate:
        return padded
    keep = padded.new_empty(padded.shape[0], 1, padded.shape[2]).bernoulli_(1 - rate)
    return padded * (keep / (1 - rate))


class BiLSTM(nn.Module):
    """Two one-way LSTMs, the second over each sequence reversed in place.

    This is exact under padding, and unlike packed sequences it stays on torch's fast CPU path.
    """

    def __init__(self, *, n_in: int, n_out: int) -> None:
        super().__init__()
        if n_out % 2:
            raise ValueError(f"a BiLSTM needs an even width, not {n_out}")
        self.onward = nn.LSTM(n_in, n_out // 2, batch_first=True)
        self.backward = nn.LSTM(n_in, n_out // 2, batch_first=True)

    def forward(self, padded: Tensor, layout: Layout) -> Tensor:
        """[batch, step, n_in] -> [batch, step, n_out]."""
        steps = np.arange(layout.longest)
        mirrored = np.where(layout.mask, layout.sizes[:, None] - 1 - steps, steps)
        order = layout.tensor((np.arange(len(padded))[:, None] * layout.longest + mirrored).ravel())

        def mirror(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, order).unflatten(0, layout.mask.shape)

        return torch.cat([self.onward(padded)[0], mirror(self.backward(mirror(padded))[0])], dim=-1)


def residual_lstms(
    words: Tensor, norms: nn.ModuleList, lstms: nn.ModuleList, layout: Layout, dropout: float
) -> Tensor:
    """[words, width] -> [words, width]. Each BiLSTM follows a norm, and one more norm ends them."""
    states = layout.pad(words.float())  # [batch, step, width]
    for norm, lstm in zip(norms, lstms, strict=False):
        states = states + lstm(sequence_dropout(norm(states), dropout, training=True), layout)
    return layout.unpad(sequence_dropout(norms[-1](states), dropout, training=True))
