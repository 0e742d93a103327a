"""ArcVectors.v2, an arc-vector scorer whose refinement sees which arcs touch, and which are likely.

The names in its shapes are explained in `arc_filter`.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ..arrays import MASKED
from ..runtime.layout import ArcIndex
from .arc_filter import FilteringScorer, among
from .blocks import rows_of
from .refinement import NeighbourLayer, Neighbours

# The filter's log probabilities are inputs, and this floor bounds them for unlikely arcs.
_LEAST_LOG_PROBABILITY = -12.0


class _Terms(NamedTuple):
    """What the vector of any arc is made of."""

    nodes: Tensor  # [1 + words, d]
    modifiers: Tensor  # [words, d]
    of_head: Tensor  # [1 + words, r]
    of_modifier: Tensor  # [words, r]
    log_probabilities: Tensor  # [words, head]: the filter's, which pass no gradient


class NeighbourScorer(FilteringScorer):
    """An arc-vector scorer whose kept arcs attend to their neighbours in the tree.

    A product of head and modifier is a poor basis for a label. So a vector also has terms for each
    of them alone, and for the filter's probability of the arc.
    """

    def __init__(
        self,
        *,
        n_in: int,
        arc_width: int,
        kept_heads: int,
        kept_in_prediction: int,
        layers: int,
        **sizes: Any,
    ) -> None:
        super().__init__(n_in=n_in, arc_width=arc_width, **sizes)
        self.kept_heads, self.kept_in_prediction = kept_heads, kept_in_prediction
        self.root_term = nn.Parameter(torch.zeros(arc_width))
        self.head_term = nn.Linear(n_in, arc_width, bias=False)
        self.modifier_term = nn.Linear(n_in, arc_width)
        self.probability_term = nn.Linear(2, arc_width, bias=False)
        self.refinement = nn.ModuleList(NeighbourLayer(arc_width) for _ in range(layers))

    def forward(self, words: Tensor, index: ArcIndex) -> tuple[Tensor, ...]:
        """words [words, n_in] -> the scores and the filter's scores, [words, head] each, and then
        the state that `label` takes."""
        nodes, modifiers = self.project(words)
        filter_scores = self.score_by_filter(nodes, modifiers, index)
        terms = _Terms(
            nodes,
            modifiers,
            torch.cat([self.root_term[None], self.head_term(words)]),
            self.modifier_term(words),
            filter_scores.detach().log_softmax(dim=1).clamp(min=_LEAST_LOG_PROBABILITY),
        )
        k = self.kept_heads if self.training else self.kept_in_prediction
        kept = filter_scores.topk(k, dim=1).indices  # [words, k]
        refined = self._vectors(kept, index, terms)
        if self.refinement:
            bias = terms.log_probabilities.masked_fill(index.illegal, MASKED).gather(1, kept)
            neighbours = Neighbours.of(index.nodes.gather(1, kept), bias, k, index)
            for layer in self.refinement:
                refined = layer(refined, neighbours)
        scores = self.add_kept_scores(filter_scores, kept, refined)
        return scores.masked_fill(index.illegal, MASKED), filter_scores, kept, refined, *terms

    def label(
        self, heads: Tensor, index: ArcIndex, kept: Tensor, refined: Tensor, *terms: Tensor
    ) -> Tensor:
        """heads [words, choices] and the state from `forward` -> logits
        [words, choices, labels]."""
        return self.score_labels(heads, self._vectors(heads, index, _Terms(*terms)), kept, refined)

    def _vectors(self, heads: Tensor, index: ArcIndex, terms: _Terms) -> Tensor:
        """heads [words, choices] -> [words, choices, r]."""
        head_nodes, buckets = among(index, heads)
        log_probabilities = terms.log_probabilities.gather(1, heads)
        likelihood = torch.stack([log_probabilities.exp(), log_probabilities / 4], dim=2)
        return (
            self.build(terms.nodes, terms.modifiers, head_nodes, buckets)
            + rows_of(terms.of_head, head_nodes)
            + terms.of_modifier.unsqueeze(1)
            + self.probability_term(likelihood)
        )
