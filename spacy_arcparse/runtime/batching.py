"""Cutting work into pieces of bounded cost."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Window(NamedTuple):
    """The words from `start` to `end` are read, and those of `kept` take their vectors from it."""

    start: int
    end: int
    kept: range

    def shifted(self, by: int) -> "Window":
        kept = range(self.kept.start + by, self.kept.stop + by)
        return Window(self.start + by, self.end + by, kept)


def cut_windows(costs: NDArray[np.int64], limit: int, margin: int) -> Iterator[Window]:
    """Windows that cost at most `limit`, with up to `margin` of that as context on each side."""
    before = np.concatenate([[0], np.cumsum(costs)])
    done = 0
    while done < len(costs):
        start = int(np.searchsorted(before, before[done] - margin))
        end = int(np.searchsorted(before, before[start] + limit, "right")) - 1
        kept_end = int(np.searchsorted(before, before[end] - margin, "right")) - 1
        kept_end = end if end == len(costs) else max(kept_end, done + 1)
        yield Window(start, max(end, kept_end), range(done, kept_end))
        done = kept_end


def batches_by_cost(
    lengths: Sequence[int],
    *,
    max_words: int,
    power: int = 1,
    max_cost: int | None = None,
    max_padding: float = 1.0,
) -> Iterator[list[int]]:
    """Indices, longest first, in batches bounded by their padded words and by length ** power.

    An item's padding is at most one word and the share `max_padding` of the batch's length.
    """
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    start = 0
    while start < len(order):
        longest = lengths[order[start]]
        size = max_words // longest
        if max_cost is not None:
            size = min(size, max_cost // longest**power)
        end = min(start + max(size, 1), len(order))
        while lengths[order[end - 1]] < longest * (1 - max_padding) - 1:
            end -= 1
        yield order[start:end]
        start = end
