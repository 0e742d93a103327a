"""From the parser's scores to labelled trees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..errors import InputError
from ..nn.scores import ArcScores, Matrix
from ..trees.pseudo_projective import restore
from ..trees.search import best_tree, force_arc, marginals, ranked_trees
from .head import Chunk, Encoded
from .labels import ROOT, LabelSet, exclusive_groups, make_arguments_unique
from .windowed import on_device
from .words import Indices, upos_ids

# Only what the user has fixed is certain.
_UNFIXED = 1 - 1e-9


@dataclass(frozen=True)
class Decoding:
    projective: bool
    crf: bool
    second_order: bool
    mbr: bool
    unique_arguments: bool


@dataclass
class Request:
    """A sentence to parse, with what the user has fixed in it. Words count from 1."""

    rows: Indices
    heads: dict[int, int] = field(default_factory=dict)
    labels: dict[int, str] = field(default_factory=dict)


class Parse(NamedTuple):
    heads: list[int]
    labels: list[str]
    head_probabilities: NDArray[np.float64]
    label_probabilities: NDArray[np.float64]


class UnsatisfiableError(InputError):
    def __init__(self, request: Request) -> None:
        super().__init__("no tree meets the constraints")
        self.request = request


def score_boundaries(batch: Encoded, before: Indices, after: Indices) -> Tensor:
    neighbours = (batch.vectors.index_select(0, on_device(rows)) for rows in (before, after))
    return batch.module.score_boundaries(*neighbours)


def score_arcs(
    batch: Encoded, sentences: Sequence[Indices], decoding: Decoding
) -> Iterator[tuple[Chunk, ArcScores]]:
    upos = on_device(upos_ids(batch.docs)) if batch.module.upos else None
    for chunk in batch.chunks(sentences, power=3 if decoding.second_order else 2):
        words = (
            chunk.words if upos is None else batch.module.with_tags(chunk.words, upos[chunk.rows])
        )
        yield chunk, batch.module.scorer(words, chunk.layout)


@torch.no_grad()
def boundary_probabilities(batch: Encoded, rows: Indices) -> NDArray[np.float32]:
    """[words]: that a sentence starts at each of these rows, after the row before it."""
    return score_boundaries(batch, np.roll(rows, 1), rows).softmax(dim=1)[:, 1].cpu().numpy()


@torch.no_grad()
def parse(
    batch: Encoded, requests: Sequence[Request], labels: LabelSet, decoding: Decoding
) -> list[Parse]:
    parses = {}
    for chunk, scores in score_arcs(batch, [request.rows for request in requests], decoding):
        forests = _forests(chunk, scores, requests, labels, decoding)
        trees = [forest.best() for forest in forests]
        probabilities = _label_probabilities(scores, np.concatenate(trees))
        for (member, span), forest, heads in zip(chunk.spans(), forests, trees, strict=True):
            parses[member] = forest.label(heads, probabilities[span])
    return [parses[index] for index in range(len(requests))]


@torch.no_grad()
def best_parses(
    batch: Encoded, request: Request, labels: LabelSet, decoding: Decoding, count: int
) -> list[tuple[float, Parse]]:
    """Up to `count` parses with distinct heads, best first."""
    [(chunk, scores)] = score_arcs(batch, [request.rows], decoding)
    [forest] = _forests(chunk, scores, [request], labels, decoding)
    found: dict[tuple[int, ...], tuple[float, Parse]] = {}
    for score, heads in forest.ranked():
        labelled = forest.label(heads, _label_probabilities(scores, np.array(heads)))
        # Two projective trees may be restored to the same one.
        found.setdefault(tuple(labelled.heads), (score, labelled))
        if len(found) == count:
            break
    return list(found.values())


class _Forest:
    """The scored trees of one sentence, under the user's constraints."""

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
            self.scores, self.siblings = (
                np.where(scores > -np.inf, self.probabilities, -np.inf),
                None,
            )
        for word, head in request.heads.items():
            force_arc(self.scores, word, head)
        for word, label in request.labels.items():
            if label != ROOT:
                self.scores[word, 0] = -np.inf
        self.rivals = exclusive_groups(request.labels) if decoding.unique_arguments else []

    def best(self) -> list[int]:
        if not self.rivals and (
            heads := best_tree(self.scores, self.decoding.projective, self.siblings)
        ):
            return heads
        return next(self.ranked())[1]

    def ranked(self) -> Iterator[tuple[float, list[int]]]:
        # Fixed arcs that cross are kept even where the decoder is Eisner's.
        for projective in (True, False) if self.decoding.projective else (False,):
            trees = ranked_trees(
                self.scores, projective, self.siblings if projective else None, self.rivals
            )
            if first := next(trees, None):
                yield first
                yield from trees
                return
        raise UnsatisfiableError(self.request)

    def label(self, heads: list[int], probabilities: NDArray[np.float64]) -> Parse:
        """probabilities [word, label], for these heads."""
        words = np.arange(len(heads))
        head_probabilities = self.probabilities[words + 1, heads].clip(0, _UNFIXED)
        names = [self.labels.names[index] for index in probabilities.argmax(axis=1).tolist()]
        if self.labels.is_marked:
            fixed = {*self.request.heads, *(word for group in self.rivals for word in group)}
            heads, names = restore(heads, names, fixed)
            probabilities = self.labels.merge_marked(probabilities)
        if self.decoding.unique_arguments:
            names = make_arguments_unique(
                heads, names, probabilities, self.labels.plain, self.request.labels
            )
        label_probabilities = probabilities[
            words, [self.labels.plain_ids[name] for name in names]
        ].clip(0, _UNFIXED)
        for word, name in self.request.labels.items():
            names[word - 1], label_probabilities[word - 1] = name, 1.0
        for word in self.request.heads:
            head_probabilities[word - 1] = 1.0
        return Parse(heads, names, head_probabilities, label_probabilities)


