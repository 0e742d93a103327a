"""The figures of a group of matches: its rate, its logDice, and its keyness in a comparison.

In a comparison, `matches` and `words` each have a number for each of the two sides.
`counting.count_records` puts the figures into records, with `log_likelihood` as "keyness".
"""

import math
from collections.abc import Sequence

_MOST_LOGDICE = 14  # by the definition of logDice
_FOR_ZERO = 0.5  # stands for a count of 0 in a ratio, as is usual in corpus linguistics


def per_thousand(matches: int, words: int) -> float:
    return float(f"{1000 * matches / max(words, 1):.6g}")


def logdice(shared: int, frequencies: Sequence[int]) -> float | None:
    """How strongly words go together, from their `shared` count and the frequency of each.

    All are counts of words, so `shared` is at most each frequency, and the result is at most 14.
    """
    if not (shared and frequencies):
        return None
    return round(_MOST_LOGDICE + math.log2(len(frequencies) * shared / sum(frequencies)), 4)


def log_likelihood(matches: Sequence[int], words: Sequence[int]) -> float | None:
    """The G statistic of the table that has each side's matches and its other words.

    It is None where there is no such table, as when a side has more matches than words.
    """
    table = [(own, size - own) for own, size in zip(matches, words, strict=True)]
    if not all(words) or any(others < 0 for _, others in table):
        return None
    totals = [sum(column) for column in zip(*table, strict=True)]
    terms = (
        cell * math.log(cell * sum(words) / (size * total))
        for row, size in zip(table, words, strict=True)
        for cell, total in zip(row, totals, strict=True)
        if cell
    )
    return max(2 * sum(terms), 0.0)  # rounding can take the sum just below zero


def log_ratio(matches: Sequence[int], words: Sequence[int]) -> float | None:
    """The binary logarithm of the first side's rate over the second's."""
    if not all(words):
        return None
    first, second = ((own or _FOR_ZERO) / size for own, size in zip(matches, words, strict=True))
    return round(math.log2(first / second), 4)
