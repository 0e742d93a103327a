"""Where the words of a batch of sentences lie, flat and padded."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

# Finite, so that a masked row gives no NaN, and far below any real score.
MASKED = -1e9
DISTANCE_BUCKETS = 31


class Layout:
    """Sentences laid end to end. Layers work on the flat words and pad only to compare them."""

    def __init__(self, lengths: Sequence[int], device: torch.device | None = None) -> None:
        self.lengths = list(lengths)
        self.longest = max(self.lengths)
        self.sizes = torch.tensor(self.lengths, device=device)  # [batch]
        self.mask = torch.arange(self.longest, device=device) < self.sizes[:, None]  # [batch, word]
        self.sentence, self.position = self.mask.nonzero(as_tuple=True)  # [words] each, from 0
        self._slots = self.sentence * self.longest + self.position

    @property
    def runs(self) -> list["Layout"]:
        """The sentences in runs of like length, which waste little when padded."""
        runs = list(like_lengths(self.lengths, ratio=1.3, slack=3))
        return [Layout(run, self.sizes.device) for run in runs] if len(runs) > 1 else [self]

    def pad(self, flat: Tensor) -> Tensor:
        """[words, ...] -> [batch, longest, ...], filled with zeros."""
        padded = flat.new_zeros(self.mask.numel(), *flat.shape[1:])
        return padded.index_copy_(0, self._slots, flat).unflatten(0, self.mask.shape)

    def unpad(self, padded: Tensor) -> Tensor:
        """[batch, longest, ...] -> [words, ...]."""
        return padded.flatten(0, 1).index_select(0, self._slots)

    def pad_with_root(self, flat: Tensor, root: Tensor) -> Tensor:
        """[words, width] and [width] -> [batch, 1 + longest, width]."""
        return torch.cat([root.expand(len(self.lengths), 1, -1), self.pad(flat)], dim=1)

    def select_heads(self, nodes: Tensor, heads: Tensor) -> Tensor:
        """nodes [batch, 1 + longest, width], heads [words, choices] -> [words, choices, width]."""
        rows = self.sentence[:, None] * nodes.shape[1] + heads
        return nodes.flatten(0, 1).index_select(0, rows.flatten()).unflatten(0, heads.shape)

    def all_heads(self) -> Tensor:
        """[words, 1 + longest]: every head position, for each word."""
        nodes = torch.arange(1 + self.longest, device=self.sizes.device)
        return nodes.expand(len(self.position), -1)

    def legal_heads(self) -> Tensor:
        """[words, 1 + longest]: false for padding and for the word itself."""
        heads = self.all_heads()
        return (heads <= self.sizes[self.sentence, None]) & (heads != self.position[:, None] + 1)


def like_lengths(
    lengths: Sequence[int], *, ratio: float, slack: int, max_words: float = float("inf")
) -> Iterator[list[int]]:
    """The lengths in their order, in runs that stay near each run's first."""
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
    size = offsets.abs()
    coarse = (2 * torch.log2(size.clamp(min=8).float())).long() + 2
    half = DISTANCE_BUCKETS // 2
    return half + offsets.sign() * torch.where(size < 8, size, coarse.clamp(max=half))
