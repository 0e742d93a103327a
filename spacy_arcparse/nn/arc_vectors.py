"""The arc-vector scorer: one vector per arc, a filter, refinement, and two scorers."""

from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from .arc_tensors import DiagonalTensor, FullTensor
from .blocks import classifier, projection
from .layout import DISTANCE_BUCKETS, MASKED, Layout, distance_bucket
from .refinement import RefinementLayer
from .scores import ArcScores
from .steps import Index, rows_of, step


class _Heads(NamedTuple):
    """Each word's possible heads. A node is 0 for the root, and else one more than its word."""

    nodes: Index  # [words, head]
    buckets: Index  # [words, head]: how far the head lies. The root has its own bucket.


class ArcIndex(NamedTuple):
    """Where the arcs of a batch lie, if each word keeps `k` of them."""

    k: int
    heads: _Heads
    illegal: Index  # [words, head]
    slots: Index  # [batch, longest]: the word in each padded place
    places: Index  # [words]: each word's among those
    node_slots: Index  # [batch, head]
    mask: Index  # [batch, 1, 1, longest * k]: added to the attention that each kept arc gets

    @classmethod
    def of(cls, layout: Layout, k: int) -> "ArcIndex":
        slots, positions = layout.word_slots(), np.arange(1 + layout.longest)
        node_slots = np.zeros((len(slots), len(positions)), np.int64)
        node_slots[:, 1:] = slots + 1
        buckets = distance_bucket(positions - positions[1:, None])
        buckets[:, 0] = DISTANCE_BUCKETS
        # A word has as many possible heads as its sentence has words.
        is_arc = layout.mask[:, :, None] & (np.arange(k) < layout.sizes[:, None, None])
        return cls(
            k,
            _Heads(node_slots[layout.sentence], buckets[layout.position]),
            layout.illegal_heads(),
            slots,
            layout.mask.ravel().nonzero()[0],
            node_slots,
            (~is_arc * np.float32(MASKED)).reshape(len(slots), 1, 1, -1),
        )


class _Arcs(NamedTuple):
    """What the vector of any arc is made of."""

    nodes: Tensor  # [1 + words, d]
    modifiers: Tensor  # [words, d]
    kept: Tensor  # [words, k]: the heads that passed the filter
    refined: Tensor  # [words, k, r]


