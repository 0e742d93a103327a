"""The labeller's four trees onto their Docs, as a graph with calibrated confidences."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..eud.empty_nodes import restore
from ..eud.tree import Arc
from ..layers.tags import Predicted
from ..layers.words import Indices
from ..treebank.graphs import empty_node_row
from ..treebank.sentence import Row
from . import storage
from .confidence import calibrated
from .graph import write_arcs, write_graph
from .to_treebank import tag_columns


class Placed(NamedTuple):
    """A predicted sentence in its Doc."""

    doc: Doc
    rows: Indices  # of its words in the batch
    first_row: int  # of the Doc
    offsets: list[int]  # of its words, in characters
    predicted: Predicted


def write_predictions(
    sentences: Sequence[Placed],
    collate: Callable[[Predicted], list[Arc]],
    calibration: Mapping[str, list[float]],
) -> None:
    graphs = [tuple(zip(*collate(sentence.predicted), strict=True)) for sentence in sentences]
    own: list[float] = []  # for each edge of the batch, as the next two
    basic, is_basic = [], []
    for (doc, _, _, offsets, predicted), (heads, words, _, sure) in zip(
        sentences, graphs, strict=True
    ):
        sureness, tree = predicted.sureness or basic_confidences(doc, offsets), predicted.tree.heads
        own += sure
        basic += [sureness[word - 1] for word in words]
        is_basic += [head == tree[word - 1] for head, word in zip(heads, words, strict=True)]
    # The labeller's probability is calibrated together with that of the word's basic edge.
    confidences = iter(
        np.where(
            is_basic,
            calibrated(calibration.get("basic"), np.multiply(own, basic)),
            calibrated(calibration.get("further"), own, basic),
        ).tolist()
    )
    for sentence, (heads, words, labels, _) in zip(sentences, graphs, strict=True):
        arcs = zip(heads, words, labels, confidences, strict=False)
        if ">" in "".join(labels):
            _write_with_empty_nodes(sentence, [Arc(*arc) for arc in arcs])
        else:
            write_arcs(sentence.doc, sentence.offsets, arcs)


def basic_confidences(doc: Doc, offsets: Sequence[int]) -> list[float]:
    """That each word's basic edge is right. A tree that came without confidences is trusted."""
    of_heads = map(doc.user_data.get, storage.keys(storage.HEAD_CONFIDENCE, offsets))
    of_labels = map(doc.user_data.get, storage.keys(storage.DEP_CONFIDENCE, offsets))
    pairs = zip(of_heads, of_labels, strict=True)
    return [1.0 if head is None or label is None else head * label for head, label in pairs]


def _write_with_empty_nodes(sentence: Placed, arcs: list[Arc]) -> None:
    doc, rows, first_row, offsets, predicted = sentence

    def row_of(word: int) -> Row | None:
        return Row(str(word), *tag_columns(doc[rows[word - 1] - first_row])) if word else None

    write_arcs(doc, offsets, [arc for arc in arcs if ">" not in arc.label])
    edges, copies = restore([arc for arc in arcs if ">" in arc.label], predicted.tree)
    write_graph(
        doc, offsets, edges, {node: empty_node_row(row_of(word)) for node, word in copies.items()}
    )
