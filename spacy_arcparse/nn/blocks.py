"""Small layers that several networks use."""

import torch
from torch import Tensor, nn

from ..runtime.layout import Padding

LEAK = 0.1  # the slope of the leaky ReLU below zero


def projection(n_in: int, n_out: int, dropout: float) -> nn.Sequential:
    """[..., n_in] -> [..., n_out]."""
    return nn.Sequential(nn.Linear(n_in, n_out), nn.LeakyReLU(LEAK), nn.Dropout(dropout))


def classifier(n_in: int, n_hidden: int, n_out: int, dropout: float) -> nn.Sequential:
    """[..., n_in] -> logits [..., n_out], through one hidden layer."""
    return projection(n_in, n_hidden, dropout).append(nn.Linear(n_hidden, n_out))


def rows_of(table: Tensor, indices: Tensor) -> Tensor:
    """table [rows, width], indices [...] -> [..., width]."""
    return torch.embedding(table, indices)


def pad(flat: Tensor, padding: Padding) -> Tensor:
    """[words, width] -> [batch, longest, width]."""
    return rows_of(flat, padding.slots)


def unpad(padded: Tensor, padding: Padding) -> Tensor:
    """[batch, longest, width] -> [words, width]."""
    return rows_of(padded.flatten(0, 1), padding.places)


def sequence_dropout(padded: Tensor, rate: float) -> Tensor:
    """Drop the same channels at every step of a sequence: [batch, step, width]."""
    if not rate:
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

    def forward(self, padded: Tensor, lengths: Tensor) -> Tensor:
        """padded [batch, step, n_in], lengths [batch] -> [batch, step, n_out]."""
        batch, longest, _ = padded.shape
        steps, ends = torch.arange(longest, device=padded.device), lengths.unsqueeze(1)
        starts = torch.arange(batch, device=padded.device).unsqueeze(1) * longest
        mirrored = starts + torch.where(steps < ends, ends - 1 - steps, steps)

        def mirror(states: Tensor) -> Tensor:
            return rows_of(states.flatten(0, 1), mirrored)

        return torch.cat([self.onward(padded)[0], mirror(self.backward(mirror(padded))[0])], dim=2)


def residual_lstms(
    words: Tensor, norms: nn.ModuleList, lstms: nn.ModuleList, padding: Padding, dropout: float
) -> Tensor:
    """[words, width] -> [words, width]. Each BiLSTM follows a norm, and one more norm ends them."""
    states = pad(words.float(), padding)  # [batch, step, width]
    for norm, lstm in zip(norms, lstms, strict=False):
        states = states + lstm(sequence_dropout(norm(states), dropout), padding.lengths)
    return unpad(sequence_dropout(norms[-1](states), dropout), padding)
