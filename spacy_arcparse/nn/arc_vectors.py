"""ArcVectors.v1, the scorer of *Arc Representation for Graph-based Dependency Parsing*.

Its refinement reads a sentence's kept arcs as a bag, in which every arc attends to every other.
"""

from typing import Any

import torch
from torch import Tensor, nn

from ..arrays import MASKED
from ..runtime.layout import ArcIndex
from .arc_filter import FilteringScorer, among
from .blocks import pad, rows_of, unpad
from .refinement import BagLayer


class ArcVectorScorer(FilteringScorer):
    """An arc-vector scorer with the paper's refinement.

    With `score_all`, every arc's vector is built and scored, as in the paper. Without it only the
    kept vectors are built, and a kept arc adds its own score to the filter's.
    """

    def __init__(
        self,
        *,
        arc_width: int,
        kept_heads: int,
        kept_in_prediction: int,
        layers: int,
        attention_heads: int,
        score_all: bool,
        gumbel_noise: bool,
        straight_through: bool,
        **sizes: Any,
    ) -> None:
        super().__init__(arc_width=arc_width, **sizes)
        self.kept_heads, self.kept_in_prediction = kept_heads, kept_in_prediction
        self.score_all = score_all
        self.gumbel_noise = gumbel_noise
        self.straight_through = straight_through
        self.refinement = nn.ModuleList(BagLayer(arc_width, attention_heads) for _ in range(layers))

    def forward(self, words: Tensor, index: ArcIndex) -> tuple[Tensor, ...]:
        """words [words, n_in] -> the scores and the filter's scores, [words, head] each, and then
        the state that `label` takes."""
        nodes, modifiers = self.project(words)
        filter_scores = self.score_by_filter(nodes, modifiers, index)
        noisy = filter_scores
        if self.training and self.gumbel_noise:
            noisy = noisy - torch.empty_like(noisy).exponential_().clamp(min=1e-20).log()
        k = self.kept_heads if self.training else self.kept_in_prediction
        kept = noisy.topk(k, dim=1).indices  # [words, k]

        refined = self.build(nodes, modifiers, *among(index, kept))  # [words, k, r]
        if self.training and self.straight_through:
            expected = self._expected_vector(noisy.softmax(dim=1), nodes, modifiers, index)
            refined = refined + (expected - expected.detach())
        is_no_arc = pad(index.illegal.gather(1, kept), index.padding) | index.is_padding[:, :, None]
        mask = (is_no_arc.flatten(1).float() * MASKED)[:, None, None]
        for layer in self.refinement:
            refined = layer(refined, k, index.padding, mask)

        if self.score_all:
            scores = self.arc_scorer(self.build(nodes, modifiers, index.nodes, index.buckets))
            scores = scores[:, :, 0].scatter(1, kept, self.arc_scorer(refined)[:, :, 0])
        else:
            scores = self.add_kept_scores(filter_scores, kept, refined)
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
        """heads [words, choices] and the state from `forward` -> logits
        [words, choices, labels]."""
        plain = self.build(nodes, modifiers, *among(index, heads))
        return self.score_labels(heads, plain, kept, refined)

    def _expected_vector(
        self, probabilities: Tensor, nodes: Tensor, modifiers: Tensor, index: ArcIndex
    ) -> Tensor:
        """Each word's mean arc vector [words, 1, r] under these `probabilities` [words, head].

        A vector is linear in its head, so the heads are averaged and only one vector is built.
        """
        padded = pad(probabilities, index.padding) @ rows_of(nodes, index.node_slots)
        expected = self.biaffine.contract(unpad(padded, index.padding)[:, None], modifiers)
        if self.distances is None:
            return expected
        shares = probabilities.new_zeros(len(expected), len(self.distances))
        shares = shares.scatter_add(1, index.buckets, probabilities)
        return expected + (shares @ self.distances)[:, None]
