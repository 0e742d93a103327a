"""The labeller's predictions onto their Docs: a graph with calibrated confidences."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ...arrays import Indices
from ...doc import storage
from ...doc.stored_graph import store_graph, store_word_edges
from ...doc.to_treebank import tag_columns
from ...doc.tokens import Tokens
from ...doc.trees import to_spacy_label, write_trees
from ...eud.empty_nodes import restore
from ...eud.tree import Arc
from ...treebank.graphs import empty_node_row
from ...treebank.sentence import Row
from ..confidence import calibrated
from .sentences import Predicted


class Placed(NamedTuple):
    """A predicted sentence in its Doc."""

    doc: Doc
    first_row: int  # of the Doc in the batch
    rows: Indices  # of the sentence's words in the batch
    offsets: list[int]  # of those words in the Doc, in characters
    predicted: Predicted
    arcs: list[Arc]  # the collated graph

    @classmethod
    def at(cls, tokens: Tokens, rows: Indices, predicted: Predicted, arcs: list[Arc]) -> "Placed":
        number, _ = tokens.locate(int(rows[0]))
        offsets = tokens.offsets[rows].tolist()
        return cls(tokens.docs[number], tokens.bounds[number], rows, offsets, predicted, arcs)


def write_new_trees(tokens: Tokens, sentences: Sequence[Placed]) -> None:
    """The basic trees of each Doc in which the labeller had to predict any."""
    unparsed = {sentence.first_row for sentence in sentences if sentence.predicted.is_new_tree}
    chosen = [sentence for sentence in sentences if sentence.first_row in unparsed]
    trees = [sentence.predicted.tree for sentence in chosen]
    heads = [head for tree in trees for head in tree.heads]
    labels = [to_spacy_label(deprel) for tree in trees for deprel in tree.deprels]
    write_trees(tokens, [sentence.rows for sentence in chosen], heads, labels, tokens.flags)


def write_graphs(sentences: Sequence[Placed], calibration: Mapping[str, list[float]]) -> None:
    """In place of any graph that their Docs have."""
    for doc in {sentence.first_row: sentence.doc for sentence in sentences}.values():
        storage.forget(doc, storage.EDGES)
        storage.forget(doc, storage.EMPTY_NODES)
        storage.stamp(doc)
    confidences = _confidences(sentences, calibration)
    for sentence in sentences:
        heads, words, labels, _ = zip(*sentence.arcs, strict=True)
        arcs = zip(heads, words, labels, confidences, strict=False)
        if ">" in "".join(labels):
            _write_with_empty_nodes(sentence, list(map(Arc._make, arcs)))
        else:
            store_word_edges(sentence.doc, sentence.offsets, arcs)


def basic_confidences(doc: Doc, offsets: Sequence[int]) -> list[float]:
    """That each word's basic edge is right. A tree that came without confidences is trusted."""
    of_heads = map(doc.user_data.get, storage.keys(storage.HEAD_CONFIDENCE, offsets))
    of_labels = map(doc.user_data.get, storage.keys(storage.DEP_CONFIDENCE, offsets))
    pairs = zip(of_heads, of_labels, strict=True)
    return [1.0 if head is None or label is None else head * label for head, label in pairs]


def _confidences(
    sentences: Sequence[Placed], calibration: Mapping[str, list[float]]
) -> Iterator[float]:
    """For each arc in turn, from the labeller's probability and that of the word's basic edge."""
    of_labeller, of_basic_edge, is_in_tree = [], [], []
    for sentence in sentences:
        predicted, heads = sentence.predicted, sentence.predicted.tree.heads
        basic = predicted.basic_probabilities or basic_confidences(sentence.doc, sentence.offsets)
        for head, word, _, confidence in sentence.arcs:
            of_labeller.append(confidence)
            of_basic_edge.append(basic[word - 1])
            is_in_tree.append(head == heads[word - 1])
    in_tree = calibrated(calibration.get("basic"), np.multiply(of_labeller, of_basic_edge))
    beyond_tree = calibrated(calibration.get("further"), of_labeller, of_basic_edge)
    return iter(np.where(is_in_tree, in_tree, beyond_tree).tolist())


def _write_with_empty_nodes(sentence: Placed, arcs: list[Arc]) -> None:
    doc, indices = sentence.doc, sentence.rows - sentence.first_row

    def row_of(word: int) -> Row | None:
        return Row(str(word), *tag_columns(doc[indices[word - 1]])) if word else None

    store_word_edges(doc, sentence.offsets, [arc for arc in arcs if ">" not in arc.label])
    edges, copies = restore([arc for arc in arcs if ">" in arc.label], sentence.predicted.tree)
    rows = {node: empty_node_row(row_of(word)) for node, word in copies.items()}
    store_graph(doc, sentence.offsets, edges, rows)
