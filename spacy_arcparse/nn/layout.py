"""Where the words of a batch of sentences lie, flat and padded."""

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor

# Finite, so that a masked row gives no NaN, and far below any real score.
MASKED = -1e9
DISTANCE_BUCKETS = 31
_FARTHEST = 128  # the last bucket starts before this


class Layout:
    """Sentences laid end to end. Layers work on the flat words and pad only to compare them."""

    def __init__(self, lengths: Sequence[int], device: torch.device | None = None) -> None:
        self.lengths = list(lengths)
        self.longest = max(self.lengths)
        sizes = np.array(self.lengths)
        mask = np.arange(self.longest) < sizes[:, None]
        self._is_full = min(self.lengths) == self.longest
        # [batch], [batch, word], and [words] each: the sentence, the position from 0, the slot.
        self.sizes, self.mask, self.sentence, self.position, self._slots = (
            torch.from_numpy(np.ascontiguousarray(array)).to(device)
            for array in (sizes, mask, *mask.nonzero(), np.flatnonzero(mask))
        )

    def pad(self, flat: Tensor) -> Tensor:
        """[words, ...] -> [batch, longest, ...], filled with zeros."""
        if self._is_full:
            return flat.reshape(*self.mask.shape, *flat.shape[1:])
        padded = flat.new_zeros(self.mask.numel(), *flat.shape[1:])
        return padded.index_copy_(0, self._slots, flat).unflatten(0, self.mask.shape)

    def unpad(self, padded: Tensor) -> Tensor:
        """[batch, longest, ...] -> [words, ...]."""
        flat = padded.flatten(0, 1)
        return flat if self._is_full else flat.index_select(0, self._slots)

    def pad_with_root(self, flat: Tensor, root: Tensor) -> Tensor:
        """[words, width] and [width] -> [batch, 1 + longest, width]."""
        return torch.cat([root.expand(len(self.lengths), 1, -1), self.pad(flat)], dim=1)

    def select_heads(
        self, nodes: Tensor, heads: Tensor, words: Tensor | slice = slice(None)
    ) -> Tensor:
        """nodes [batch, 1 + longest, width], heads [words, choices] -> [words, choices, width]."""
        rows = (self.sentence[:, None] * nodes.shape[1] + heads)[words]
        return nodes.flatten(0, 1).index_select(0, rows.flatten()).view(*rows.shape, -1)

    def all_heads(self) -> Tensor:
        """[words, 1 + longest]: every head position, for each word."""
        nodes = torch.arange(1 + self.longest, device=self.sizes.device)
        return nodes.expand(len(self.position), -1)

    def legal_heads(self) -> Tensor:
        """[words, 1 + longest]: false for padding and for the word itself."""
        heads = self.all_heads()
        return (heads <= self.sizes[self.sentence, None]) & (heads != self.position[:, None] + 1)


def like_lengths(
    lengths: Sequence[int], *, ratio: float, slack: int, max_words: float = math.inf
) -> Iterator[list[int]]:
    """The lengths in their order, in runs that waste little when padded."""
    run: list[int] = []
    for length in lengths:
        is_near = run and run[0] / ratio - slack <= length <= run[0] * ratio + slack
        if run and not (is_near and len(run) * run[0] < max_words):
            yield run
            run = []
        run.append(length)
    yield run


def distance_bucket(offsets: Tensor) -> Tensor:
    """Signed offsets -> buckets below DISTANCE_BUCKETS: exact up to 7, then ever coarser."""
    return _bucket_table(offsets.device).take(offsets.clamp(-_FARTHEST, _FARTHEST) + _FARTHEST)


@cache
def _bucket_table(device: torch.device) -> Tensor:
    offsets = torch.arange(-_FARTHEST, _FARTHEST + 1, device=device)
    size = offsets.abs()
    coarse = (2 * torch.log2(size.clamp(min=8).float())).long() + 2
    half = DISTANCE_BUCKETS // 2
    return half + offsets.sign() * torch.where(size < 8, size, coarse.clamp(max=half))
