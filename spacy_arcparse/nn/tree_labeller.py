"""The labeller of the `full` split, which predicts a graph's four trees given the basic tree.

It passes messages along the basic tree, and predicts each word's bracket tags from the result. An
edge is then embedded from its ends and the path between them. That vector scores the edge's head
and relation, and points at the words that are the markers in its label.
"""

from typing import Any

import torch
from torch import Tensor, nn

from ..arrays import MASKED
from ..runtime.layout import DISTANCE_BUCKETS
from ..runtime.tree_index import (
    KINSHIPS,
    PATH_STEPS,
    EdgeIndex,
    MarkerIndex,
    NodeIndex,
    count_links,
)
from .blocks import classifier, projection, rows_of
from .paper_labeller import PlainLabeller

_POINTER_WIDTH = 16  # of the keys and queries by which an edge points at a word
_POINTERS = 2  # one for each marker that a label may have
# For each pointer: a query, then a bias for each kinship and for each distance.
_POINTER_PARTS = [_POINTER_WIDTH, KINSHIPS, DISTANCE_BUCKETS]


def make_labeller(*, split: str, rounds: int, separate: bool, **settings: Any) -> nn.Module:
    if split == "paper":
        return PlainLabeller(separate=separate, **settings)
    return TreeLabeller(rounds=rounds, **settings)


class TreeLabeller(nn.Module):
    def __init__(
        self,
        *,
        n_in: int,
        n_brackets: list[int],
        n_relations: list[int],
        n_deprels: int,
        n_cases: int,
        width: int,
        rounds: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.width = width
        self.project = projection(n_in, width, dropout)
        # The basic tree, for text that no parser has read.
        self.basic_brackets = classifier(n_in, width, n_brackets[0], dropout)
        self.basic_deprels = classifier(2 * width, width, n_deprels, dropout)
        self.cases = nn.Linear(n_in, n_cases)

        self.root = nn.Parameter(torch.zeros(width))
        self.links = nn.Embedding(count_links(n_deprels), width)
        self.rounds = nn.ModuleList(nn.Linear(width, 3 * width) for _ in range(rounds))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(rounds))
        self.further_brackets = classifier(width, width, sum(n_brackets[1:]), dropout)

        self.as_dependent = nn.Linear(width, width)
        self.as_head = nn.Linear(width, width, bias=False)
        self.path_links = nn.Embedding(2 * PATH_STEPS * (count_links(n_deprels) + 1), width)
        self.path_shapes = nn.Embedding(PATH_STEPS**2 + 1, width)
        self.distances = nn.Embedding(DISTANCE_BUCKETS, width)
        for table in (self.path_links, self.path_shapes, self.distances):
            nn.init.normal_(table.weight, std=0.3)
        self.edge_scores = nn.Linear(width, len(n_brackets) - 1)
        self.relations = nn.ModuleList(nn.Linear(width, count) for count in n_relations)
        self.pointer_keys = nn.Linear(width, _POINTER_WIDTH)
        self.pointer_queries = nn.Linear(width, _POINTERS * sum(_POINTER_PARTS))

    def score_basic_brackets(self, words: Tensor) -> Tensor:
        """[words, n_in] -> logits [words, brackets]."""
        return self.basic_brackets(words)

    def score_cases(self, words: Tensor) -> Tensor:
        """[words, n_in] -> logits [words, cases]."""
        return self.cases(words)

    def score_deprels(self, words: Tensor, heads: Tensor) -> Tensor:
        """words [words, n_in], heads [words] -> logits [words, deprels].

        A head is the index of a word, or the number of words for the root.
        """
        projected = self.project(words)
        above = rows_of(torch.cat([projected, self.root[None]]), heads)
        return self.basic_deprels(torch.cat([projected, above], dim=1))

    def read_tree(self, words: Tensor, index: NodeIndex) -> tuple[Tensor, Tensor]:
        """Mix each word [words, n_in] with its head and children. Returns the states
        [nodes, width], and logits [words, brackets] of each tree after the basic one in turn."""
        states = rows_of(torch.cat([self.project(words), self.root[None]]), index.sources)
        states = states + self.links(index.links)
        word_parents = index.parents[index.words].unsqueeze(1).expand(-1, self.width)
        for mix, norm in zip(self.rounds, self.norms, strict=True):
            staying, downwards, upwards = mix(states).split(self.width, dim=1)
            heard = staying + rows_of(downwards, index.parents)
            heard = heard.scatter_add(0, word_parents, rows_of(upwards, index.words).relu())
            states = norm(states + heard.relu())
        return states, self.further_brackets(rows_of(states, index.words))

    def label_edges(self, states: Tensor, index: EdgeIndex) -> tuple[Tensor, ...]:
        """The edges' vectors [edges, width], and then for each of the trees the logits
        [edges, relations] that the edges would have in that tree."""
        vectors = self._embed_edges(states, index)
        return vectors, *(relations(vectors) for relations in self.relations)

    def score_heads(
        self, states: Tensor, index: EdgeIndex, trees: Tensor, places: Tensor
    ) -> Tensor:
        """Score candidate edges, and arrange them as logits [words, head].

        `trees` [edges, 1] says which of the further trees each edge is for. `places` [words, head]
        is the index of each head's edge, or the number of edges where the head is illegal.
        """
        scores = self.edge_scores(self._embed_edges(states, index)).gather(1, trees)[:, 0]
        return torch.cat([scores, scores.new_full([1], MASKED)])[places]

    def score_markers(self, states: Tensor, edges: Tensor, index: MarkerIndex) -> Tensor:
        """edges [edges, width] -> logits [edges, pointer, word]."""
        keys = rows_of(self.pointer_keys(states), index.nodes)  # [edges, word, pointer width]
        weights = self.pointer_queries(edges).view(-1, _POINTERS, sum(_POINTER_PARTS))
        queries, by_kinship, by_distance = weights.split(_POINTER_PARTS, dim=2)
        scores = queries @ keys.transpose(1, 2)
        for biases, ids in ((by_kinship, index.kinships), (by_distance, index.distances)):
            scores = scores + biases.gather(2, torch.cat([ids] * _POINTERS, dim=1))
        return scores.masked_fill(index.is_padding, MASKED)

    def _embed_edges(self, states: Tensor, index: EdgeIndex) -> Tensor:
        """The edges' vectors [edges, width], from both ends and the path between them."""
        hidden = self.path_links(index.links).sum(dim=1)
        hidden = hidden + self.as_dependent(rows_of(states, index.dependents))
        hidden = hidden + self.as_head(rows_of(states, index.heads))
        hidden = hidden + self.path_shapes(index.shapes)
        return (hidden + self.distances(index.distances)).relu()
