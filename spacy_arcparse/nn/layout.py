"""Where the words of a batch of sentences lie, flat and padded."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..arrays import Indices

# Finite, so that a masked row gives no NaN, and far below any real score.
MASKED = -1e9
DISTANCE_BUCKETS = 31
_FARTHEST = 128  # the last bucket starts before this


class Layout:
    """Sentences laid end to end. Layers work on the flat words and pad only to compare them.

    Its indices follow from the lengths alone, so they are made on the host, where that is quickest.
    """

    def __init__(self, lengths: Sequence[int], device: torch.device | None = None) -> None:
        self.lengths, self.device = list(lengths), device
        self.longest = max(self.lengths)
        self.sizes = np.array(self.lengths)  # [batch]
        self.mask = np.arange(self.longest) < self.sizes[:, None]  # [batch, word]
        self.sentence, self.position = self.mask.nonzero()  # [words] each, from 0
        self._is_full = min(self.lengths) == self.longest

    def tensor(self, array: NDArray) -> Tensor:
        tensor = torch.from_numpy(np.ascontiguousarray(array))
        return tensor if tensor.device == self.device else tensor.to(self.device)

    @cached_property
    def _slots(self) -> Tensor:
        return self.tensor(np.flatnonzero(self.mask))

    def pad(self, flat: Tensor) -> Tensor:
        """[words, ...] -> [batch, longest, ...], filled with zeros."""
        if not self._is_full:
            padded = flat.new_zeros(self.mask.size, *flat.shape[1:])
            flat = padded.index_copy_(0, self._slots, flat)
        return flat.reshape(*self.mask.shape, *flat.shape[1:])

    def unpad(self, padded: Tensor) -> Tensor:
        """[batch, longest, ...] -> [words, ...]."""
        flat = padded.flatten(0, 1)
        return flat if self._is_full else flat.index_select(0, self._slots)

    def pad_with_root(self, flat: Tensor, root: Tensor) -> Tensor:
        """[words, width] and [width] -> [batch, 1 + longest, width]."""
        return torch.cat([root.expand(len(self.lengths), 1, -1), self.pad(flat)], dim=1)

    def select_heads(self, nodes: Tensor, heads: Tensor) -> Tensor:
        """nodes [batch, 1 + longest, width], heads [words, choices] -> [words, choices, width]."""
        rows = self.tensor(self.sentence[:, None] * nodes.shape[1]) + heads
        return nodes.flatten(0, 1).index_select(0, rows.flatten()).view(*rows.shape, -1)

    def word_slots(self) -> Indices:
        """[batch, longest]: the word in each place. Padding repeats a sentence's last word."""
        ends = self.sizes.cumsum()[:, None]
        return np.minimum(ends - self.sizes[:, None] + np.arange(self.longest), ends - 1)

    def all_heads(self) -> Tensor:
        """[words, 1 + longest]: every head position, for each word."""
        return torch.arange(1 + self.longest, device=self.device).expand(len(self.position), -1)

    def illegal_heads(self) -> NDArray[np.bool_]:
        """[words, 1 + longest]: true for padding and for the word itself."""
        illegal = np.arange(1 + self.longest) > self.sizes[self.sentence, None]
        illegal[np.arange(len(illegal)), self.position + 1] = True
        return illegal


def like_lengths(lengths: Sequence[int], *, ratio: float, slack: int) -> Iterator[list[int]]:
    """The lengths in their order, in runs that waste little when padded."""
    run: list[int] = []
    for length in lengths:
        if run and not run[0] / ratio - slack <= length <= run[0] * ratio + slack:
            yield run
            run = []
        run.append(length)
    yield run


def distance_bucket(offsets: Indices) -> Indices:
    """Signed offsets -> buckets below DISTANCE_BUCKETS: exact up to 7, then ever coarser."""
    return _BUCKETS.take(offsets + _FARTHEST, mode="clip")


def _bucket(offset: int) -> int:
    half, size = DISTANCE_BUCKETS // 2, abs(offset)
    steps = size if size < 8 else min(int(2 * math.log2(size)) + 2, half)
    return half + (steps if offset > 0 else -steps)


_BUCKETS = np.array([_bucket(offset) for offset in range(-_FARTHEST, _FARTHEST + 1)])
