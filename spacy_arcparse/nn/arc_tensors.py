"""The biaffine tensors that make an arc's vector from its head and its modifier.

The vector is linear in the head. d is the width of a head or modifier, and r that of the vector.
"""

import torch
from torch import Tensor, nn


class FullTensor(nn.Linear):
    """The arc-vector paper's tensor, with d²r parameters."""

    def __init__(self, *, width: int, arc_width: int) -> None:
        super().__init__(width, arc_width * width)
        self.shape = width, arc_width
        nn.init.normal_(self.weight, std=1 / width)
        nn.init.normal_(self.bias, std=1 / width)

    def contract(self, heads: Tensor, modifiers: Tensor) -> Tensor:
        """heads [words, choices, d], modifiers [words, d] -> [words, choices, r].

        The tensor meets the modifier first, which costs d²r a word and only dr an arc.
        """
        return heads @ self(modifiers).view(-1, *self.shape)

    def queries(self, modifiers: Tensor, direction: Tensor) -> Tensor:
        """A query for each modifier [words, d]. Its dot product with a head equals that of the
        arc's vector with `direction` [r]."""
        slices = self.weight.view(*self.shape, self.in_features)
        form = (slices * direction[:, None]).sum(dim=1)  # [d, d]
        return nn.functional.linear(modifiers, form, self.bias.view(self.shape) @ direction)


class DiagonalTensor(nn.Module):
    """A tensor whose r slices are diagonal: dr parameters, and as many products for an arc. Its
    methods take and return the shapes of FullTensor's."""

    def __init__(self, *, width: int, arc_width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(arc_width, width) * 2 / width**0.5)
        self.offset = nn.Parameter(torch.zeros(width))

    def contract(self, heads: Tensor, modifiers: Tensor) -> Tensor:
        return nn.functional.linear(heads * (modifiers + self.offset).unsqueeze(1), self.weight)

    def queries(self, modifiers: Tensor, direction: Tensor) -> Tensor:
        return (modifiers + self.offset) * (direction @ self.weight)