class ArcVectorScorer(nn.Module):
    """With `score_all`, every arc's vector is built and scored, as in the paper.

    Without it only the kept vectors are built. The filter is linear, so its score is a bilinear
    form of head and modifier that needs no vector; a kept arc adds its own score to that.
    """

    def __init__(
        self,
        *,
        n_in: int,
        n_labels: int,
        projection_width: int,
        arc_width: int,
        diagonal: bool,
        kept_heads: int,
        kept_in_prediction: int,
        layers: int,
        attention_heads: int,
        dropout: float,
        projection_dropout: float,
        distances: bool,
        score_all: bool,
        gumbel_noise: bool,
        straight_through: bool,
    ) -> None:
        super().__init__()
        self.kept_heads, self.kept_in_prediction = kept_heads, kept_in_prediction
        self.score_all = score_all
        self.gumbel_noise = gumbel_noise
        self.straight_through = straight_through
        self.root = nn.Parameter(torch.randn(projection_width) * 0.5)
        self.as_head = projection(n_in, projection_width, projection_dropout)
        self.as_modifier = projection(n_in, projection_width, projection_dropout)
        tensor = DiagonalTensor if diagonal else FullTensor
        self.biaffine = tensor(width=projection_width, arc_width=arc_width)
        self.distances = (
            nn.Parameter(torch.zeros(DISTANCE_BUCKETS + 1, arc_width)) if distances else None
        )
        self.filter = nn.Parameter(torch.randn(arc_width) / arc_width**0.5)
        self.refinement = nn.ModuleList(
            RefinementLayer(width=arc_width, attention_heads=attention_heads) for _ in range(layers)
        )
        self.arc_scorer = classifier(arc_width, max(arc_width // 2, 1), 1, dropout)
        self.label_scorer = classifier(arc_width, 2 * n_labels, n_labels, dropout)

    def forward(self, words: Tensor, layout: Layout) -> ArcScores:
        """words [words, n_in]."""
        count = self.kept_heads if self.training else self.kept_in_prediction
        index = ArcIndex.of(layout, min(count, layout.longest))
        scores, filter_scores, arcs = self._score(words, index)
        return ArcScores(scores, partial(self._label_by_head, arcs, index), filter=filter_scores)

    def _label_by_head(self, arcs: _Arcs, index: ArcIndex, heads: Tensor) -> Tensor:
        return self._label(heads, arcs, index.heads)

    @step
    def _score(self, words: Tensor, index: ArcIndex) -> tuple[Tensor, Tensor, _Arcs]:
        """The final scores and the filter's, [words, head] each."""
        nodes = torch.cat([self.root[None], self.as_head(words)])
        modifiers = self.as_modifier(words)
        filter_scores = self._filter(nodes, modifiers, index).masked_fill(index.illegal, MASKED)
        noisy = filter_scores
        if self.training and self.gumbel_noise:
            noisy = noisy - torch.empty_like(noisy).exponential_().clamp(min=1e-20).log()
        kept = noisy.topk(index.k, dim=1).indices  # [words, k]

        refined = self._build(nodes, modifiers, _among(index.heads, kept))  # [words, k, r]
        if self.training and self.straight_through:
            expected = self._expected_vector(noisy.softmax(dim=1), nodes, modifiers, index)
            refined = refined + (expected - expected.detach())
        for layer in self.refinement:
            refined = layer(refined, index.slots, index.places, index.mask)

        kept_scores = self.arc_scorer(refined).squeeze(2)  # [words, k]
        if self.score_all:
            scores = self.arc_scorer(self._build(nodes, modifiers, index.heads)).squeeze(2)
            scores = scores.scatter(1, kept, kept_scores)
        else:
            scores = filter_scores.scatter_add(1, kept, kept_scores)
        arcs = _Arcs(nodes, modifiers, kept, refined)
        return scores.masked_fill(index.illegal, MASKED), filter_scores, arcs

    @step
    def _label(self, heads: Tensor, arcs: _Arcs, possible: _Heads) -> Tensor:
        """heads [words, choices] -> logits [words, choices, labels]."""
        is_same = heads.unsqueeze(2).eq(arcs.kept.unsqueeze(1)).float()  # [words, choices, k]
        plain = self._build(arcs.nodes, arcs.modifiers, _among(possible, heads))
        of_unkept = plain - plain * is_same.sum(dim=2, keepdim=True)
        return self.label_scorer(of_unkept + is_same @ arcs.refined)

    def _build(self, nodes: Tensor, modifiers: Tensor, heads: _Heads) -> Tensor:
        """The vectors [words, choices, r] of the arcs from these heads."""
        vectors = self.biaffine.contract(rows_of(nodes, heads.nodes), modifiers)
        if self.distances is None:
            return vectors
        return vectors + rows_of(self.distances, heads.buckets)

    def _filter(self, nodes: Tensor, modifiers: Tensor, index: ArcIndex) -> Tensor:
        """[words, head]: the filter applied to every arc vector, without building any."""
        queries = rows_of(self.biaffine.queries(modifiers, self.filter), index.slots)
        padded = queries @ rows_of(nodes, index.node_slots).transpose(1, 2)
        scores = padded.flatten(0, 1).index_select(0, index.places)
        if self.distances is None:
            return scores
        return scores + (self.distances @ self.filter).take(index.heads.buckets)

    def _expected_vector(
        self, probabilities: Tensor, nodes: Tensor, modifiers: Tensor, index: ArcIndex
    ) -> Tensor:
        """[words, head] -> [words, 1, r]. A vector is linear in its head, so heads are averaged."""
        padded = rows_of(probabilities, index.slots) @ rows_of(nodes, index.node_slots)
        mean_head = padded.flatten(0, 1).index_select(0, index.places)  # [words, d]
        expected = self.biaffine.contract(mean_head[:, None], modifiers)
        if self.distances is None:
            return expected
        shares = probabilities.new_zeros(len(expected), len(self.distances))
        shares = shares.scatter_add(1, index.heads.buckets, probabilities)
        return expected + (shares @ self.distances)[:, None]


def _among(possible: _Heads, heads: Tensor) -> _Heads:
    """heads [words, choices]."""
    return _Heads(possible.nodes.gather(1, heads), possible.buckets.gather(1, heads))
