"""The four-head labeller of the `full` split, which reads the basic tree."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..arrays import Indices
from .blocks import classifier, projection
from .layout import DISTANCE_BUCKETS, MASKED, Layout
from .steps import Index, rows_of, step
from .tree_index import KINSHIPS, PATH_STEPS, EdgeIndex, MarkerIndex, NodeIndex, TreeIndex

_POINTER_WIDTH = 16
_POINTERS = 2
# For each pointer: a query, then a bias for each kinship and for each distance.
_POINTER_PARTS = [_POINTER_WIDTH, KINSHIPS, DISTANCE_BUCKETS]


class Nodes(NamedTuple):
    tree: TreeIndex
    states: Tensor  # [nodes, width]
    brackets: Tensor  # logits [words, brackets], of each tree after the basic one in turn


class LabelledEdges(NamedTuple):
    vectors: Tensor  # [edges, width]
    relations: tuple[Tensor, ...]  # logits [edges, relations], for each tree that was asked for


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
        self.project = projection(n_in, width, dropout)
        # The basic tree, for text that no parser has read.
        self.basic_brackets = classifier(n_in, width, n_brackets[0], dropout)
        self.basic_deprels = classifier(2 * width, width, n_deprels, dropout)
        self.cases = nn.Linear(n_in, n_cases)

        self.root = nn.Parameter(torch.zeros(width))
        self.n_links = 2 * (n_deprels + 1)  # each relation, and an unknown one, in both directions
        self.links = nn.Embedding(self.n_links, width)
        self.rounds = nn.ModuleList(nn.Linear(width, 3 * width) for _ in range(rounds))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(rounds))
        self.further_brackets = classifier(width, width, sum(n_brackets[1:]), dropout)

        self.as_dependent = nn.Linear(width, width)
        self.as_head = nn.Linear(width, width, bias=False)
        self.path_links = nn.EmbeddingBag(2 * PATH_STEPS * (self.n_links + 1), width, mode="sum")
        self.path_shapes = nn.Embedding(PATH_STEPS**2 + 1, width)
        self.distances = nn.Embedding(DISTANCE_BUCKETS, width)
        for table in (self.path_links, self.path_shapes, self.distances):
            nn.init.normal_(table.weight, std=0.3)
        self.edge_scores = nn.Linear(width, len(n_brackets) - 1)
        self.relations = nn.ModuleList(nn.Linear(width, count) for count in n_relations)
        self.pointer_keys = nn.Linear(width, _POINTER_WIDTH)
        self.pointer_queries = nn.Linear(width, _POINTERS * sum(_POINTER_PARTS))

    def score_deprels(self, words: Tensor, heads: Tensor, layout: Layout) -> Tensor:
        """words [words, n_in], heads [words] -> logits [words, deprels]."""
        projected = self.project(words)
        above = layout.select_heads(layout.pad_with_root(projected, self.root), heads[:, None])
        return self.basic_deprels(torch.cat([projected, above.squeeze(1)], dim=1))

    def read_tree(self, words: Tensor, tree: TreeIndex) -> Nodes:
        """Mix each word [words, n_in] with its head and children."""
        return Nodes(tree, *self._read_tree(words, tree.nodes))

    def label_edges(
        self, nodes: Nodes, words: Indices, heads: Indices, trees: tuple[int, ...]
    ) -> LabelledEdges:
        """words, heads [edges]. Each edge is labelled as if it were in each of these trees."""
        return self._label_edges(nodes.states, nodes.tree.edges(words, heads, self.n_links), trees)

    def score_heads(self, nodes: Nodes, words: Indices, trees: Indices) -> Tensor:
        """words [edges], each in one of the further `trees` [edges] -> logits [edges, head]."""
        tensor = nodes.tree.layout.tensor
        legal = ~nodes.tree.layout.illegal_heads()[words]
        edges, heads = legal.nonzero()
        index = nodes.tree.edges(words[edges], heads, self.n_links)
        scores = self._score_edges(nodes.states, index, trees[edges, None] - 1)
        return scores.new_full(legal.shape, MASKED).index_put(
            (tensor(edges), tensor(heads)), scores
        )

    def score_markers(self, nodes: Nodes, words: Indices, heads: Indices, edges: Tensor) -> Tensor:
        """words, heads [edges], edges [edges, width] -> logits [edges, pointer, word]."""
        return self._score_markers(nodes.states, edges, nodes.tree.markers(words, heads))

    @step
    def _read_tree(self, words: Tensor, index: NodeIndex) -> tuple[Tensor, Tensor]:
        states = rows_of(torch.cat([self.project(words), self.root[None]]), index.sources)
        states = states + rows_of(self.links.weight, index.links)
        word_parents = index.parents.index_select(0, index.words)
        for mix, norm in zip(self.rounds, self.norms, strict=True):
            staying, downwards, upwards = mix(states).chunk(3, dim=1)
            heard = staying + rows_of(downwards, index.parents)
            heard = heard.index_add(0, word_parents, rows_of(upwards, index.words).relu())
            states = norm(states + heard.relu())
        return states, self.further_brackets(rows_of(states, index.words))

    @step
    def _label_edges(
        self, states: Tensor, index: EdgeIndex, trees: tuple[int, ...]
    ) -> LabelledEdges:
        vectors = self._embed_edges(states, index)
        return LabelledEdges(vectors, tuple(self.relations[tree](vectors) for tree in trees))

    @step
    def _score_edges(self, states: Tensor, index: EdgeIndex, columns: Index) -> Tensor:
        return self.edge_scores(self._embed_edges(states, index)).gather(1, columns).squeeze(1)

    @step
    def _score_markers(self, states: Tensor, edges: Tensor, index: MarkerIndex) -> Tensor:
        keys = rows_of(self.pointer_keys(states), index.nodes)  # [edges, word, pointer width]
        weights = self.pointer_queries(edges).unflatten(1, (_POINTERS, sum(_POINTER_PARTS)))
        queries, by_kinship, by_distance = weights.split(_POINTER_PARTS, dim=2)
        scores = queries @ keys.transpose(1, 2)
        for biases, ids in ((by_kinship, index.kinships), (by_distance, index.distances)):
            scores = scores + biases.gather(2, torch.cat([ids] * _POINTERS, dim=1))
        return scores.masked_fill(index.is_padding, MASKED)

    def _embed_edges(self, states: Tensor, index: EdgeIndex) -> Tensor:
        """[edges, width], from both ends and the path between them."""
        hidden = rows_of(self.path_links.weight, index.links).sum(dim=1)
        hidden = hidden + self.as_dependent(rows_of(states, index.dependents))
        hidden = hidden + self.as_head(rows_of(states, index.heads))
        hidden = hidden + rows_of(self.path_shapes.weight, index.shapes)
        return (hidden + rows_of(self.distances.weight, index.distances)).relu()