def _forests(
    chunk: Chunk,
    scores: ArcScores,
    requests: Sequence[Request],
    labels: LabelSet,
    decoding: Decoding,
) -> list[_Forest]:
    if not decoding.crf:
        scores.heads = scores.heads.log_softmax(dim=1)
    sentences = zip(scores.by_sentence(chunk.layout), chunk.members, strict=True)
    forests = [_Forest(*own, requests[member], labels, decoding) for own, member in sentences]
    # A word with a fixed label and a free head prefers the heads that suit the label.
    labelled = [
        (forest, word, span.start + word - 1, labels.ids[name])
        for (_, span), forest in zip(chunk.spans(), forests, strict=True)
        for word, name in forest.request.labels.items()
        if word not in forest.request.heads and name in labels.ids
    ]
    if labelled:
        rows, ids = [item[2] for item in labelled], [item[3] for item in labelled]
        suits = (
            torch.cat(
                [
                    scores.label(heads).log_softmax(dim=2)[rows, :, ids]
                    for heads in chunk.layout.all_heads().split(32, dim=1)
                ],
                dim=1,
            )
            .cpu()
            .numpy()
        )
        for (forest, word, _, _), by_head in zip(labelled, suits, strict=True):
            if decoding.mbr:
                allowed = forest.scores[word] > -np.inf
                forest.scores[word, allowed] *= np.exp(by_head[: len(allowed)])[allowed]
            else:
                forest.scores[word] += by_head[: len(forest.scores)]
    return forests


def _label_probabilities(scores: ArcScores, heads: Indices) -> NDArray[np.float64]:
    """[words, label]. Label 0 is the root's, and only the root's."""
    chosen = on_device(heads)[:, None]
    logits = scores.label(chosen).squeeze(1)
    is_root_label = torch.arange(logits.shape[1], device=logits.device) == 0
    return (
        logits.masked_fill(is_root_label != (chosen == 0), -torch.inf)
        .softmax(dim=1)
        .cpu()
        .double()
        .numpy()
    )
