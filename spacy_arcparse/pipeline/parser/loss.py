"""What the parser learns from an example, and its loss."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from spacy.training import Example
from torch import Tensor

from ...arrays import Indices
from ...doc.examples import UNSURE_BOUNDARIES, AlignedExample
from ...doc.sentences import local_heads
from ...doc.tokens import NO_HEAD
from ...doc.trees import ROOT
from ...nn.layout import Layout
from ...nn.losses import UNKNOWN, anchored_cross_entropy, cross_entropy, tree_crf_loss
from ...nn.scores import ArcScores
from ...treebank.sentence import BLANK
from ...trees.properties import is_tree
from ...trees.pseudo_projective import lift, plain_label
from ..head import Encoded
from .decoding import score_arcs, score_boundaries
from .forest import Decoding
from .labels import LabelSet

# A stronger hold on labels would keep a new one from being learned.
_HOLD_OF_HEADS, _HOLD_OF_LABELS = 16.0, 3.5


class GoldTree(NamedTuple):
    rows: Indices
    heads: list[int]  # or NO_HEAD
    labels: list[str]  # or ""


class GoldGaps(NamedTuple):
    """Pairs of neighbouring words. Each field is [pairs]."""

    before: Indices
    after: Indices
    is_boundary: Indices


class Guess(NamedTuple):
    """Each word's likeliest head and label, which need not make a tree."""

    heads: list[int]
    labels: list[str]


def gold_trees(example: Example, aligned: AlignedExample, first_row: int = 0) -> Iterator[GoldTree]:
    """The sentences that have any gold head."""
    sentences = aligned.sentences
    for words, heads in zip(sentences, local_heads(aligned.heads, sentences), strict=True):
        if max(heads) != NO_HEAD:
            deps = (example.reference[gold].dep_ for gold in aligned.to_gold[words].tolist())
            yield GoldTree(words + first_row, heads, list(map(_gold_label, heads, deps)))


def made_projective(tree: GoldTree, *, with_marks: bool) -> GoldTree:
    """The tree with its crossing arcs lifted, if it is whole."""
    if NO_HEAD in tree.heads or not is_tree(tree.heads):
        return tree
    heads, marked = lift(tree.heads, tree.labels)
    labels = [
        new if old and with_marks else old for old, new in zip(tree.labels, marked, strict=True)
    ]
    return GoldTree(tree.rows, heads, labels)


def gold_gaps(example: Example, aligned: AlignedExample, first_row: int) -> GoldGaps:
    """The gaps for which the example says whether a sentence ends there."""
    rows, flags = aligned.words + first_row, aligned.flags[1:]
    is_known = (flags != 0) & (UNSURE_BOUNDARIES not in example.reference.user_data)
    return GoldGaps(
        rows[:-1][is_known], rows[1:][is_known], (flags[is_known] == 1).astype(np.int64)
    )


def boundary_loss(batch: Encoded, gaps: Sequence[GoldGaps]) -> Tensor:
    before, after, is_boundary = map(np.concatenate, zip(*gaps, strict=True))
    return cross_entropy(score_boundaries(batch, before, after), batch.indices(is_boundary))


def tree_loss(
    batch: Encoded,
    gold: Sequence[GoldTree],
    labels: LabelSet,
    decoding: Decoding,
    anchor: Encoded | None = None,
) -> tuple[Tensor, dict[int, Guess]]:
    """The loss, and the guess for each of the gold trees.

    `anchor` is the batch in an earlier state of the parser, which then holds what it has right.
    A CRF has no anchor, since its scores are no probabilities of single arcs.
    """
    loss, sentences = batch.vectors.new_zeros(()), [tree.rows for tree in gold]
    guesses: dict[int, Guess] = {}
    anchored = score_arcs(anchor, sentences, decoding) if anchor and not decoding.crf else None
    for chunk, scores in score_arcs(batch, sentences, decoding):
        trees = [gold[member] for member in chunk.members]
        heads = batch.indices([head for tree in trees for head in tree.heads])
        label_ids = batch.indices([labels.id_of(name) for tree in trees for name in tree.labels])
        label_ids = label_ids.masked_fill(heads == NO_HEAD, UNKNOWN)
        if anchored:
            with torch.no_grad():
                _, earlier = next(anchored)
            loss = loss + _anchored_loss(scores, earlier, heads, label_ids)
        else:
            loss = loss + _gold_loss(scores, heads, label_ids, chunk.layout, decoding)
        guess = _guess(scores, labels)
        for member, span in zip(chunk.members, chunk.spans, strict=True):
            guesses[member] = Guess(guess.heads[span], guess.labels[span])
    return loss, guesses


def _gold_loss(
    scores: ArcScores, heads: Tensor, label_ids: Tensor, layout: Layout, decoding: Decoding
) -> Tensor:
    """heads and label_ids [words]."""
    if decoding.crf:
        loss = tree_crf_loss(scores, heads, layout, decoding.projective)
    else:
        loss = cross_entropy(scores.heads, heads)
    if decoding.filter_loss and scores.filter is not None:
        loss = loss + cross_entropy(scores.filter, heads)
    return loss + cross_entropy(scores.label(heads.clamp(min=0)[:, None]).squeeze(1), label_ids)


def _anchored_loss(
    scores: ArcScores, earlier: ArcScores, heads: Tensor, label_ids: Tensor
) -> Tensor:
    loss = anchored_cross_entropy(scores.heads, earlier.heads, heads, _HOLD_OF_HEADS)
    if scores.filter is not None and earlier.filter is not None:
        loss = loss + anchored_cross_entropy(scores.filter, earlier.filter, heads, _HOLD_OF_HEADS)
    labelled = torch.where(heads == NO_HEAD, earlier.heads.argmax(dim=1), heads)[:, None]
    with torch.no_grad():
        earlier_logits = earlier.label(labelled).squeeze(1)
    return loss + anchored_cross_entropy(
        scores.label(labelled).squeeze(1), earlier_logits, label_ids, _HOLD_OF_LABELS
    )


@torch.no_grad()
def _guess(scores: ArcScores, labels: LabelSet) -> Guess:
    heads = scores.heads.argmax(dim=1)
    label_ids = scores.label(heads[:, None]).argmax(dim=2).flatten().tolist()
    return Guess(heads.tolist(), [plain_label(labels.names[label]) for label in label_ids])


def _gold_label(head: int, dep: str) -> str:
    if not head:
        return ROOT
    return "" if head == NO_HEAD or dep in (BLANK, ROOT) else dep
