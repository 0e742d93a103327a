"""Losses, summed over words as spaCy's own are. A target of UNKNOWN gives none."""

import numpy as np
import torch
from torch import Tensor, nn

from ..trees.search import force_arc, marginals
from .layout import Layout
from .scores import ArcScores

UNKNOWN = -1


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """logits [items, classes], targets [items]."""
    return nn.functional.cross_entropy(logits, targets, ignore_index=UNKNOWN, reduction="sum")


def anchored_cross_entropy(logits: Tensor, earlier: Tensor, targets: Tensor, hold: float) -> Tensor:
    """An item that the `earlier` logits have right, or that has no target, is held to them.
    It weighs `hold` times as much as one that is corrected.

    logits [items, classes], earlier [items, the first of those classes], targets [items].
    """
    is_held = (targets == UNKNOWN) | (earlier.argmax(dim=1) == targets)
    present = logits[is_held].log_softmax(dim=1)[:, : earlier.shape[1]]
    drift = nn.functional.kl_div(present, earlier[is_held].softmax(dim=1), reduction="sum")
    return hold * drift + cross_entropy(logits, targets.masked_fill(is_held, UNKNOWN))


def tree_crf_loss(scores: ArcScores, heads: Tensor, layout: Layout, projective: bool) -> Tensor:
    """Minus the log probability of the trees that have the known `heads` [words].

    Its gradient is the marginals over all trees less the marginals over those.
    """
    value = 0.0
    gradient = np.zeros(scores.heads.shape, np.float32)
    surrogate = scores.heads.new_zeros(())
    start = 0
    for index, (matrix, siblings) in enumerate(scores.by_sentence(layout)):
        rows = slice(start, start := start + len(matrix) - 1)
        narrowed = matrix.copy()
        for word, head in enumerate(heads[rows].tolist(), 1):
            if head != UNKNOWN:
                force_arc(narrowed, word, head)
        gold_total, gold_arcs, gold_siblings = marginals(narrowed, projective, siblings)
        if gold_total == -np.inf:
            continue
        total, all_arcs, all_siblings = marginals(matrix, projective, siblings)
        value += total - gold_total
        gradient[rows, : len(matrix)] = (all_arcs - gold_arcs)[1:]
        if scores.siblings and all_siblings is not None and gold_siblings is not None:
            difference = torch.from_numpy(all_siblings - gold_siblings).to(scores.heads)
            surrogate = surrogate + (scores.siblings[index] * difference).sum()
    surrogate = surrogate + (scores.heads * torch.from_numpy(gradient).to(scores.heads)).sum()
    return surrogate - surrogate.detach() + value
