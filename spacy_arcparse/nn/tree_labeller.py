"""The four-head labeller of the `full` split, which reads the basic tree."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..arrays import Indices
from .blocks import classifier, projection
from .layout import DISTANCE_BUCKETS, MASKED, Layout, distance_bucket
from .tree_index import KINSHIPS, PATH_STEPS, TreeIndex

_POINTER_WIDTH = 16
_POINTERS = 2
_POINTER_PARTS = (_POINTER_WIDTH, KINSHIPS, DISTANCE_BUCKETS)


class Nodes(NamedTuple):
    tree: TreeIndex
    states: Tensor  # [nodes, width]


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

    def score_deprels(self, projected: Tensor, heads: Tensor, layout: Layout) -> Tensor:
        """projected [words, width], heads [words] -> logits [words, deprels]."""
        above = layout.select_heads(layout.pad_with_root(projected, self.root), heads[:, None])
        return self.basic_deprels(torch.cat([projected, above.squeeze(1)], dim=1))

    def read_tree(self, projected: Tensor, tree: TreeIndex) -> Nodes:
        """Mix each word [words, width] with its head and children."""
        n_words, tensor = len(projected), tree.layout.tensor
        parents, word_parents = tensor(tree.parents), tensor(tree.parents[:n_words])
        tops = self.root.expand(len(parents) - n_words, -1)
        states = torch.cat([projected, tops]) + self.links.weight.index_select(
            0, tensor(tree.links)
        )
        for mix, norm in zip(self.rounds, self.norms, strict=True):
            staying, downwards, upwards = mix(states).chunk(3, dim=1)
            heard = staying + downwards.index_select(0, parents)
            heard.index_add_(0, word_parents, upwards[:n_words].relu())
            states = norm(states + heard.relu())
        return Nodes(tree, states)

    def score_brackets(self, nodes: Nodes) -> Tensor:
        """Logits [words, brackets], of each tree after the basic one in turn."""
        return self.further_brackets(nodes.states[: len(nodes.tree.layout.position)])

    def embed_edges(self, nodes: Nodes, words: Indices, heads: Indices) -> Tensor:
        """words [edges], heads [edges] -> [edges, width], from both ends and the path between."""
        tree, layout = nodes.tree, nodes.tree.layout
        above = tree.node(words, heads)
        shapes, links = tree.paths(words, above, self.n_links)
        places = np.arange(2 * PATH_STEPS) * (self.n_links + 1)
        distances = distance_bucket(heads - 1 - layout.position[words])
        hidden = self.path_links(layout.tensor(links + places))
        for layer, rows in ((self.as_dependent, words), (self.as_head, above)):
            hidden = hidden + _apply_to_rows(layer, nodes.states, layout.tensor(rows))
        for table, rows in ((self.path_shapes, shapes), (self.distances, distances)):
            hidden += table.weight.index_select(0, layout.tensor(rows))
        return hidden.relu_()

    def score_heads(self, nodes: Nodes, words: Indices, trees: Indices) -> Tensor:
        """words [edges], each in one of the further `trees` [edges] -> logits [edges, head]."""
        tensor = nodes.tree.layout.tensor
        legal = ~nodes.tree.layout.illegal_heads()[words]
        edges, heads = legal.nonzero()
        scores = self.edge_scores(self.embed_edges(nodes, words[edges], heads))
        scores = scores.gather(1, tensor(trees[edges, None] - 1)).squeeze(1)
        return scores.new_full(legal.shape, MASKED).index_put(
            (tensor(edges), tensor(heads)), scores
        )

    def score_markers(self, nodes: Nodes, words: Indices, heads: Indices, edges: Tensor) -> Tensor:
        """words, heads [edges], edges [edges, width] -> logits [edges, pointer, word]."""
        layout = nodes.tree.layout
        others, kinship, distances = nodes.tree.candidates(words, heads)
        keys = torch.embedding(self.pointer_keys(nodes.states), layout.tensor(others))
        # For each pointer: a query, then a bias for each kinship and for each distance.
        weights = self.pointer_queries(edges).view(len(words), _POINTERS, sum(_POINTER_PARTS))
        columns = np.hstack([kinship, distances + KINSHIPS]) + _POINTER_WIDTH
        biases = weights.gather(2, layout.tensor(columns[:, None].repeat(_POINTERS, axis=1)))
        scores = sum(biases.chunk(2, dim=2), weights[..., :_POINTER_WIDTH] @ keys.transpose(1, 2))
        return scores.masked_fill(layout.tensor(~layout.mask[layout.sentence[words], None]), MASKED)


def _apply_to_rows(layer: nn.Module, states: Tensor, rows: Tensor) -> Tensor:
    """layer(states[rows]), in whichever order is less work."""
    if len(rows) < len(states):
        return layer(states.index_select(0, rows))
    return layer(states).index_select(0, rows)
