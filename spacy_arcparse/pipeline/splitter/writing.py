"""Writing the labeller's predictions to their Docs, as a graph with calibrated confidences.

The edges between words are stored for the whole batch at once. The rare paths through empty nodes
are restored afterwards, a sentence at a time.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from ...arrays import Indices
from ...doc import storage
from ...doc.sentence_blocks import SentenceBlocks
from ...doc.stored_graph import GraphEntries
from ...doc.to_treebank import tag_columns
from ...doc.tokens import Tokens
from ...doc.trees import to_spacy_label, write_trees
from ...eud.empty_nodes import restore
from ...eud.tree import Arc
from ...treebank.graphs import empty_node_row
from ...treebank.sentence import Row
from ..confidence import calibrated
from .sentences import Predicted

Calibration = Mapping[str, list[float]]


class Labelled(NamedTuple):
    """A batch's sentences with their four trees."""

    tokens: Tokens
    sentences: list[Indices]  # the rows of each sentence's words
    predicted: list[Predicted]
    # [words]: the chance that each basic edge is right, or None if it must be read from the Docs.
    basic_confidences: NDArray[np.float64] | None = None


def write_new_trees(batch: Labelled) -> None:
    """Write the basic trees of each Doc in which the labeller had to predict any."""
    if not any(sentence.is_new_tree for sentence in batch.predicted):
        return
    tokens = batch.tokens
    numbers = [tokens.locate(int(rows[0]))[0] for rows in batch.sentences]
    unparsed = {n for n, found in zip(numbers, batch.predicted, strict=True) if found.is_new_tree}
    chosen = [sentence for sentence, number in enumerate(numbers) if number in unparsed]
    trees = [batch.predicted[sentence].tree for sentence in chosen]
    heads = [head for tree in trees for head in tree.heads]
    labels = [to_spacy_label(deprel) for tree in trees for deprel in tree.deprels]
    write_trees(tokens, [batch.sentences[at] for at in chosen], heads, labels, tokens.flags)


def write_graphs(batch: Labelled, changes: Sequence[list[Arc]], calibration: Calibration) -> None:
    """Store the batch's graphs, in place of any that the Docs have.

    `changes` are each sentence's collated arcs. A word that has none there keeps its basic edge.
    """
    edges, of_basic_edges = _Edges.of(batch, changes), batch.basic_confidences
    if of_basic_edges is None:
        of_basic_edges = _basic_confidences(batch)
    confidences = _calibrated(edges, of_basic_edges[edges.words], calibration)
    n_words, is_stored = len(of_basic_edges), np.ones(len(confidences), bool)
    is_stored[edges.words[n_words:]] = False  # a word's changes take the place of its basic edge
    paths = defaultdict(list)  # by sentence
    if ">" in "".join(edges.labels[n_words:]):
        arcs = ((sentence, arc) for sentence, own in enumerate(changes) for arc in own)
        for edge, (sentence, arc) in enumerate(arcs, n_words):
            if ">" in arc.label:
                paths[sentence].append(arc._replace(confidence=float(confidences[edge])))
                is_stored[edge] = False
    stored = is_stored.nonzero()[0]
    stored = stored[edges.words[stored].argsort(kind="stable")]
    labels = list(map(edges.labels.__getitem__, stored.tolist()))
    blocks = SentenceBlocks(batch.tokens, batch.sentences)
    blocks.store_edges(edges.words[stored], edges.heads[stored], labels, confidences[stored])
    for doc in batch.tokens.docs:
        storage.forget(doc, storage.EMPTY_NODES)
    for sentence, through_empty_nodes in paths.items():
        _write_empty_nodes(batch, sentence, through_empty_nodes)


def basic_confidences(doc: Doc, offsets: Sequence[int]) -> list[float]:
    """The chance that the basic edge is right, for the word at each character offset. A tree that
    came without confidences is trusted."""
    of_heads = map(storage.entries(doc, storage.HEAD_CONFIDENCE).get, offsets)
    of_labels = map(storage.entries(doc, storage.DEP_CONFIDENCE).get, offsets)
    pairs = zip(of_heads, of_labels, strict=True)
    return [1.0 if head is None or label is None else head * label for head, label in pairs]


