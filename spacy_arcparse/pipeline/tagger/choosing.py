"""Choosing one whole tag for each word, within what is known of it already."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...arrays import Indices
from ...nn.layout import MASKED
from ..head import Encoded
from .tags import Columns

_BLOCK_WORDS = 256  # their logits stay in the processor's cache


class Group(NamedTuple):
    """The words of a batch that choose from the same tags."""

    rows: Indices
    known: Columns  # [words, column]: the gold columns, or those that are given
    among: Indices | None  # None for all of the pipe's tags


def tag_loss(batch: Encoded, group: Group, tags: Columns) -> Tensor:
    """Minus the log probability of the tags that agree with the gold columns."""
    logits, offered = _score(batch, group.rows, group.among, tags)
    return (logits.logsumexp(dim=1) - _narrow(logits, group.known, offered).logsumexp(dim=1)).sum()


def best_tags(batch: Encoded, group: Group, tags: Columns) -> Indices:
    """[words], into `tags`."""
    chosen = np.empty_like(group.rows)
    for start in range(0, len(group.rows), _BLOCK_WORDS):
        block = slice(start, start + _BLOCK_WORDS)
        logits, offered = _score(batch, group.rows[block], group.among, tags)
        if group.known[block].any():
            logits = _narrow(logits, group.known[block], offered)
        chosen[block] = logits.numpy(force=True).argmax(axis=1)
    return chosen if group.among is None else group.among[chosen]


def _score(
    batch: Encoded, rows: Indices, among: Indices | None, tags: Columns
) -> tuple[Tensor, Columns]:
    """Logits [words, offered tags], and those tags."""
    if among is None:
        return batch.module(batch.select(rows)), tags
    return batch.module(batch.select(rows), batch.indices(among)), tags[among]


def _narrow(logits: Tensor, known: Columns, tags: Columns) -> Tensor:
    """Mask the tags that disagree. A column that would leave no tag is passed over."""
    distinct, kinds = np.unique(known, axis=0, return_inverse=True)
    allowed = np.ones((len(distinct), len(tags)), bool)
    for wanted, offered in zip(distinct.T, tags.T, strict=True):
        narrowed = allowed & (wanted[:, None] == offered)
        applies = (wanted != 0) & narrowed.any(axis=1)
        allowed[applies] = narrowed[applies]
    return logits.masked_fill(torch.from_numpy(~allowed[kinds.ravel()]).to(logits.device), MASKED)
