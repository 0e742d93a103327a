"""What both arc-vector scorers share: a vector for each arc, a filter, and two classifiers.

The filter gives every arc a cheap score, by which each word keeps its k best heads. A subclass
refines the vectors of the kept arcs, and the classifiers score and label arcs from their vectors.
In shapes, d is the width of a word's projection, and r that of an arc's vector. A modifier is an
arc's dependent, and a node is a possible head: the root or a word.
"""

import torch
from torch import Tensor, nn

from ..arrays import MASKED
from ..runtime.layout import DISTANCE_BUCKETS, ArcIndex
from .arc_tensors import DiagonalTensor, FullTensor
from .blocks import classifier, pad, projection, rows_of, unpad


class FilteringScorer(nn.Module):
    """The base of the arc-vector scorers. The filter is linear in an arc's vector, so its score is
    a bilinear form of head and modifier, and can be computed without that vector."""

    def __init__(
        self,
        *,
        n_in: int,
        n_labels: int,
        projection_width: int,
        arc_width: int,
        dropout: float,
        projection_dropout: float,
        diagonal: bool = True,
        distances: bool = True,
    ) -> None:
        super().__init__()
        self.root = nn.Parameter(torch.randn(projection_width) * 0.5)
        self.as_head = projection(n_in, projection_width, projection_dropout)
        self.as_modifier = projection(n_in, projection_width, projection_dropout)
        tensor = DiagonalTensor if diagonal else FullTensor
        self.biaffine = tensor(width=projection_width, arc_width=arc_width)
        self.distances = (
            nn.Parameter(torch.zeros(DISTANCE_BUCKETS + 1, arc_width)) if distances else None
        )
        self.filter = nn.Parameter(torch.randn(arc_width) / arc_width**0.5)
        self.arc_scorer = classifier(arc_width, max(arc_width // 2, 1), 1, dropout)
        self.label_scorer = classifier(arc_width, 2 * n_labels, n_labels, dropout)

    def project(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """[words, n_in] -> the nodes [1 + words, d] and the modifiers [words, d]."""
        return torch.cat([self.root[None], self.as_head(words)]), self.as_modifier(words)

    def score_by_filter(self, nodes: Tensor, modifiers: Tensor, index: ArcIndex) -> Tensor:
        """The filter's score of every arc [words, head], without building any arc's vector."""
        queries = pad(self.biaffine.queries(modifiers, self.filter), index.padding)
        scores = unpad(queries @ rows_of(nodes, index.node_slots).transpose(1, 2), index.padding)
        if self.distances is not None:
            scores = scores + (self.distances @ self.filter)[index.buckets]
        return scores.masked_fill(index.illegal, MASKED)

    def build(self, nodes: Tensor, modifiers: Tensor, heads: Tensor, buckets: Tensor) -> Tensor:
        """The vectors [words, choices, r] of the arcs from `heads`, which are given as nodes, with
        their distance `buckets`, [words, choices] each."""
        vectors = self.biaffine.contract(rows_of(nodes, heads), modifiers)
        return vectors if self.distances is None else vectors + rows_of(self.distances, buckets)

    def add_kept_scores(self, filter_scores: Tensor, kept: Tensor, refined: Tensor) -> Tensor:
        """The filter's scores [words, head], to which each `kept` arc [words, k] adds the score of
        its `refined` vector [words, k, r]."""
        own = self.arc_scorer(refined)[:, :, 0]
        return filter_scores + torch.zeros_like(filter_scores).scatter(1, kept, own)

    def score_labels(self, heads: Tensor, plain: Tensor, kept: Tensor, refined: Tensor) -> Tensor:
        """heads [words, choices] -> logits [words, choices, labels]. An arc that was kept has its
        refined vector, and any other its plain one."""
        is_same = heads.unsqueeze(2).eq(kept.unsqueeze(1)).float()  # [words, choices, k]
        return self.label_scorer(plain * (1 - is_same.sum(dim=2, keepdim=True)) + is_same @ refined)


def among(index: ArcIndex, heads: Tensor) -> tuple[Tensor, Tensor]:
    """The nodes and the distance buckets of `heads`, which are positions in the sentence. All three
    are [words, choices]."""
    return index.nodes.gather(1, heads), index.buckets.gather(1, heads)
