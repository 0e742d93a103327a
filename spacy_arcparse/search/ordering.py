"""Sorting the records of a search or a count by one of their columns."""

from collections.abc import Callable, Collection
from typing import Any

from ..errors import InputError
from ..lang.spelling import fold
from .counting import COMPARED_FIGURES, FIGURES


def sort_key(column: str, columns: Collection[str]) -> Callable[[dict[str, Any]], tuple]:
    """The key that sorts records by `column`, which must be one of their `columns`.

    A count's figures go from the highest down, other numbers from the lowest up, and text by the
    alphabet. Blanks come last. `left` goes by the word next to the match. `keyness` puts what is
    rarer than on the other side of the comparison after all that is commoner.
    """
    named = (own for own in (column, f"document.{column}", f"{column}.label") if own in columns)
    if (name := next(named, None)) is None:
        raise InputError(f"cannot sort by {column!r}: the columns are {', '.join(columns)}")

    def key(record: dict[str, Any]) -> tuple:
        if (value := record[name]) is None:
            return (2,)
        if name in (*FIGURES, *COMPARED_FIGURES):
            is_rarer = name == "keyness" and record["per_thousand"] < record["other_per_thousand"]
            return 0, value if is_rarer else -value
        if isinstance(value, int | float) or str(value).isdecimal():
            return 0, float(value)
        words = fold(str(value)).split()
        return 1, words[::-1] if name == "left" else words

    return key
