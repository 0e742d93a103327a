"""A sentence as the labeller learns it (`GoldGraph`), and as it predicts it (`Predicted`).

A blank tree has the words but no heads or labels. It stands for a sentence whose basic tree the
labeller must predict itself.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc
from spacy.training import Example

from ...arrays import Indices
from ...doc import storage
from ...doc.examples import UNALIGNED, align
from ...doc.sentences import given_sentences
from ...doc.to_treebank import sentence_graphs
from ...doc.tokens import NO_HEAD, Tokens
from ...doc.trees import read_trees, to_file_label
from ...errors import InputError
from ...eud.case_labels import RELATION
from ...eud.empty_nodes import collapse
from ...eud.tree import BASIC, Arc, Slot, Split, Tree
from ...treebank.sentence import BLANK, MAX_SENTENCE_WORDS
from ...trees.properties import is_tree
from ..base import GUESSED_TREES


class GoldGraph(NamedTuple):
    rows: Indices
    tree: Tree
    arcs: list[Arc]
    shown: Tree  # what the labeller reads: the gold tree, or a parser's


class Predicted(NamedTuple):
    split: Split
    tree: Tree
    # [words]: for each word without a slot, the probability that its basic edge stays unchanged.
    kept: NDArray[np.float64]
    # The labeller's probability of each word's basic edge, or None if a parser's confidence holds.
    basic_probabilities: list[float] | None = None
    is_new_tree: bool = False  # whether no parser gave the tree

    def whole_split(self) -> Split:
        """The four trees, with a slot in the basic tree for every word."""
        plain = {word: Slot(head, RELATION) for word, head in enumerate(self.tree.heads, 1)}
        return [plain | self.split[BASIC], *self.split[1:]]


def reference_graphs(examples: Iterable[Example]) -> list[tuple[Tree, list[Arc]]]:
    """The basic tree and the collapsed graph of each gold sentence that has both."""
    return [(gold.tree, gold.arcs) for example in examples for gold in _graphs(example.reference)]


def aligned_graphs(example: Example) -> Iterator[GoldGraph]:
    """The gold graphs whose words the predicted Doc has too. Their rows count in that Doc."""
    if not storage.entries(example.reference, storage.EDGES):
        return
    from_gold = {gold: index for index, gold in enumerate(align(example).to_gold.tolist())}
    for graph in _graphs(example.reference):
        rows = [from_gold.get(gold, UNALIGNED) for gold in graph.rows.tolist()]
        if UNALIGNED not in rows:
            yield graph._replace(rows=np.array(rows))


def parsed_tree(doc: Doc, gold: GoldGraph) -> Tree:
    """The tree that a parser has given these words during this update, or else the gold one."""
    heads, labels = doc.user_data.get(GUESSED_TREES, {}).get(str(gold.rows[0]), ((), ()))
    if len(heads) == len(gold.rows):
        return gold.tree.with_syntax(heads, map(to_file_label, labels))
    [tree] = read_trees(Tokens([doc]), [gold.rows])
    return gold.tree.with_syntax(tree.heads, tree.deprels) if _is_complete(tree) else gold.tree


def complete_or_blank(tree: Tree) -> Tree:
    """The tree if every word has a head and a label and they make a tree, or else a blank tree."""
    blank = [NO_HEAD] * len(tree.ids), [""] * len(tree.ids)
    return tree if _is_complete(tree) else tree.with_syntax(*blank)


def is_blank(tree: Tree) -> bool:
    return tree.heads[0] == NO_HEAD


def _graphs(doc: Doc) -> Iterator[GoldGraph]:
    """The sentences that have a whole tree and a graph. A graph must reach all its nodes."""
    sentences = given_sentences(tokens := Tokens([doc]))
    trees, graphs = read_trees(tokens, sentences), sentence_graphs(storage.Stored(doc), sentences)
    for rows, tree, (graph, _) in zip(sentences, trees, graphs, strict=True):
        if graph.edges and _is_complete(tree) and len(rows) <= MAX_SENTENCE_WORDS:
            if unreachable := graph.unreachable():
                node, text = unreachable[0], doc[rows[0] : rows[-1] + 1].text[:60]
                raise InputError(f"node {node} is unreachable in the enhanced graph of {text!r}")
            yield GoldGraph(rows, tree, collapse(graph), shown=tree)


def _is_complete(tree: Tree) -> bool:
    return NO_HEAD not in tree.heads and is_tree(tree.heads) and BLANK not in tree.deprels
