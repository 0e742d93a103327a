"""From the scores of the `full` split's labeller to four trees.

The labeller reads each sentence's basic tree, which it first predicts if no parser has given one.
Bracket tags then say which words have an edge in each of the three further trees, and edge scores
check the head that the brackets give. Every edge gets a template for its label, and a template that
needs markers points at their words. A word whose only edge is its unchanged basic edge gets no
slot, which spares most words any further work.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import UNKNOWN, Floats, Indices, Run, slices, softmax
from ...eud import brackets
from ...eud.repair import repair_tree
from ...eud.tree import BASIC
from ..head import Chunk
from ..segmentation import Probabilities
from .labelled import Labelled, Slots
from .labeller import TreeReading, score_deprels
from .tags import FullTags, best_of

# A further edge is kept if its bracket and its head are together at least this likely.
_LEAST_PROBABILITY = 0.45
# A bracket's partner is overruled by a head whose edge is this many times as likely.
_OVERRULING_RATIO = 4.0


class _Edges(NamedTuple):
    """Predicted edges, tree by tree. Each field is [edges]."""

    trees: Indices  # which of the four
    words: Indices  # among the chunk's
    heads: Indices  # in the sentence
    probabilities: NDArray[np.floating]


class ChunkDecoder:
    """Runs the `full` split's labeller on one chunk of sentences."""

    def __init__(self, run: Run, tags: FullTags, chunk: Chunk, batch: Labelled) -> None:
        self.run, self.tags, self.chunk, self.batch = run, tags, chunk, batch
        self.words = batch.tokens.words.places(chunk.rows)  # the chunk's words, among the batch's

    def predict(self) -> Slots:
        """The slots of the chunk's sentences. A basic tree that no parser gave is predicted."""
        batch, words = self.batch, self.words
        if batch.has_new_trees and batch.is_new_tree[words].any():
            self._fill_in_trees()
        if len(self.tags.cases) > 1:
            self._fill_in_cases()
        deprels = self.tags.deprels.table_for(batch.deprel_names)[batch.deprels[words]]
        reading = TreeReading(self.run, self.tags, self.chunk, batch.heads[words], deprels)
        edges = _basic_edges(reading.tree.heads)
        if further := self._further_edges(reading):
            edges = _Edges._make(map(np.concatenate, zip(edges, further, strict=True)))
        slots, batch.kept[words] = self._label(reading, edges)
        return slots

    def _fill_in_trees(self) -> None:
        """Give the labeller's own basic tree to each sentence that has none."""
        chunk, batch = self.chunk, self.batch
        logits = self.run("score_basic_brackets", chunk.words)
        tags, tag_probabilities = self.tags.brackets[BASIC].decode(logits)
        by_sentence = (tags[span] for span in chunk.spans)
        heads = [
            head for part in by_sentence for head in repair_tree(brackets.decode(part), len(part))
        ]
        logits = score_deprels(self.run, chunk, heads)
        deprels, deprel_probabilities = self.tags.deprels.decode(logits)
        probabilities = np.multiply(tag_probabilities, deprel_probabilities)
        for sentence, span in zip(chunk.members, chunk.spans, strict=True):
            if batch.is_new_tree[batch.bounds[sentence]]:
                tree = batch.tree(sentence).with_legal_syntax(heads[span], deprels[span])
                batch.set_tree(sentence, tree)
                batch.basic_probabilities[batch.span(sentence)] = probabilities[span]

    def _fill_in_cases(self) -> None:
        """Predict the morphological case of the words that have none."""
        best, _ = self.tags.cases.best(self.run("score_cases", self.chunk.words))
        given = self.batch.cases[self.words]
        self.batch.cases[self.words] = np.where(given == "", self.tags.cases.by_id[best], given)

    def _further_edges(self, reading: TreeReading) -> _Edges | None:
        """The edges of the three further trees, or None if no word is likely to have one.

        Brackets say which words have an edge, and propose its head. Edge scores may overrule that.
        """
        logits = reading.brackets
        has_edge = self._edge_probabilities(logits)
        further_trees, words = (has_edge >= _LEAST_PROBABILITY).nonzero()
        if not len(words):
            return None
        trees = further_trees + 1
        partners = self._bracket_partners(logits, trees.tolist(), words.tolist())
        by_head = softmax(reading.score_heads(words, trees))
        by_head[np.arange(by_head.shape[1]) == partners[:, None]] *= _OVERRULING_RATIO
        probabilities = by_head.max(axis=1) / by_head.sum(axis=1) * has_edge[further_trees, words]
        kept = probabilities >= _LEAST_PROBABILITY
        return _Edges(trees[kept], words[kept], by_head.argmax(axis=1)[kept], probabilities[kept])

    def _edge_probabilities(self, logits: NDArray[np.float32]) -> NDArray[np.floating]:
        """From bracket logits [words, brackets], the probability [further tree, words] that a word
        has an edge in that tree."""
        # One shift serves all three trees, since in float64 no weight of theirs comes out as 0.
        weights = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=np.float64)
        starts = [columns.start for columns in self.tags.further_columns]
        with_head = np.add.reduceat(weights * self.tags.gives_head, starts, axis=1)
        return (with_head / np.add.reduceat(weights, starts, axis=1)).T

    def _bracket_partners(
        self, logits: NDArray[np.float32], trees: list[int], words: list[int]
    ) -> Indices:
        """[edges]: the head that each word's likeliest bracket pairs it with, or UNKNOWN."""
        sentence_of, partners = self.chunk.layout.sentence.tolist(), []
        groups = groupby(
            zip(trees, words, strict=True), lambda edge: (edge[0], sentence_of[edge[1]])
        )
        for (tree, sentence), edges in groups:
            span, tags = self.chunk.spans[sentence], self.tags.brackets[tree].tags
            best = logits[span, self.tags.further_columns[tree - 1]].argmax(axis=1).tolist()
            heads = brackets.decode([tags[tag] for tag in best])
            partners += [heads.get(word - span.start + 1, UNKNOWN) for _, word in edges]
        return np.array(partners)

    def _label(self, reading: TreeReading, edges: _Edges) -> tuple[Slots, Probabilities]:
        """Label the edges, of which the basic ones come first. Returns a slot for each edge that
        needs one, and the confidence of each basic edge."""
        vectors, *by_tree = reading.label_edges(edges.words, edges.heads)
        templates, confidences, is_changed = self._templates(by_tree, edges.trees)
        confidences *= edges.probabilities
        n_words, root = len(reading.tree.heads), self.tags.deprels.ids.get("root")
        # A given tree may have a label that no graph allows, or one that we do not know.
        deprels = reading.tree.deprels
        is_changed[:n_words] |= ((deprels == root) != (reading.tree.heads == 0)) | (deprels < 0)
        is_changed[edges.words[n_words:]] = True
        changed = is_changed.nonzero()[0]
        templates = templates[changed]

        markers = np.zeros((len(changed), 2), np.int64)
        uses = self.tags.uses_markers[templates]
        if len(with_markers := (uses[:, 0] | uses[:, 1]).nonzero()[0]):
            marked = changed[with_markers]
            logits = reading.score_markers(
                edges.words[marked], edges.heads[marked], vectors[marked]
            )
            best, sureness = best_of(softmax(logits.reshape(-1, logits.shape[2])))
            markers[with_markers] = best.reshape(-1, 2) + 1
            confidences[marked] *= sureness.reshape(-1, 2).prod(axis=1, where=uses[with_markers])
        words, trees = self.words[edges.words[changed]], edges.trees[changed]
        slots = Slots(words, trees, edges.heads[changed], templates, markers, confidences[changed])
        return slots, confidences[:n_words]

    def _templates(
        self, by_tree: Sequence[Floats], trees: Indices
    ) -> tuple[Indices, NDArray[np.float64], NDArray[np.bool_]]:
        """Three arrays [edges]: each edge's likeliest template in its own tree, the template's
        probability, and whether the edge differs from the word's plain basic edge."""
        templates, probabilities = np.empty_like(trees), np.empty(len(trees))
        is_changed = np.ones(len(trees), bool)
        for tree, span in enumerate(slices(np.bincount(trees).tolist())):
            if span.start < span.stop:
                best, probabilities[span] = self.tags.relations[tree].best(by_tree[tree][span])
                templates[span] = best + self.tags.first_templates[tree]
                if tree == BASIC:
                    is_changed[span] = self.tags.changes_label[best]
        return templates, probabilities, is_changed


def _basic_edges(heads: Indices) -> _Edges:
    return _Edges(np.full(len(heads), BASIC), np.arange(len(heads)), heads, np.ones(len(heads)))
