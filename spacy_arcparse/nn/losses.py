"""Losses, summed over words as spaCy's own are. A target of UNKNOWN gives none."""

from dataclasses import replace

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from ..arrays import UNKNOWN, Floats, Indices
from ..runtime.arc_scores import ArcScores
from ..trees.search import force_arc, marginals
from .tensors import as_indices


def cross_entropy(logits: Tensor, targets: ArrayLike) -> Tensor:
    """logits [items, classes], targets [items]."""
    classes = as_indices(targets, logits.device)
    return nn.functional.cross_entropy(logits, classes, ignore_index=UNKNOWN, reduction="sum")


def anchored_cross_entropy(
    logits: Tensor, earlier: Floats, targets: Indices, hold: float
) -> Tensor:
    """A loss that corrects a model's errors, and holds the model to its `earlier` output elsewhere.

    An item that the `earlier` logits have right, or that has no target, gets the KL divergence from
    them, times `hold`. Any other gets the cross-entropy.

    logits [items, classes], earlier [items, the first of those classes], targets [items].
    """
    is_held = (targets == UNKNOWN) | (earlier.argmax(axis=1) == targets)
    present = logits[is_held.nonzero()[0]].log_softmax(dim=1)[:, : earlier.shape[1]]
    wanted = torch.from_numpy(earlier[is_held]).to(logits).softmax(dim=1)
    drift = nn.functional.kl_div(present, wanted, reduction="sum")
    return hold * drift + cross_entropy(logits, np.where(is_held, UNKNOWN, targets))


def tree_crf_loss(scores: ArcScores, heads: Indices, projective: bool) -> Tensor:
    """Minus the log probability of the trees that have the known `heads` [words].

    Its gradient is the arcs' marginals over all trees, less their marginals over the trees with
    those heads. The marginals are computed in NumPy, and a surrogate term hands them to autograd.
    """
    value = 0.0
    gradient = np.zeros(scores.heads.shape, np.float32)
    surrogate = scores.heads.new_zeros(())
    on_host = replace(
        scores,
        heads=scores.heads.numpy(force=True),
        siblings=[own.numpy(force=True) for own in scores.siblings],
    )
    for index, rows in enumerate(scores.spans):
        matrix, siblings = on_host.of_sentence(index)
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
        if all_siblings is not None and gold_siblings is not None:
            difference = torch.from_numpy(all_siblings - gold_siblings)[1:, :, 1:]
            surrogate = surrogate + (scores.siblings[index] * difference.to(scores.heads)).sum()
    surrogate = surrogate + (scores.heads * torch.from_numpy(gradient).to(scores.heads)).sum()
    return surrogate - surrogate.detach() + value
