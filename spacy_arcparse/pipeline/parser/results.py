"""A parse as users get it: confidences on the Doc, and the scored trees of `best_trees`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Span

from ...arrays import Indices
from ...doc import storage
from ...doc.sentence_blocks import SentenceBlocks
from ...doc.tokens import Tokens
from ...doc.trees import UNSPECIFIED
from ..confidence import calibrated
from .forest import Parse


class ScoredTree(NamedTuple):
    """One parse of a sentence, with an entry for each of its tokens."""

    heads: list[int]  # indices in the Doc, as `token.head.i`
    deps: list[str]
    score: float


def scored_tree(
    span: Span, words: list[int], word_heads: Indices, labels: list[str], score: float
) -> ScoredTree:
    """The parse of the tokens `words` as a tree over all the span's tokens, whitespace included."""
    arcs = {
        index: (words[head - 1] if head else index, label)
        for index, head, label in zip(words, word_heads, labels, strict=True)
    }
    heads, deps = [], []
    latest = words[0]  # whitespace hangs on the word before it
    for index in range(span.start, span.end):
        latest = index if index in arcs else latest
        head, dep = arcs.get(index, (latest, UNSPECIFIED))
        heads.append(head)
        deps.append(dep)
    return ScoredTree(heads, deps, score)


def write_confidences(
    tokens: Tokens,
    sentences: Sequence[Indices],
    parse: Parse,
    calibration: Mapping[str, list[float]],
) -> NDArray[np.float64]:
    """Store the calibrated confidences of heads and labels on the Docs, and return their products
    [words]."""
    of_heads = calibrated(calibration.get("head"), parse.head_probabilities)
    of_labels = calibrated(
        calibration.get("dep"), parse.label_probabilities, parse.head_probabilities
    )
    blocks = SentenceBlocks(tokens, sentences)
    blocks.store_floats(storage.HEAD_CONFIDENCE, of_heads)
    blocks.store_floats(storage.DEP_CONFIDENCE, of_labels)
    return of_heads * of_labels
