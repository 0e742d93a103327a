"""The arc-vector scorer: one vector per arc, a filter, refinement, and two scorers."""

import torch
from torch import Tensor, nn

from ..arrays import MASKED
from ..runtime.layout import DISTANCE_BUCKETS, ArcIndex
from .arc_tensors import DiagonalTensor, FullTensor
from .blocks import classifier, pad, projection, rows_of, unpad
from .refinement import RefinementLayer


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

    def forward(self, words: Tensor, index: ArcIndex) -> tuple[Tensor, ...]:
        """As `ParserNetwork.score_arcs`."""
        nodes = torch.cat([self.root[None], self.as_head(words)])  # [1 + words, d]
        modifiers = self.as_modifier(words)  # [words, d]
        filter_scores = self._filter(nodes, modifiers, index).masked_fill(index.illegal, MASKED)
        noisy = filter_scores
        if self.training and self.gumbel_noise:
            noisy = noisy - torch.empty_like(noisy).exponential_().clamp(min=1e-20).log()
        k = self.kept_heads if self.training else self.kept_in_prediction
        kept = noisy.topk(k, dim=1).indices  # [words, k]

        refined = self._build(nodes, modifiers, *_among(index, kept))  # [words, k, r]
        if self.training and self.straight_through:
            expected = self._expected_vector(noisy.softmax(dim=1), nodes, modifiers, index)
            refined = refined + (expected - expected.detach())
        is_no_arc = pad(index.illegal.gather(1, kept), index.padding) | index.is_padding[:, :, None]
        mask = (is_no_arc.flatten(1).float() * MASKED)[:, None, None]
        for layer in self.refinement:
            refined = layer(refined, k, index.padding, mask)

        kept_scores = self.arc_scorer(refined)[:, :, 0]  # [words, k]
        if self.score_all:
            scores = self.arc_scorer(self._build(nodes, modifiers, index.nodes, index.buckets))
            scores = scores[:, :, 0].scatter(1, kept, kept_scores)
        else:
            scores = filter_scores + torch.zeros_like(filter_scores).scatter(1, kept, kept_scores)
        scores = scores.masked_fill(index.illegal, MASKED)
        return scores, filter_scores, nodes, modifiers, kept, refined

    def label(
        self,
        heads: Tensor,
        index: ArcIndex,
        nodes: Tensor,
        modifiers: Tensor,
        kept: Tensor,
        refined: Tensor,
    ) -> Tensor:
        """As `ParserNetwork.label_arcs`. An arc that was not kept has its plain vector."""
        is_same = heads.unsqueeze(2).eq(kept.unsqueeze(1)).float()  # [words, choices, k]
        plain = self._build(nodes, modifiers, *_among(index, heads))
        return self.label_scorer(plain * (1 - is_same.sum(dim=2, keepdim=True)) + is_same @ refined)

    def _build(self, nodes: Tensor, modifiers: Tensor, heads: Tensor, buckets: Tensor) -> Tensor:
        """heads as nodes, and their buckets [words, choices] -> the vectors [words, choices, r]."""
        vectors = self.biaffine.contract(rows_of(nodes, heads), modifiers)
        return vectors if self.distances is None else vectors + rows_of(self.distances, buckets)

    def _filter(self, nodes: Tensor, modifiers: Tensor, index: ArcIndex) -> Tensor:
        """[words, head]: the filter applied to every arc vector, without building any."""
        queries = pad(self.biaffine.queries(modifiers, self.filter), index.padding)
        scores = unpad(queries @ rows_of(nodes, index.node_slots).transpose(1, 2), index.padding)
        if self.distances is None:
            return scores
        return scores + (self.distances @ self.filter)[index.buckets]

    def _expected_vector(
        self, probabilities: Tensor, nodes: Tensor, modifiers: Tensor, index: ArcIndex
    ) -> Tensor:
        """[words, head] -> [words, 1, r]. A vector is linear in its head, so heads are averaged."""
        padded = pad(probabilities, index.padding) @ rows_of(nodes, index.node_slots)
        expected = self.biaffine.contract(unpad(padded, index.padding)[:, None], modifiers)
        if self.distances is None:
            return expected
        shares = probabilities.new_zeros(len(expected), len(self.distances))
        shares = shares.scatter_add(1, index.buckets, probabilities)
        return expected + (shares @ self.distances)[:, None]


def _among(index: ArcIndex, heads: Tensor) -> tuple[Tensor, Tensor]:
    """heads [words, choices] -> their nodes and their buckets."""
    return index.nodes.gather(1, heads), index.buckets.gather(1, heads)
