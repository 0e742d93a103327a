"""Trees whose arcs do not cross: Eisner's chart, first and second order.

One recurrence serves the best tree (max) and the partition function (sum). Sibling scores are
`siblings[dependent, head, sibling]`, where the sibling is the head's next child towards the head.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..extras import require_train_extra

require_train_extra("Eisner's decoder", "numba")

from numba import njit  # noqa: E402

Scores = NDArray[np.float64]

# The kinds of chart item. Each spans the words from `start` to `end`, in either direction.
_PAIR = 0  # two finished halves, of `start` and of `end`, that meet between them
_ARC = 1  # `start` heads `end`
_HALF = 2  # `start` with all its descendants as far as `end`
_TREE = 3  # the whole sentence, which is the chart's last item
_NO_SIBLINGS = np.zeros((0, 0, 0))


def _compiled(function: Callable) -> Callable:
    """Compile with Numba, and keep the result on disk if that is possible."""
    try:
        return njit(cache=True)(function)
    except RuntimeError:  # Numba has found no folder that it may write to
        return njit(function)


def eisner(scores: Scores, siblings: Scores | None = None) -> NDArray[np.int64]:
    """The heads of the best projective tree with one root, or an empty array if there is none."""
    best, used, _ = _run_chart(scores, _NO_SIBLINGS if siblings is None else siblings, True)
    return used[1:].argmax(axis=1) if best > -np.inf else np.empty(0, np.int64)


def projective_marginals(
    scores: Scores, siblings: Scores | None = None
) -> tuple[float, Scores, Scores]:
    """The log partition function, and the marginals of arcs and of siblings."""
    return _run_chart(scores, _NO_SIBLINGS if siblings is None else siblings, False)


@_compiled
def _derivations(
    kind: int,
    start: int,
    end: int,
    chart: Scores,
    scores: Scores,
    siblings: Scores,
    parts: NDArray[np.int64],
    values: Scores,
) -> int:
    """List the ways to build a chart item, and return their number.

    Each way puts two smaller items into `parts` [way, 2], as places in the flat `chart`, and its
    score into `values` [way].
    """
    size = len(scores)
    pair, arc, half = _PAIR * size * size, _ARC * size * size, _HALF * size * size
    nothing = half  # the root's own empty half, which scores 0
    step = 1 if end > start else -1
    count = abs(end - start)
    if kind == _PAIR:
        # pair(i, j) = half(i, m) + half(j, m + 1)
        for way in range(count):
            parts[way, 0] = half + start * size + start + way
            parts[way, 1] = half + end * size + start + way + 1
            values[way] = 0.0
    elif kind == _ARC and not len(siblings):
        # arc(h, d) = score + pair(h, d)
        count = 1
        parts[0, 0], parts[0, 1] = pair + min(start, end) * size + max(start, end), nothing
        values[0] = scores[end, start]
    elif kind == _ARC:
        # arc(h, d) = score + half(d, next to h), or score + arc(h, s) + pair(s, d) + sibling
        parts[0, 0], parts[0, 1] = half + end * size + start + step, nothing
        values[0] = scores[end, start]
        for way in range(1, count):
            sibling = start + step * way
            parts[way, 0] = arc + start * size + sibling
            parts[way, 1] = pair + min(sibling, end) * size + max(sibling, end)
            values[way] = scores[end, start] + siblings[end, start, sibling]
    elif kind == _HALF:
        # half(h, e) = arc(h, d) + half(d, e)
        for way in range(count):
            dependent = start + step * (way + 1)
            parts[way, 0] = arc + start * size + dependent
            parts[way, 1] = half + dependent * size + end
            values[way] = 0.0
    else:
        # tree = score of the root word r + half(r, 1) + half(r, n)
        count = size - 1
        for way in range(count):
            parts[way, 0] = half + (way + 1) * size + 1
            parts[way, 1] = half + (way + 1) * size + count
            values[way] = scores[way + 1, 0]
    for way in range(count):
        values[way] += chart[parts[way, 0]] + chart[parts[way, 1]]
    return count


@_compiled
def _items_by_width(size: int) -> list[tuple[int, int, int]]:
    """Every item, after all those that it can be built from."""
    items = []
    for width in range(1, size - 1):
        for left in range(1, size - width):
            items.append((_PAIR, left, left + width))
            for kind in range(_ARC, _HALF + 1):
                items.append((kind, left, left + width))
                items.append((kind, left + width, left))
    items.append((_TREE, 0, 0))
    return items


@_compiled
def _run_chart(scores: Scores, siblings: Scores, best_only: bool) -> tuple[float, Scores, Scores]:
    """The total score, and its gradient by arc and by sibling.

    With `best_only`, the total is the best tree's score, and the gradient is 1 for that tree's
    parts and 0 for all others. Otherwise they are the log partition function and the marginals.
    """
    size = len(scores)
    items = _items_by_width(size)
    chart = np.zeros(_TREE * size * size + 1)
    parts, values = np.empty((size, 2), np.int64), np.empty(size)
    for kind, start, end in items:
        count = _derivations(kind, start, end, chart, scores, siblings, parts, values)
        total = values[:count].max()
        if not best_only and count > 1 and total > -np.inf:
            mass = 0.0
            for way in range(count):
                mass += np.exp(values[way] - total)
            total += np.log(mass)
        chart[(kind * size + start) * size + end] = total

    # The backward pass hands each item's share of the total down to the items that built it.
    shares = np.zeros_like(chart)
    shares[-1] = 1.0 if chart[-1] > -np.inf else 0.0
    arc_shares, sibling_shares = np.zeros(scores.shape), np.zeros(siblings.shape)
    for kind, start, end in items[::-1]:
        item = (kind * size + start) * size + end
        if shares[item] == 0.0:
            continue
        count = _derivations(kind, start, end, chart, scores, siblings, parts, values)
        first = values[:count].argmax() if best_only else 0
        for way in range(first, first + 1 if best_only else count):
            share = shares[item] * np.exp(values[way] - chart[item])
            shares[parts[way, 0]] += share
            shares[parts[way, 1]] += share
            if kind == _TREE:
                arc_shares[way + 1, 0] += share
            elif kind == _ARC:
                arc_shares[end, start] += share
                if way:
                    sibling_shares[end, start, start + (way if end > start else -way)] += share
    return chart[-1], arc_shares, sibling_shares
