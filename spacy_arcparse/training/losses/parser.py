"""The parser's losses: for sentence boundaries, and for the heads and labels of trees."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ...arrays import UNKNOWN, Array, Indices
from ...doc.tokens import NO_HEAD
from ...nn.losses import anchored_cross_entropy, cross_entropy, tree_crf_loss
from ...pipeline.head import Encoded
from ...pipeline.parser.decoding import score_arcs, score_boundaries
from ...pipeline.parser.forest import Decoding
from ...pipeline.parser.gold import GoldGaps, GoldTree, Guess
from ...pipeline.parser.labels import LabelSet
from ...runtime.arc_scores import ArcScores
from ...trees.pseudo_projective import plain_label

# In `adapt`, how much a word that is held to the starting parser weighs against one that is
# corrected. A stronger hold on labels would keep a new label from being learned.
_HOLD_OF_HEADS, _HOLD_OF_LABELS = 16.0, 3.5


def boundary_loss(batch: Encoded, gaps: Sequence[GoldGaps]) -> Tensor:
    before, after, is_boundary = map(np.concatenate, zip(*gaps, strict=True))
    return cross_entropy(score_boundaries(batch, before, after), is_boundary)


def tree_loss(
    batch: Encoded,
    gold: Sequence[GoldTree],
    labels: LabelSet,
    decoding: Decoding,
    anchor: Encoded | None = None,
) -> tuple[Tensor, dict[int, Guess]]:
    """The loss, and the parser's guess for each of the gold trees, by its index.

    `anchor` is the batch as an earlier state of the parser encoded it. The parser is then held to
    that state's probabilities wherever those are right. A CRF ignores the anchor, since its scores
    are no probabilities of single arcs.
    """
    loss, sentences = batch.vectors.new_zeros(()), [tree.rows for tree in gold]
    guesses: dict[int, Guess] = {}
    anchored = score_arcs(anchor, sentences, decoding) if anchor and not decoding.crf else None
    for chunk, scores in score_arcs(batch, sentences, decoding):
        trees = [gold[member] for member in chunk.members]
        heads = np.array([head for tree in trees for head in tree.heads])
        label_ids = np.array([labels.id_of(name) for tree in trees for name in tree.labels])
        label_ids[heads == NO_HEAD] = UNKNOWN
        earlier = next(anchored)[1] if anchored else None
        loss = loss + _arc_loss(scores, earlier, heads, label_ids, decoding)
        guess = _guess(scores, labels)
        for member, span in zip(chunk.members, chunk.spans, strict=True):
            guesses[member] = Guess(guess.heads[span], guess.labels[span])
    return loss, guesses


def _arc_loss(
    scores: ArcScores,
    earlier: ArcScores | None,
    heads: Indices,
    label_ids: Indices,
    decoding: Decoding,
) -> Tensor:
    """The loss of one chunk's heads, filter and labels. `heads` and `label_ids` are [words]."""
    if decoding.crf:
        loss = tree_crf_loss(scores, heads, decoding.projective)
    else:
        loss = _held_loss(scores.heads, earlier and earlier.heads, heads, _HOLD_OF_HEADS)
    if decoding.filter_loss:
        loss = loss + _held_loss(scores.filter, earlier and earlier.filter, heads, _HOLD_OF_HEADS)
    stand_ins = earlier.heads.argmax(axis=1) if earlier else 0
    labelled = np.where(heads == NO_HEAD, stand_ins, heads)[:, None]
    logits, earlier_logits = (own and own.label(labelled)[:, 0] for own in (scores, earlier))
    return loss + _held_loss(logits, earlier_logits, label_ids, _HOLD_OF_LABELS)


def _held_loss(logits: Array, earlier: Array | None, targets: Indices, hold: float) -> Tensor:
    if earlier is None:
        return cross_entropy(logits, targets)
    return anchored_cross_entropy(logits, earlier, targets, hold)


@torch.no_grad()
def _guess(scores: ArcScores, labels: LabelSet) -> Guess:
    heads = scores.heads.argmax(dim=1)
    label_ids = scores.label(heads[:, None]).argmax(dim=2).flatten().tolist()
    return Guess(heads.tolist(), [plain_label(labels.names[label]) for label in label_ids])
