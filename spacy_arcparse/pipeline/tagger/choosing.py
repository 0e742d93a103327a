"""Choosing one whole tag for each word, within what is known of it already."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import MASKED, Array, Indices
from ..head import Encoded
from .tags import Columns

_BLOCK_WORDS = 256  # words are scored this many at a time, so their logits stay in the CPU's cache


class Group(NamedTuple):
    """The words of a batch that choose from the same tags."""

    rows: Indices
    known: Columns  # [words, column]: the gold columns, or those that are given
    among: Indices | None  # the tags to choose from, or None for all of the pipe's


def best_tags(batch: Encoded, group: Group, tags: Columns) -> Indices:
    """For each word of the group, the index in `tags` of the best tag that agrees with its known
    columns."""
    chosen = np.empty_like(group.rows)
    for start in range(0, len(group.rows), _BLOCK_WORDS):
        block = slice(start, start + _BLOCK_WORDS)
        logits, offered = score_tags(batch, group.rows[block], group.among, tags)
        if np.count_nonzero(group.known[block]):
            logits[disagreeing(group.known[block], offered)] = MASKED
        chosen[block] = logits.argmax(axis=1)
    return chosen if group.among is None else group.among[chosen]


def score_tags(
    batch: Encoded, rows: Indices, among: Indices | None, tags: Columns
) -> tuple[Array, Columns]:
    """The logits [words, offered tags] of the words in the ascending `rows`, and the offered tags'
    columns. `among` names the offered tags, and None offers all."""
    is_one_run = len(rows) and rows[-1] - rows[0] == len(rows) - 1  # then no copy is needed
    vectors = batch.vectors[rows[0] : rows[-1] + 1] if is_one_run else batch.vectors_of(rows)
    if among is None:
        return batch.run("score_tags", vectors), tags
    return batch.run("score_some_tags", vectors, among), tags[among]


def disagreeing(known: Columns, tags: Columns) -> NDArray[np.bool_]:
    """Whether each tag contradicts each word's known columns, [words, tags].

    The columns apply in turn, and one that would leave a word no tag is passed over.
    """
    distinct, kinds = np.unique(known, axis=0, return_inverse=True)
    allowed = np.ones((len(distinct), len(tags)), bool)
    for wanted, offered in zip(distinct.T, tags.T, strict=True):
        narrowed = allowed & (wanted[:, None] == offered)
        applies = (wanted != 0) & narrowed.any(axis=1)
        allowed[applies] = narrowed[applies]
    return ~allowed[kinds.ravel()]
