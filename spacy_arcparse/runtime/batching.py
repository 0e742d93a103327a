"""Cutting a long text into overlapping windows, and grouping items into batches, so that the memory
and time of each stay bounded."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Window(NamedTuple):
    """A stretch of words that an encoder reads together.

    It reads the words from `start` to `end`. Those in `kept` take their vectors from this window,
    and the others are only context.
    """

    start: int
    end: int
    kept: range

    def shifted(self, by: int) -> "Window":
        kept = range(self.kept.start + by, self.kept.stop + by)
        return Window(self.start + by, self.end + by, kept)


def cut_windows(costs: NDArray[np.int64], limit: int, margin: int) -> Iterator[Window]:
    """Cover words with these `costs` [words] by windows that cost at most `limit` each.

    Up to `margin` of that cost is context on each side. Every word is kept by exactly one window.
    """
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
    """Group the indices of `lengths` into batches, the longest items first.

    With its padding, a batch has at most `max_words` words and costs at most `max_cost`, where an
    item costs length ** `power`. An item that exceeds these by itself is a batch of its own. No
    item is padded by more than one word plus the share `max_padding` of the batch's longest.
    """
    if len(lengths) == 1:
        yield [0]
        return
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
