"""The parser's loss."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..nn.losses import UNKNOWN, cross_entropy, tree_crf_loss
from .head import Encoded
from .parsing import Decoding, score_arcs, score_boundaries
from .windowed import on_device
from .words import Indices


class GoldTree(NamedTuple):
    rows: Indices
    heads: list[int]  # or UNKNOWN
    labels: list[int]  # or UNKNOWN


def boundary_loss(batch: Encoded, before: Indices, after: Indices, is_boundary: Indices) -> Tensor:
    return cross_entropy(score_boundaries(batch, before, after), on_device(is_boundary))


def tree_loss(
    batch: Encoded, gold: Sequence[GoldTree], decoding: Decoding
) -> tuple[Tensor, dict[int, tuple[list[int], list[int]]]]:
    """The loss, and by sentence the likeliest heads and labels, which need not be a tree."""
    loss = batch.vectors.new_zeros(())
    guesses: dict[int, tuple[list[int], list[int]]] = {}
    for chunk, scores in score_arcs(batch, [tree.rows for tree in gold], decoding):
        heads = on_device(np.concatenate([gold[member].heads for member in chunk.members]))
        labels = on_device(np.concatenate([gold[member].labels for member in chunk.members]))
        if decoding.crf:
            loss = loss + tree_crf_loss(scores, heads, chunk.layout, decoding.projective)
        else:
            loss = loss + cross_entropy(scores.heads, heads)
        if scores.filter is not None:
            loss = loss + cross_entropy(scores.filter, heads)
        logits = scores.label(heads.clamp(min=0)[:, None]).squeeze(1)
        loss = loss + cross_entropy(logits, labels.masked_fill(heads == UNKNOWN, UNKNOWN))
        with torch.no_grad():
            likeliest = scores.heads.argmax(dim=1)
            guessed = (
                likeliest.tolist(),
                scores.label(likeliest[:, None]).argmax(dim=2).flatten().tolist(),
            )
        guesses |= {member: (guessed[0][span], guessed[1][span]) for member, span in chunk.spans()}
    return loss, guesses
