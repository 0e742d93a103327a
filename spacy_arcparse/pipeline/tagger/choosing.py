"""Choosing one whole tag for each word, within what is known of it already."""

import numpy as np
import torch
from torch import Tensor

from ...arrays import Indices
from ...nn.layout import MASKED
from ..head import Encoded
from .tags import Columns

_BLOCK_WORDS = 256  # their logits stay in the processor's cache


def tag_loss(batch: Encoded, rows: Indices, gold: Columns, tags: Columns) -> Tensor:
    """Minus the log probability of the tags that agree with the gold columns."""
    logits = batch.module(batch.select(rows))
    return (logits.logsumexp(dim=1) - _narrow(logits, gold, tags).logsumexp(dim=1)).sum()


@torch.inference_mode()
def best_tags(batch: Encoded, rows: Indices, given: Columns, tags: Columns) -> Indices:
    """[words], into `tags`."""
    chosen = np.empty_like(rows)
    for start in range(0, len(rows), _BLOCK_WORDS):
        block = slice(start, start + _BLOCK_WORDS)
        logits = batch.module(batch.select(rows[block]))
        if given[block].any():
            logits = _narrow(logits, given[block], tags)
        chosen[block] = logits.numpy(force=True).argmax(axis=1)
    return chosen


def _narrow(logits: Tensor, known: Columns, tags: Columns) -> Tensor:
    """Mask the tags that disagree. A column that would leave no tag is passed over."""
    distinct, kinds = np.unique(known, axis=0, return_inverse=True)
    allowed = np.ones((len(distinct), len(tags)), bool)
    for wanted, offered in zip(distinct.T, tags.T, strict=True):
        narrowed = allowed & (wanted[:, None] == offered)
        applies = (wanted != 0) & narrowed.any(axis=1)
        allowed[applies] = narrowed[applies]
    return logits.masked_fill(torch.from_numpy(~allowed[kinds.ravel()]).to(logits.device), MASKED)
