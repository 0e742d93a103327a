"""The loss of the `full` split's labeller."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ...arrays import slices
from ...eud.split import split_graph
from ...eud.tree import BASIC, TREES, Slot, Split
from ...nn.losses import UNKNOWN, cross_entropy
from ...nn.tree_labeller import Nodes, TreeLabeller
from ..head import Chunk
from .sentences import GoldGraph
from .tags import FullTags, bracket_tags


class _GoldEdge(NamedTuple):
    tree: int  # which of the four
    word: int  # among the chunk's
    slot: Slot


def chunk_loss(
    module: TreeLabeller, tags: FullTags, chunk: Chunk, gold: Sequence[GoldGraph]
) -> Tensor:
    splits = [split_graph(graph.arcs, graph.tree, tags.lexicon) for graph in gold]
    gold_brackets = [_brackets_of(tree, gold, splits) for tree in range(len(TREES))]
    loss = _basic_tree_loss(module, tags, chunk, gold)
    loss = loss + tags.brackets[BASIC].loss(
        module.basic_brackets(chunk.words), gold_brackets[BASIC]
    )

    nodes = module.read_tree(chunk.words, tags.index_trees([graph.shown for graph in gold], chunk))
    for tree, columns in enumerate(tags.further_columns, start=1):
        loss = loss + tags.brackets[tree].loss(nodes.brackets[:, columns], gold_brackets[tree])
    edges = list(_learnable_edges(chunk, gold, splits))
    return loss + _edge_loss(module, tags, chunk, nodes, edges) if edges else loss


def _brackets_of(tree: int, gold: Sequence[GoldGraph], splits: Sequence[Split]) -> list[str]:
    sentences = zip(gold, splits, strict=True)
    return [tag for graph, split in sentences for tag in bracket_tags(split[tree], graph.tree)]


def _basic_tree_loss(
    module: TreeLabeller, tags: FullTags, chunk: Chunk, gold: Sequence[GoldGraph]
) -> Tensor:
    """Of the relations and cases, which the labeller predicts where no other pipe has."""
    trees = [graph.tree for graph in gold]
    heads = chunk.indices([head for tree in trees for head in tree.heads])
    logits = module.score_deprels(chunk.words, heads, chunk.layout)
    loss = tags.deprels.loss(logits, (deprel for tree in trees for deprel in tree.deprels))
    cases = (case for tree in trees for case in tree.cases)
    return loss + tags.cases.loss(module.cases(chunk.words), cases)


def _learnable_edges(
    chunk: Chunk, gold: Sequence[GoldGraph], splits: Sequence[Split]
) -> Iterator[_GoldEdge]:
    """Tree by tree. Where the tree that is shown is wrong, there is no right way to relabel it."""
    for tree in range(len(TREES)):
        for span, graph, split in zip(chunk.spans, gold, splits, strict=True):
            for word, slot in split[tree].items():
                is_shown = graph.shown is graph.tree or graph.shown[word] == graph.tree[word]
                if tree != BASIC or is_shown:
                    yield _GoldEdge(tree, span.start + word - 1, slot)


def _edge_loss(
    module: TreeLabeller, tags: FullTags, chunk: Chunk, nodes: Nodes, edges: list[_GoldEdge]
) -> Tensor:
    """Of each edge's head, relation and markers."""
    trees, words, heads = np.array([(edge.tree, edge.word, edge.slot.head) for edge in edges]).T
    further = trees != BASIC
    logits = module.score_heads(nodes, words[further], trees[further])
    loss = cross_entropy(logits, chunk.indices(heads[further]))

    vectors, by_tree = module.label_edges(nodes, words, heads, tuple(range(len(TREES))))
    for tree, rows in enumerate(slices(np.bincount(trees, minlength=len(TREES)).tolist())):
        templates = (edge.slot.template for edge in edges if edge.tree == tree)
        loss = loss + tags.relations[tree].loss(by_tree[tree][rows], templates)

    markers = np.array([edge.slot.markers for edge in edges]) - 1  # no marker is UNKNOWN
    marked = np.flatnonzero((markers != UNKNOWN).any(axis=1))
    logits = module.score_markers(
        nodes, words[marked], heads[marked], vectors[chunk.indices(marked)]
    )
    return loss + cross_entropy(logits.flatten(0, 1), chunk.indices(markers[marked].ravel()))
