"""The splitter's loss. Each gold graph is split into four trees, whose tags are the targets."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ...arrays import UNKNOWN, Run, slices
from ...eud.split import split_graph
from ...eud.tree import BASIC, TREES, Slot, Split
from ...nn.losses import cross_entropy
from ...pipeline.head import Chunk, Encoded
from ...pipeline.splitter.labeller import TreeReading, score_deprels
from ...pipeline.splitter.paper import PaperSplit, gold_tags, score_trees
from ...pipeline.splitter.sentences import GoldGraph
from ...pipeline.splitter.tags import FullTags, TagSet, bracket_tags


class _GoldEdge(NamedTuple):
    tree: int  # which of the four
    word: int  # its index among the chunk's words
    slot: Slot


def graph_loss(batch: Encoded, split: FullTags | PaperSplit, gold: Sequence[GoldGraph]) -> Tensor:
    loss = batch.vectors.new_zeros(())
    for chunk in batch.chunks([graph.rows for graph in gold]):
        graphs = [gold[member] for member in chunk.members]
        if isinstance(split, PaperSplit):
            loss = loss + _paper_loss(batch.run, split, chunk, graphs)
        else:
            loss = loss + _full_loss(batch.run, split, chunk, graphs)
    return loss


def tag_loss(tags: TagSet, logits: Tensor, gold: Iterable[str]) -> Tensor:
    """logits [items, tags]. A gold tag that the set lacks gives no loss."""
    if tags.merging is not None:
        merged = logits.softmax(dim=1) @ torch.from_numpy(tags.merging).to(logits)
        logits = (merged + 1e-30).log()
    return cross_entropy(logits, tags.indices(gold))


def _paper_loss(run: Run, split: PaperSplit, chunk: Chunk, gold: Sequence[GoldGraph]) -> Tensor:
    targets = gold_tags([(graph.tree, graph.arcs) for graph in gold])
    loss = chunk.words.new_zeros(())
    for tree, (bracket_logits, relation_logits) in enumerate(score_trees(run, chunk)):
        loss = loss + tag_loss(split.brackets[tree], bracket_logits, targets[tree].brackets)
        loss = loss + tag_loss(split.relations[tree], relation_logits, targets[tree].relations)
    return loss


def _full_loss(run: Run, tags: FullTags, chunk: Chunk, gold: Sequence[GoldGraph]) -> Tensor:
    splits = [split_graph(graph.arcs, graph.tree, tags.lexicon) for graph in gold]
    loss = _basic_tree_loss(run, tags, chunk, gold)
    basic = run("score_basic_brackets", chunk.words)
    heads = np.array([head for graph in gold for head in graph.shown.heads])
    deprels = tags.deprels.indices(deprel for graph in gold for deprel in graph.shown.deprels)
    reading = TreeReading(run, tags, chunk, heads, deprels)
    further = (reading.brackets[:, columns] for columns in tags.further_columns)
    for tree, logits in enumerate([basic, *further]):
        loss = loss + tag_loss(tags.brackets[tree], logits, _brackets_of(tree, gold, splits))
    edges = list(_learnable_edges(chunk, gold, splits))
    return loss + _edge_loss(reading, tags, edges) if edges else loss


def _brackets_of(tree: int, gold: Sequence[GoldGraph], splits: Sequence[Split]) -> list[str]:
    sentences = zip(gold, splits, strict=True)
    return [tag for graph, split in sentences for tag in bracket_tags(split[tree], graph.tree)]


def _basic_tree_loss(run: Run, tags: FullTags, chunk: Chunk, gold: Sequence[GoldGraph]) -> Tensor:
    """The loss of the basic relations and the cases, which the labeller predicts where no other
    pipe has."""
    trees = [graph.tree for graph in gold]
    logits = score_deprels(run, chunk, [head for tree in trees for head in tree.heads])
    loss = tag_loss(tags.deprels, logits, (deprel for tree in trees for deprel in tree.deprels))
    cases = (case for tree in trees for case in tree.cases)
    return loss + tag_loss(tags.cases, run("score_cases", chunk.words), cases)


def _learnable_edges(
    chunk: Chunk, gold: Sequence[GoldGraph], splits: Sequence[Split]
) -> Iterator[_GoldEdge]:
    """The gold edges, tree by tree. Where the labeller is shown a wrong basic edge, there is no
    right way to relabel it, so that word's edge in the basic tree is left out."""
    for tree in range(len(TREES)):
        for span, graph, split in zip(chunk.spans, gold, splits, strict=True):
            for word, slot in split[tree].items():
                is_shown = graph.shown is graph.tree or graph.shown[word] == graph.tree[word]
                if tree != BASIC or is_shown:
                    yield _GoldEdge(tree, span.start + word - 1, slot)


def _edge_loss(reading: TreeReading, tags: FullTags, edges: list[_GoldEdge]) -> Tensor:
    """The loss of each edge's head, relation and markers."""
    trees, words, heads = np.array([(edge.tree, edge.word, edge.slot.head) for edge in edges]).T
    further = trees != BASIC
    logits = reading.score_heads(words[further], trees[further])
    loss = cross_entropy(logits, heads[further])

    vectors, *by_tree = reading.label_edges(words, heads)
    for tree, rows in enumerate(slices(np.bincount(trees, minlength=len(TREES)).tolist())):
        templates = (edge.slot.template for edge in edges if edge.tree == tree)
        loss = loss + tag_loss(tags.relations[tree], by_tree[tree][rows], templates)

    markers = np.array([edge.slot.markers for edge in edges]) - 1  # no marker is UNKNOWN
    marked = np.flatnonzero((markers != UNKNOWN).any(axis=1))
    logits = reading.score_markers(words[marked], heads[marked], vectors[marked])
    return loss + cross_entropy(logits.flatten(0, 1), markers[marked].ravel())
