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
from ..trees.properties import is_tree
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
    """Of one sentence, or of several end to end."""

    heads: list[int]
    labels: list[str]
    head_probabilities: NDArray[np.float64]
    label_probabilities: NDArray[np.float64]


class UnsatisfiableError(InputError):
    def __init__(self, request: Request) -> None:
        super().__init__("no tree meets the constraints")
        self.request = request


def score_boundaries(batch: Encoded, before: Indices, after: Indices) -> Tensor:
    return batch.module.score_boundaries(batch.vectors, on_device(before), on_device(after))


def score_arcs(
    batch: Encoded, sentences: Sequence[Indices], decoding: Decoding
) -> Iterator[tuple[Chunk, ArcScores]]:
    upos = upos_ids(batch.docs) if batch.module.upos else None
    for chunk in batch.chunks(sentences, power=3 if decoding.second_order else 2):
        words = (
            chunk.words
            if upos is None
            else batch.module.with_tags(chunk.words, on_device(upos[chunk.rows]))
        )
        yield chunk, batch.module.scorer(words, chunk.layout)


@torch.inference_mode()
def boundary_probabilities(batch: Encoded, rows: Indices) -> NDArray[np.float32]:
    """[words]: that a sentence starts at each of these rows, after the row before it."""
    before = rows[np.arange(-1, len(rows) - 1)]
    logits = score_boundaries(batch, before, rows).numpy(force=True)
    return 0.5 + 0.5 * np.tanh((logits[:, 1] - logits[:, 0]) / 2)


@torch.inference_mode()
def parse(
    batch: Encoded, requests: Sequence[Request], labels: LabelSet, decoding: Decoding
) -> Parse:
    sentences = [request.rows for request in requests]
    chunks = [
        (chunk.rows, *_parse_chunk(chunk, scores, requests, labels, decoding))
        for chunk, scores in score_arcs(batch, sentences, decoding)
    ]
    rows, *columns = map(np.concatenate, zip(*chunks, strict=True))
    order = rows.argsort()
    heads, names, *probabilities = (column[order] for column in columns)
    return Parse(heads.tolist(), names.tolist(), *probabilities)


def _parse_chunk(
    chunk: Chunk,
    scores: ArcScores,
    requests: Sequence[Request],
    labels: LabelSet,
    decoding: Decoding,
) -> tuple[NDArray, ...]:
    """The fields of a Parse. Only sentences that need the decoder get a forest."""
    if not decoding.crf:
        scores.heads = scores.heads.log_softmax(dim=1)
    by_head = scores.heads.numpy(force=True)
    heads = by_head.argmax(axis=1)
    of_heads = by_head[np.arange(len(heads)), heads]
    greedy = heads.tolist() if decoding.may_be_greedy and not labels.is_marked else None
    spans = {
        index: span
        for index, (member, span) in enumerate(chunk.spans())
        if requests[member].heads
        or requests[member].labels
        or not (greedy and is_tree(greedy[span]))
    }
    forests = _forests(chunk, scores, requests, labels, decoding, spans)
    for span, forest in zip(spans.values(), forests, strict=True):
        heads[span] = forest.best()
    probabilities = _label_probabilities(scores, heads)
    best = probabilities.argmax(axis=1)
    columns = (
        heads,
        labels.by_id[best],
        np.minimum(np.exp(of_heads, dtype=np.float64), _UNFIXED),
        np.minimum(probabilities.max(axis=1), _UNFIXED),
    )
    for span, forest in zip(spans.values(), forests, strict=True):
        labelled = forest.label(heads[span].tolist(), probabilities[span])
        for column, own in zip(columns, labelled, strict=True):
            column[span] = own
    return columns


@torch.inference_mode()
def best_parses(
    batch: Encoded, request: Request, labels: LabelSet, decoding: Decoding, count: int
) -> list[tuple[float, Parse]]:
    """Up to `count` parses with distinct heads, best first."""
    [(chunk, scores)] = score_arcs(batch, [request.rows], decoding)
    if not decoding.crf:
        scores.heads = scores.heads.log_softmax(dim=1)
    [forest] = _forests(chunk, scores, [request], labels, decoding, dict(chunk.spans()))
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
    spans: dict[int, slice],
) -> list[_Forest]:
    """For some of the chunk's sentences: by their place in it, where their words lie."""
    if not spans:
        return []
    forests = [
        _Forest(*own, requests[chunk.members[index]], labels, decoding)
        for index, own in zip(spans, scores.by_sentence(chunk.layout, spans), strict=True)
    ]
    # A word with a fixed label and a free head prefers the heads that suit the label.
    labelled = [
        (forest, word, span.start + word - 1, labels.ids[name])
        for span, forest in zip(spans.values(), forests, strict=True)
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
    logits = scores.label(on_device(heads[:, None])).numpy(force=True)[:, 0].astype(np.float64)
    logits[heads == 0, 1:] = logits[heads != 0, 0] = -np.inf
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)
