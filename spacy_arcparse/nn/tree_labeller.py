"""The four-head labeller of the `full` split, which reads the basic tree."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from .blocks import classifier, projection
from .layout import DISTANCE_BUCKETS, MASKED, Layout, distance_bucket

_PATH_STEPS = 4  # how far up from either end of an edge the labeller looks
_POINTER_WIDTH = 16
_POINTERS = 2
_KINSHIPS = 6


@dataclass
class Nodes:
    """The words of a batch, then one root a sentence, then one filler above all the roots."""

    layout: Layout
    heads: Tensor  # [words], as CoNLL-U counts them
    states: Tensor  # [nodes, width]
    relations: Tensor  # [nodes]
    ancestors: Tensor  # [nodes, _PATH_STEPS], from the node itself upwards

    def index(self, words: Tensor, heads: Tensor) -> Tensor:
        """words [edges], positions in their sentences [edges] -> node indices."""
        return _node_index(self.layout, words, heads)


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
        self.n_brackets = n_brackets

        self.as_dependent = nn.Linear(width, width)
        self.as_head = nn.Linear(width, width, bias=False)
        self.path_links = nn.EmbeddingBag(2 * _PATH_STEPS * (self.n_links + 1), width, mode="sum")
        self.path_shapes = nn.Embedding(_PATH_STEPS**2 + 1, width)
        self.distances = nn.Embedding(DISTANCE_BUCKETS, width)
        for table in (self.path_links, self.path_shapes, self.distances):
            nn.init.normal_(table.weight, std=0.3)
        self.edge_scores = nn.Linear(width, len(n_brackets) - 1)
        self.relations = nn.ModuleList(nn.Linear(width, count) for count in n_relations)
        self.pointer_keys = nn.Linear(width, _POINTER_WIDTH)
        self.pointer_queries = nn.Linear(
            width, _POINTERS * (_POINTER_WIDTH + _KINSHIPS + DISTANCE_BUCKETS)
        )

    def score_deprels(self, projected: Tensor, heads: Tensor, layout: Layout) -> Tensor:
        """projected [words, width], heads [words] -> logits [words, deprels]."""
        above = layout.select_heads(layout.pad_with_root(projected, self.root), heads[:, None])
        return self.basic_deprels(torch.cat([projected, above.squeeze(1)], dim=1))

    def read_tree(self, projected: Tensor, heads: Tensor, deprels: Tensor, layout: Layout) -> Nodes:
        """Mix each word with its head and children. heads, deprels [words]; a deprel may be -1."""
        n_words, n_tops = len(projected), len(layout.lengths) + 1
        words = torch.arange(n_words, device=heads.device)
        parents = nn.functional.pad(
            _node_index(layout, words, heads), (0, n_tops), value=n_words + n_tops - 1
        )
        links = nn.functional.pad(2 * (deprels + 1) + (heads > layout.position), (0, n_tops))
        states = torch.cat([projected, self.root.expand(n_tops, -1)]) + self.links(links)
        for mix, norm in zip(self.rounds, self.norms, strict=True):
            own, downwards, upwards = mix(states).chunk(3, dim=1)
            heard = own + downwards.index_select(0, parents)
            heard = heard.index_add(0, parents[:n_words], upwards[:n_words].relu())
            states = norm(states + heard.relu())
        ancestors = [torch.arange(len(states), device=heads.device)]
        for _ in range(_PATH_STEPS - 1):
            ancestors.append(parents[ancestors[-1]])
        return Nodes(layout, heads, states, links, torch.stack(ancestors, dim=1))

    def score_brackets(self, nodes: Nodes) -> tuple[Tensor, ...]:
        """Logits [words, brackets] for each tree after the basic one."""
        logits = self.further_brackets(nodes.states[: len(nodes.layout.position)])
        return logits.split(self.n_brackets[1:], dim=1)

    def embed_edges(self, nodes: Nodes, words: Tensor, heads: Tensor) -> Tensor:
        """words [edges], heads [edges] -> [edges, width], from both ends and the path between."""
        above = nodes.index(words, heads)
        ends = torch.stack(
            [nodes.ancestors[words], nodes.ancestors[above]], dim=1
        )  # [edges, 2, step]
        meets = (ends[:, 0, :, None] == ends[:, 1, None, :]).flatten(1)
        # The first meeting is at the lowest common ancestor; the added column stands for none.
        shape = nn.functional.pad(meets.long(), (0, 1), value=1).argmax(dim=1)
        climbs = torch.stack([shape // _PATH_STEPS, shape % _PATH_STEPS], dim=1)
        steps = torch.arange(_PATH_STEPS, device=words.device)
        links = torch.where(steps <= climbs[:, :, None], nodes.relations[ends], self.n_links)
        places = torch.arange(2 * _PATH_STEPS, device=words.device) * (self.n_links + 1)
        return (
            _apply_to_rows(self.as_dependent, nodes.states, words)
            + _apply_to_rows(self.as_head, nodes.states, above)
            + self.path_links(links.flatten(1) + places)
            + self.path_shapes(shape)
            + self.distances(distance_bucket(heads - 1 - nodes.layout.position[words]))
        ).relu()

    def score_heads(self, nodes: Nodes, words: Tensor, trees: Tensor) -> Tensor:
        """words [edges], each in one of the further `trees` [edges] -> logits [edges, head]."""
        legal = nodes.layout.legal_heads()[words]
        edges, heads = legal.nonzero(as_tuple=True)
        scores = self.edge_scores(self.embed_edges(nodes, words[edges], heads))
        scores = scores.gather(1, trees[edges, None] - 1).squeeze(1)
        return scores.new_full(legal.shape, MASKED).index_put((edges, heads), scores)

    def score_markers(self, nodes: Nodes, words: Tensor, heads: Tensor, edges: Tensor) -> Tensor:
        """words, heads [edges], edges [edges, width] -> logits [edges, pointer, word]."""
        layout = nodes.layout
        sentences = layout.sentence[words]
        n_words = len(layout.position)
        keys = layout.pad(self.pointer_keys(nodes.states[:n_words]))[sentences]
        queries, by_kinship, by_distance = (
            self.pointer_queries(edges)
            .unflatten(1, (_POINTERS, -1))
            .split([_POINTER_WIDTH, _KINSHIPS, DISTANCE_BUCKETS], dim=2)
        )
        # A candidate is known by whose child or grandchild it is.
        parents, grandparents = layout.pad(nodes.ancestors[:n_words, 1:3])[sentences].unbind(2)
        own_head = nodes.ancestors[words, 1:2]
        kinship = torch.zeros_like(parents)
        relatives = [
            grandparents == words[:, None],
            grandparents == own_head,
            parents == nodes.index(words, heads)[:, None],
            parents == own_head,
            parents == words[:, None],
        ]
        for number, related in enumerate(relatives, 1):
            kinship = kinship.masked_fill(related, number)
        offsets = torch.arange(layout.longest, device=words.device) - layout.position[words, None]
        scores = (
            queries @ keys.transpose(1, 2)
            + by_kinship.gather(2, kinship[:, None].expand(-1, _POINTERS, -1))
            + by_distance.gather(2, distance_bucket(offsets)[:, None].expand(-1, _POINTERS, -1))
        )
        return scores.masked_fill(~layout.mask[sentences, None], MASKED)


def _node_index(layout: Layout, words: Tensor, heads: Tensor) -> Tensor:
    before_first = words - layout.position[words] - 1
    return torch.where(
        heads > 0, before_first + heads, len(layout.position) + layout.sentence[words]
    )


def _apply_to_rows(layer: nn.Module, states: Tensor, rows: Tensor) -> Tensor:
    """layer(states[rows]), in whichever order is less work."""
    if len(rows) < len(states):
        return layer(states.index_select(0, rows))
    return layer(states).index_select(0, rows)
