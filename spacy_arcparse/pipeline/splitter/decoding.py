"""From the scores of the `full` split's labeller to four trees.

The labeller reads each sentence's basic tree, which it first predicts if no parser has given one.
Bracket tags then say which words have an edge in each of the three further trees, and edge scores
check the head that the brackets give. Every edge gets a template for its label, and a template that
needs markers points at their words. A word whose only edge is its unchanged basic edge gets no
slot, which spares most words any further work.
"""

from collections.abc import Sequence
from itertools import groupby
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import UNKNOWN, Floats, Indices, Run, slices, softmax
from ...eud import brackets
from ...eud.case_labels import pointers_used
from ...eud.repair import repair_tree
from ...eud.tree import BASIC, TREES, Slot, Tree
from ..head import Chunk
from ..segmentation import Probabilities
from .labeller import TreeReading, score_deprels
from .sentences import Predicted, is_blank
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

    def __init__(self, run: Run, tags: FullTags, chunk: Chunk) -> None:
        self.run, self.tags, self.chunk = run, tags, chunk

    def predict(self, trees: Sequence[Tree]) -> list[Predicted]:
        """The four trees of each sentence, given its basic tree. A blank basic tree is
        predicted."""
        kept, layout = np.empty(len(self.chunk.rows)), self.chunk.layout
        sentences = [
            Predicted([{} for _ in TREES], tree, kept[span])
            for tree, span in zip(trees, self.chunk.spans, strict=True)
        ]
        if any(map(is_blank, trees)):
            sentences = self._with_basic_trees(sentences)
            trees = [sentence.tree for sentence in sentences]
        if len(self.tags.cases) > 1:
            self._fill_in_cases(trees)
        reading = TreeReading(self.run, self.tags, self.chunk, trees)
        edges = _basic_edges(reading.tree.heads)
        if further := self._further_edges(reading):
            edges = _Edges._make(map(np.concatenate, zip(edges, further, strict=True)))
        changed, slots, kept[:] = self._label(reading, edges)

        words = edges.words[changed]
        places = (layout.sentence[words], edges.trees[changed], layout.position[words] + 1)
        for sentence, tree, word, slot in zip(*map(np.ndarray.tolist, places), slots, strict=True):
            sentences[sentence].split[tree][word] = slot
        return sentences

    def _with_basic_trees(self, sentences: list[Predicted]) -> list[Predicted]:
        """The sentences, with the labeller's own basic tree in place of each blank one."""
        chunk = self.chunk
        logits = self.run("score_basic_brackets", chunk.words)
        tags, tag_probabilities = self.tags.brackets[BASIC].decode(logits)
        by_sentence = (tags[span] for span in chunk.spans)
        heads = [
            head for part in by_sentence for head in repair_tree(brackets.decode(part), len(part))
        ]
        logits = score_deprels(self.run, chunk, heads)
        deprels, deprel_probabilities = self.tags.deprels.decode(logits)
        probabilities = list(map(mul, tag_probabilities, deprel_probabilities))

        def completed(sentence: Predicted, span: slice) -> Predicted:
            if not is_blank(sentence.tree):
                return sentence
            tree = sentence.tree.with_legal_syntax(heads[span], deprels[span])
            return sentence._replace(
                tree=tree, basic_probabilities=probabilities[span], is_new_tree=True
            )

        return list(map(completed, sentences, chunk.spans))

    def _fill_in_cases(self, trees: Sequence[Tree]) -> None:
        """Predict, in place, the morphological case of the words that have none."""
        cases, _ = self.tags.cases.decode(self.run("score_cases", self.chunk.words))
        for tree, span in zip(trees, self.chunk.spans, strict=True):
            tree.cases = [
                given or case for given, case in zip(tree.cases, cases[span], strict=True)
            ]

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
        kept = probabilities.astype(np.float64) >= _LEAST_PROBABILITY
        return _Edges(trees[kept], words[kept], by_head.argmax(axis=1)[kept], probabilities[kept])

    def _edge_probabilities(self, logits: NDArray[np.float32]) -> NDArray[np.floating]:
        """From bracket logits [words, brackets], the probability [further tree, words] that a word
        has an edge in that tree."""
        starts = [columns.start for columns in self.tags.further_columns]
        peaks = np.maximum.reduceat(logits, starts, axis=1)  # [words, further tree]
        weights = np.exp(logits - peaks.repeat(list(map(len, self.tags.brackets[1:])), axis=1))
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

    def _label(
        self, reading: TreeReading, edges: _Edges
    ) -> tuple[Indices, list[Slot], Probabilities]:
        """Label the edges, of which the basic ones come first. Returns the indices of the edges
        that need a slot, those slots, and the confidence of each basic edge."""
        vectors, *by_tree = reading.label_edges(edges.words, edges.heads)
        templates, confidences, is_changed = self._templates(by_tree, edges.trees)
        confidences *= edges.probabilities
        n_words, root = len(reading.tree.heads), self.tags.deprels.ids.get("root")
        # A given tree may have a label that no graph allows, or one that we do not know.
        deprels = reading.tree.deprels
        is_changed[:n_words] |= ((deprels == root) != (reading.tree.heads == 0)) | (deprels < 0)
        is_changed[edges.words[n_words:]] = True
        changed = is_changed.nonzero()[0]
        names = templates[changed].tolist()

        markers = np.zeros((len(changed), 2), np.int64)
        uses = np.array(list(map(pointers_used, names)), bool).reshape(markers.shape)
        if len(with_markers := (uses[:, 0] | uses[:, 1]).nonzero()[0]):
            marked = changed[with_markers]
            logits = reading.score_markers(
                edges.words[marked], edges.heads[marked], vectors[marked]
            )
            best, sureness = best_of(softmax(logits.reshape(-1, logits.shape[2])))
            markers[with_markers] = best.reshape(-1, 2) + 1
            confidences[marked] *= sureness.reshape(-1, 2).prod(axis=1, where=uses[with_markers])
        pairs = map(tuple, markers.tolist())
        fields = edges.heads[changed].tolist(), names, pairs, confidences[changed].tolist()
        return changed, list(map(Slot._make, zip(*fields, strict=True))), confidences[:n_words]

    def _templates(
        self, by_tree: Sequence[Floats], trees: Indices
    ) -> tuple[NDArray[np.object_], Probabilities, NDArray[np.bool_]]:
        """Three arrays [edges]: each edge's likeliest template in its own tree, the template's
        probability, and whether the edge differs from the word's plain basic edge."""
        templates, probabilities = np.empty(len(trees), object), np.empty(len(trees))
        is_changed = np.ones(len(trees), bool)
        for tree, span in enumerate(slices(np.bincount(trees).tolist())):
            if span.start < span.stop:
                best, probabilities[span] = self.tags.relations[tree].best(by_tree[tree][span])
                templates[span] = self.tags.relations[tree].by_id[best]
                if tree == BASIC:
                    is_changed[span] = self.tags.changes_label[best]
        return templates, probabilities, is_changed


def _basic_edges(heads: Indices) -> _Edges:
    return _Edges(np.full(len(heads), BASIC), np.arange(len(heads)), heads, np.ones(len(heads)))
