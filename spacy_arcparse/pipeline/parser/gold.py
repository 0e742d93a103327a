"""What the parser learns from an example: gold trees and gold sentence boundaries.

Both are given in the rows of the predicted Docs, so they can index a batch's vectors. Whatever the
example leaves open is marked as unknown or left out.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from spacy.training import Example

from ...arrays import Indices
from ...doc.examples import UNSURE_BOUNDARIES, AlignedExample
from ...doc.sentences import local_heads
from ...doc.tokens import NO_HEAD
from ...doc.trees import ROOT
from ...treebank.sentence import BLANK
from ...trees.properties import is_tree
from ...trees.pseudo_projective import lift


class GoldTree(NamedTuple):
    rows: Indices
    heads: list[int]  # as CoNLL-U counts them, with NO_HEAD for an unknown one
    labels: list[str]  # with "" for an unknown one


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
    """The tree with its crossing arcs lifted. An incomplete tree is returned as it is. With
    `with_marks`, the labels record the lifts, so that decoding can undo them."""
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


def _gold_label(head: int, dep: str) -> str:
    if not head:
        return ROOT
    return "" if head == NO_HEAD or dep in (BLANK, ROOT) else dep
