"""The scored trees of one sentence, under the user's constraints.

This module also has the types that decoding passes around: its options (`Decoding`), a sentence to
parse (`Request`) and the result (`Parse`).
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Indices
from ...doc.trees import ROOT
from ...errors import InputError
from ...runtime.arc_scores import Matrix
from ...trees.pseudo_projective import restore
from ...trees.search import best_tree, force_arc, marginals, ranked_trees
from .labels import LabelSet, exclusive_groups, make_arguments_unique

# A prediction's probability stays below 1, because only what the user has fixed is certain.
MAX_PROBABILITY = 1 - 1e-9


@dataclass(frozen=True, kw_only=True)
class Decoding:
    """The pipe's options that decide how trees are learned and decoded."""

    # All that is kept of the option `decoder`: true for Eisner's, and false for Chu-Liu-Edmonds. It
    # also decides which trees a CRF sums over, and whether a repair may make arcs cross.
    projective: bool
    crf: bool  # scores are normalized over whole trees, and else over each word's heads
    second_order: bool  # pairs of siblings are scored too
    mbr: bool  # minimum Bayes risk: the best tree is that with the most right heads expected
    unique_arguments: bool  # no head gets two subjects or two objects
    filter_loss: bool  # the filter that chooses the arcs to refine has a loss of its own

    @property
    def may_be_greedy(self) -> bool:
        """Whether each word's best head and label are the parse, if they make a tree."""
        return not (self.projective or self.crf or self.mbr or self.unique_arguments)


@dataclass
class Request:
    """A sentence to parse, with what the user has fixed in it. Words count from 1."""

    rows: Indices
    heads: dict[int, int] = field(default_factory=dict)
    labels: dict[int, str] = field(default_factory=dict)


class Parse(NamedTuple):
    """The labelled tree of one sentence, or those of several end to end. Each field is [words]."""

    heads: Indices
    labels: Indices  # into `LabelSet.written`
    head_probabilities: NDArray[np.float64]
    label_probabilities: NDArray[np.float64]

    def part(self, span: slice) -> "Parse":
        return Parse._make(column[span] for column in self)

    def put(self, span: slice, part: "Parse") -> None:
        for column, values in zip(self, part, strict=True):
            column[span] = values


class UnsatisfiableError(InputError):
    """No tree meets a request. The pipe turns this into an error that names the tokens."""

    def __init__(self, request: Request) -> None:
        super().__init__("no tree meets the constraints")
        self.request = request


class Forest:
    """All the trees that one sentence may have, given its arc scores and its request.

    `scores` [dependent, head] are what the decoder maximizes, with -inf for the arcs that the
    request rules out. `probabilities` [dependent, head] are the network's, without the constraints.
    With `crf` or `mbr` they are the arcs' marginals. `rivals` are the groups of words whose fixed
    labels forbid them to share a head.
    """

    def __init__(
        self,
        scores: Matrix,
        siblings: Matrix | None,
        request: Request,
        labels: LabelSet,
        decoding: Decoding,
    ) -> None:
        self.request, self.labels, self.decoding = request, labels, decoding
        self.scores, self.siblings = scores, siblings
        # Scores are shifted so that a tree's sum is its log probability.
        if decoding.crf:
            total, self.probabilities, _ = marginals(scores, decoding.projective, siblings)
            scores -= total / (len(scores) - 1)
        else:
            self.probabilities = np.exp(scores)
        if decoding.mbr:
            if not decoding.crf:
                self.probabilities = marginals(scores, decoding.projective)[1]
            self.scores = np.where(scores > -np.inf, self.probabilities, -np.inf)
            self.siblings = None
        for word, head in request.heads.items():
            force_arc(self.scores, word, head)
        for word, label in request.labels.items():
            if label != ROOT:
                self.scores[word, 0] = -np.inf
        self.rivals = exclusive_groups(request.labels) if decoding.unique_arguments else []

    def favour(self, word: int, log_probabilities: NDArray[np.float32]) -> None:
        """Weigh the heads of `word` by `log_probabilities` [head], which may be padded."""
        log_probabilities = log_probabilities[: len(self.scores)]
        if self.decoding.mbr:
            allowed = self.scores[word] > -np.inf
            self.scores[word, allowed] *= np.exp(log_probabilities)[allowed]
        else:
            self.scores[word] += log_probabilities

    def best(self) -> list[int]:
        """The heads of the best tree. Raises UnsatisfiableError if there is none."""
        if not self.rivals and (
            heads := best_tree(self.scores, self.decoding.projective, self.siblings)
        ):
            return heads
        return next(self.ranked())[1]

    def ranked(self) -> Iterator[tuple[float, list[int]]]:
        """Every tree's score and heads, best first. Raises UnsatisfiableError if there is none."""
        # If fixed arcs cross, Eisner's decoder finds no tree, and Chu-Liu-Edmonds takes over.
        attempts = (True, False) if self.decoding.projective else (False,)
        for projective in attempts:
            trees = ranked_trees(
                self.scores, projective, self.siblings if projective else None, self.rivals
            )
            if first := next(trees, None):
                yield first
                yield from trees
                return
        raise UnsatisfiableError(self.request)

    def label(self, heads: list[int], probabilities: NDArray[np.float64]) -> Parse:
        """Label the tree `heads`, given the labels' `probabilities` [word, label] under those
        heads. Arcs that the pseudo-projective transform has lifted are lowered again."""
        words = np.arange(len(heads))
        head_probabilities = self.probabilities[words + 1, heads].clip(0, MAX_PROBABILITY)
        names = [self.labels.names[index] for index in probabilities.argmax(axis=1).tolist()]
        if self.labels.is_marked:
            fixed = {*self.request.heads, *(word for group in self.rivals for word in group)}
            heads, names = restore(heads, names, fixed)
            probabilities = self.labels.merge_marked(probabilities)
        if self.decoding.unique_arguments:
            names = make_arguments_unique(
                heads, names, probabilities, self.labels.plain, self.request.labels
            )
        ids = [self.labels.plain_ids[name] for name in names]
        label_probabilities = probabilities[words, ids].clip(0, MAX_PROBABILITY)
        for word, name in self.request.labels.items():
            names[word - 1], label_probabilities[word - 1] = name, 1.0
        for word in self.request.heads:
            head_probabilities[word - 1] = 1.0
        return Parse(
            np.array(heads), self.labels.to_ids(names), head_probabilities, label_probabilities
        )