class _Edges(NamedTuple):
    """Each word's basic edge, then the changes. Words count through the batch, from 0."""

    words: Indices
    heads: Indices  # -1 for the root
    labels: list[str]
    probabilities: NDArray[np.float64]  # the labeller's
    has_basic_head: NDArray[np.bool_]  # whatever its label, and whichever tree it came from

    @classmethod
    def of(cls, batch: Labelled, changes: Sequence[list[Arc]]) -> "_Edges":
        lengths = np.array(list(map(len, batch.sentences)))
        before_first = lengths.cumsum() - lengths - 1  # [sentences]
        arcs = list(chain.from_iterable(changes))
        heads, dependents, labels, probabilities = zip(*arcs, strict=True) if arcs else [()] * 4
        of_arcs = before_first.repeat(list(map(len, changes)))
        words = np.concatenate([np.arange(lengths.sum()), of_arcs + np.array(dependents, np.int64)])
        in_sentence = np.array([*chain(*(found.tree.heads for found in batch.predicted)), *heads])
        bases = np.concatenate([before_first.repeat(lengths), of_arcs])
        return cls(
            words,
            np.where(in_sentence, bases + in_sentence, -1),
            [*chain(*(found.tree.deprels for found in batch.predicted)), *labels],
            np.concatenate([*(found.kept for found in batch.predicted), probabilities]),
            in_sentence == in_sentence[words],
        )


def _basic_confidences(batch: Labelled) -> NDArray[np.float64]:
    """The chance [words] that each basic edge is right: the labeller's own probability where it has
    one, and otherwise what the Docs store."""
    rows, confidences = batch.tokens.words.rows, []
    for doc, _, words in batch.tokens.by_doc(rows):
        confidences += basic_confidences(doc, batch.tokens.offsets[rows[words]].tolist())
    for sentence, predicted in zip(batch.sentences, batch.predicted, strict=True):
        if predicted.basic_probabilities:
            first = rows.searchsorted(sentence[0])
            confidences[first : first + len(sentence)] = predicted.basic_probabilities
    return np.array(confidences)


def _calibrated(
    edges: _Edges, of_basic_edge: NDArray[np.float64], calibration: Calibration
) -> NDArray[np.float64]:
    """The confidence of each edge, from the labeller's probability and from that of the word's
    basic edge. Edges with the basic tree's head are calibrated apart from further edges."""
    confidences = calibrated(calibration.get("basic"), edges.probabilities * of_basic_edge)
    if len(beyond := (~edges.has_basic_head).nonzero()[0]):
        given = edges.probabilities[beyond], of_basic_edge[beyond]
        confidences[beyond] = calibrated(calibration.get("further"), *given)
    return confidences


def _write_empty_nodes(batch: Labelled, sentence: int, paths: list[Arc]) -> None:
    """Add the empty nodes and edges that these paths stand for to the sentence's stored graph."""
    tokens, rows = batch.tokens, batch.sentences[sentence]
    number, _ = tokens.locate(int(rows[0]))
    doc, indices = tokens.docs[number], rows - tokens.bounds[number]

    def row_of(word: int) -> Row | None:
        return Row(str(word), *tag_columns(doc[indices[word - 1]])) if word else None

    edges, copies = restore(paths, batch.predicted[sentence].tree)
    empty_rows = {node: empty_node_row(row_of(word)) for node, word in copies.items()}
    graph, offsets = GraphEntries(), tokens.offsets[rows].tolist()
    earlier = storage.entries(doc, storage.EDGES)
    graph.edges = {offset: list(earlier[offset]) for offset in offsets if offset in earlier}
    graph.add_graph(offsets, edges, empty_rows)
    storage.put_all(doc, graph.by_name(), [indices.tolist()])
