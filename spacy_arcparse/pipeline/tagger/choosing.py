"""Choosing one whole tag for each word, within what is known of it already."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import MASKED, Array, Indices
from ..head import Encoded
from .tags import Columns

_BLOCK_WORDS = 256  # their logits stay in the processor's cache


class Group(NamedTuple):
    """The words of a batch that choose from the same tags."""

    rows: Indices
    known: Columns  # [words, column]: the gold columns, or those that are given
    among: Indices | None  # None for all of the pipe's tags


def best_tags(batch: Encoded, group: Group, tags: Columns) -> Indices:
    """[words], into `tags`."""
    chosen = np.empty_like(group.rows)
    for start in range(0, len(group.rows), _BLOCK_WORDS):
        block = slice(start, start + _BLOCK_WORDS)
        logits, offered = score_tags(batch, group.rows[block], group.among, tags)
        if group.known[block].any():
            logits[disagreeing(group.known[block], offered)] = MASKED
        chosen[block] = logits.argmax(axis=1)
    return chosen if group.among is None else group.among[chosen]


def score_tags(
    batch: Encoded, rows: Indices, among: Indices | None, tags: Columns
) -> tuple[Array, Columns]:
    """Logits [words, offered tags], and those tags."""
    if among is None:
        return batch.run("score_tags", batch.vectors[rows]), tags
    return batch.run("score_some_tags", batch.vectors[rows], among), tags[among]


def disagreeing(known: Columns, tags: Columns) -> NDArray[np.bool_]:
    """[words, tags]. A column that would leave no tag is passed over."""
    distinct, kinds = np.unique(known, axis=0, return_inverse=True)
    allowed = np.ones((len(distinct), len(tags)), bool)
    for wanted, offered in zip(distinct.T, tags.T, strict=True):
        narrowed = allowed & (wanted[:, None] == offered)
        applies = (wanted != 0) & narrowed.any(axis=1)
        allowed[applies] = narrowed[applies]
    return ~allowed[kinds.ravel()]
