"""A sentence as the labeller learns it, and the basic trees that it takes from the Docs."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ...arrays import Indices
from ...doc import storage
from ...doc.examples import UNALIGNED, align
from ...doc.sentences import given_sentences
from ...doc.to_treebank import sentence_graphs
from ...doc.tokens import NO_HEAD, Tokens
from ...doc.trees import Trees, read_trees, to_file_label, to_spacy_label
from ...errors import InputError
from ...eud.empty_nodes import collapse
from ...eud.tree import Arc, Tree
from ...treebank.sentence import BLANK, MAX_SENTENCE_WORDS
from ...trees.properties import is_tree
from ..base import GUESSED_TREES


class GoldGraph(NamedTuple):
    rows: Indices
    tree: Tree
    arcs: list[Arc]
    shown: Tree  # what the labeller reads: the gold tree, or a parser's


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


def given_trees(tokens: Tokens, sentences: list[Indices]) -> Trees:
    """The sentences' trees. Unless every word of a sentence has a head and a label and they make a
    tree, all its heads are NO_HEAD."""
    heads: list[int] = []
    labels: list[str] = []
    for tree in read_trees(tokens, sentences):
        heads += tree.heads if _is_complete(tree) else [NO_HEAD] * len(tree.ids)
        labels += map(to_spacy_label, tree.deprels)
    return Trees.of(sentences, heads, labels)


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
