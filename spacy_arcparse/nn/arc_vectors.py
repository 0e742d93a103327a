"""The arc-vector scorer: one vector per arc, a filter, refinement, and two scorers."""

import numpy as np
import torch
from torch import Tensor, nn

from .arc_tensors import DiagonalTensor, FullTensor
from .blocks import classifier, projection
from .layout import DISTANCE_BUCKETS, MASKED, Layout, distance_bucket
from .refinement import RefinementLayer
from .scores import ArcScores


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
        nodes = layout.pad_with_root(self.as_head(words), self.root)  # [batch, head, d]
        modifiers = self.as_modifier(words)  # [words, d]

        buckets = _buckets(layout)  # [words, head]

        def build(heads: Tensor, rows: Tensor | None = None) -> Tensor:
            """heads [words, choices] -> the arc vectors of these rows: [rows, choices, r]."""
            above = layout.select_heads(nodes, heads, rows)
            vectors = self.biaffine.contract(above, modifiers if rows is None else modifiers[rows])
            if self.distances is None:
                return vectors
            distances = buckets.gather(1, heads)
            distances = distances if rows is None else distances[rows]
            return vectors + nn.functional.embedding(distances, self.distances)

        illegal = layout.tensor(layout.illegal_heads())
        filter_scores = self._filter(nodes, modifiers, buckets, layout).masked_fill(illegal, MASKED)
        noisy = filter_scores
        if self.training and self.gumbel_noise:
            noisy = noisy - torch.empty_like(noisy).exponential_().clamp(min=1e-20).log()
        count = self.kept_heads if self.training else self.kept_in_prediction
        kept = noisy.topk(min(count, layout.longest), dim=1).indices  # [words, k]

        refined = build(kept)  # [words, k, r]
        if self.training and self.straight_through:
            expected = self._expected_vector(noisy.softmax(dim=1), nodes, modifiers, layout)
            refined = refined + (expected - expected.detach())
        for layer in self.refinement:
            refined = layer(refined, layout)

        kept_scores = self.arc_scorer(refined).squeeze(-1)  # [words, k]
        if self.score_all:
            scores = self.arc_scorer(build(layout.all_heads())).squeeze(-1)
            scores = scores.scatter(1, kept, kept_scores)
        else:
            scores = filter_scores.scatter_add(1, kept, kept_scores)

        def label(heads: Tensor) -> Tensor:
            match = heads[:, :, None] == kept[:, None, :]  # [words, choices, k]
            vectors = match.to(refined.dtype) @ refined  # [words, choices, r]
            if int(match.sum()) < heads.numel():
                unkept = ~match.any(dim=2, keepdim=True)
                rows = unkept.flatten(1).any(dim=1).nonzero().flatten()
                vectors = vectors.index_add(0, rows, build(heads, rows) * unkept[rows])
            return self.label_scorer(vectors)

        return ArcScores(scores.masked_fill(illegal, MASKED), label, filter=filter_scores)

    def _filter(self, nodes: Tensor, modifiers: Tensor, buckets: Tensor, layout: Layout) -> Tensor:
        """[words, head]: the filter applied to every arc vector, without building any."""
        queries = self.biaffine.queries(modifiers, self.filter)
        scores = layout.unpad(layout.pad(queries) @ nodes.transpose(1, 2))
        if self.distances is None:
            return scores
        by_distance = (self.distances @ self.filter).expand(len(scores), -1)
        return scores + by_distance.gather(1, buckets)

    def _expected_vector(
        self, probabilities: Tensor, nodes: Tensor, modifiers: Tensor, layout: Layout
    ) -> Tensor:
        """[words, head] -> [words, 1, r]. A vector is linear in its head, so heads are averaged."""
        mean_head = layout.unpad(layout.pad(probabilities) @ nodes)  # [words, d]
        expected = self.biaffine.contract(mean_head[:, None], modifiers)
        if self.distances is None:
            return expected
        shares = probabilities.new_zeros(len(expected), len(self.distances))
        shares = shares.scatter_add(1, _buckets(layout), probabilities)
        return expected + (shares @ self.distances)[:, None]


def _buckets(layout: Layout) -> Tensor:
    """[words, head]: how far each head lies from its word. The root has its own bucket."""
    nodes = np.arange(1 + layout.longest)
    by_position = distance_bucket(nodes - nodes[1:, None])
    by_position[:, 0] = DISTANCE_BUCKETS
    return layout.tensor(by_position[layout.position])
