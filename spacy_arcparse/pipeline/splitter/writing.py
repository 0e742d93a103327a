"""Writing the labeller's predictions to their Docs, as a graph with calibrated confidences.

The edges between words are stored for the whole batch at once. The rare paths through empty nodes
are restored afterwards, a sentence at a time.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from ...arrays import Indices
from ...doc import storage
from ...doc.cells import tag_cells
from ...doc.sentence_blocks import SentenceBlocks
from ...doc.stored_graph import GraphEntries
from ...doc.tokens import Tokens
from ...doc.trees import Trees, to_spacy_label, write_trees
from ...eud.empty_nodes import restore
from ...eud.tree import Arc
from ...treebank.graphs import empty_node_row
from ...treebank.sentence import Row
from ..confidence import calibrated
from .collation import Changes
from .labelled import Labelled

Calibration = Mapping[str, list[float]]


def write_new_trees(tokens: Tokens, batch: Labelled) -> None:
    """Write the basic trees of each Doc in which the labeller had to predict any."""
    if not batch.has_new_trees:
        return
    doc_of = np.searchsorted(tokens.bounds, tokens.words.rows, "right")  # [words]
    is_chosen = np.isin(doc_of, doc_of[batch.is_new_tree])
    sentences = list(compress(batch.sentences, is_chosen[batch.bounds[:-1]]))
    names = list(map(to_spacy_label, batch.deprel_names))
    trees = Trees(sentences, batch.heads[is_chosen], batch.deprels[is_chosen], names)
    write_trees(tokens, trees, tokens.flags)


def write_graphs(
    tokens: Tokens, batch: Labelled, changes: Changes, calibration: Calibration
) -> None:
    """Store the batch's graphs, in place of any that the Docs have. A word that has no edge among
    the `changes` keeps its basic edge."""
    edges, n_words = _Edges.of(batch, changes), len(batch.heads)
    confidences = _calibrated(edges, _basic_confidences(tokens, batch)[edges.words], calibration)
    is_stored = np.ones(len(confidences), bool)
    is_stored[changes.words] = False  # a word's changes take the place of its basic edge
    paths = defaultdict(list)  # by sentence
    if ">" in "".join(changes.labels):
        for change in [at for at, label in enumerate(changes.labels) if ">" in label]:
            word, head = int(changes.words[change]), int(changes.heads[change])
            sentence, edge = bisect_right(batch.bounds, word) - 1, n_words + change
            dependent, label = word - batch.bounds[sentence] + 1, changes.labels[change]
            paths[sentence].append(Arc(head, dependent, label, float(confidences[edge])))
            is_stored[edge] = False
    stored = is_stored.nonzero()[0]
    stored = stored[edges.words[stored].argsort(kind="stable")]
    blocks, labels = SentenceBlocks(tokens, batch.sentences), edges.labels[stored].tolist()
    blocks.store_edges(edges.words[stored], edges.heads[stored], labels, confidences[stored])
    blocks.forget(storage.EMPTY_NODES)
    for sentence, through_empty_nodes in paths.items():
        _write_empty_nodes(tokens, batch, sentence, through_empty_nodes)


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
    labels: NDArray[np.object_]
    probabilities: NDArray[np.float64]  # the labeller's
    has_basic_head: NDArray[np.bool_]  # whatever its label, and whichever tree it came from

    @classmethod
    def of(cls, batch: Labelled, changes: Changes) -> "_Edges":
        bounds = np.array(batch.bounds)
        before_first = (bounds[:-1] - 1).repeat(bounds[1:] - bounds[:-1])  # [words]
        words = np.concatenate([np.arange(len(batch.heads)), changes.words])
        in_sentence = np.concatenate([batch.heads, changes.heads])
        names = np.array([*batch.deprel_names, *changes.labels], object)
        return cls(
            words,
            np.where(in_sentence, before_first[words] + in_sentence, -1),
            np.concatenate([names[batch.deprels], names[len(batch.deprel_names) :]]),
            np.concatenate([batch.kept, changes.probabilities]),
            in_sentence == in_sentence[words],
        )


def _basic_confidences(tokens: Tokens, batch: Labelled) -> NDArray[np.float64]:
    """The chance [words] that each basic edge is right: the labeller's own probability where it has
    one, and otherwise the parser's."""
    if (given := batch.given_confidences) is None:
        rows, stored = tokens.words.rows, []
        for doc, _, words in tokens.by_doc(rows):
            stored += basic_confidences(doc, tokens.offsets[rows[words]].tolist())
        given = np.array(stored)
    return np.where(np.isnan(batch.basic_probabilities), given, batch.basic_probabilities)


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


def _write_empty_nodes(tokens: Tokens, batch: Labelled, sentence: int, paths: list[Arc]) -> None:
    """Add the empty nodes and edges that these paths stand for to the sentence's stored graph."""
    rows = batch.sentences[sentence]
    number, _ = tokens.locate(int(rows[0]))
    doc, indices = tokens.docs[number], rows - tokens.bounds[number]

    def row_of(word: int) -> Row | None:
        return Row(str(word), *tag_cells(doc[indices[word - 1]])) if word else None

    edges, copies = restore(paths, batch.tree(sentence))
    empty_rows = {node: empty_node_row(row_of(word)) for node, word in copies.items()}
    graph, offsets = GraphEntries(), tokens.offsets[rows].tolist()
    earlier = storage.entries(doc, storage.EDGES)
    graph.edges = {offset: list(earlier[offset]) for offset in offsets if offset in earlier}
    graph.add_graph(offsets, edges, empty_rows)
    storage.put_all(doc, graph.by_name(), [indices.tolist()])
