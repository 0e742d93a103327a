"""From the scores of the `full` split's labeller to four trees."""

from collections.abc import Sequence
from itertools import compress, groupby
from math import prod
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from ...arrays import Indices
from ...eud import brackets
from ...eud.case_labels import RELATION, pointers_used
from ...eud.repair import repair_tree
from ...eud.tree import BASIC, TREES, Slot, Tree
from ...nn.losses import UNKNOWN
from ...nn.tree_labeller import Nodes, TreeLabeller
from ..head import Chunk
from .sentences import Predicted, is_blank
from .tags import FullTags, best_with_probability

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
    def __init__(self, module: TreeLabeller, tags: FullTags, chunk: Chunk) -> None:
        self.module, self.tags, self.chunk = module, tags, chunk
        self.projected = module.project(chunk.words)

    def predict(self, trees: Sequence[Tree]) -> list[Predicted]:
        """For the chunk's basic trees. A blank one is predicted too."""
        sentences = [Predicted([{} for _ in TREES], tree) for tree in trees]
        if any(map(is_blank, trees)):
            sentences = self._with_basic_trees(sentences)
            trees = [sentence.tree for sentence in sentences]
        if len(self.tags.cases) > 1:
            self._fill_in_cases(trees)
        nodes = self.module.read_tree(self.projected, self.tags.index_trees(trees, self.chunk))
        edges = _basic_edges(trees)
        if further := self._further_edges(nodes):
            edges = _Edges._make(map(np.concatenate, zip(edges, further, strict=True)))
        slots, confidences = self._label(nodes, edges)

        layout = self.chunk.layout
        sentence_of, position_of = layout.sentence.tolist(), layout.position.tolist()
        for (tree, word), slot in slots.items():
            sentences[sentence_of[word]].split[tree][position_of[word] + 1] = slot
        return [
            sentence._replace(kept=confidences[span])
            for sentence, span in zip(sentences, self.chunk.spans, strict=True)
        ]

    def _with_basic_trees(self, sentences: list[Predicted]) -> list[Predicted]:
        chunk = self.chunk
        logits = self.module.basic_brackets(chunk.words)
        tags, tag_probabilities = self.tags.brackets[BASIC].decode(logits)
        by_sentence = (tags[span] for span in chunk.spans)
        heads = [
            head for part in by_sentence for head in repair_tree(brackets.decode(part), len(part))
        ]
        logits = self.module.score_deprels(self.projected, chunk.indices(heads), chunk.layout)
        deprels, deprel_probabilities = self.tags.deprels.decode(logits)
        probabilities = list(map(mul, tag_probabilities, deprel_probabilities))

        def completed(sentence: Predicted, span: slice) -> Predicted:
            if not is_blank(sentence.tree):
                return sentence
            tree = sentence.tree.with_legal_syntax(heads[span], deprels[span])
            return Predicted(sentence.split, tree, probabilities[span], is_new_tree=True)

        return list(map(completed, sentences, chunk.spans))

    def _fill_in_cases(self, trees: Sequence[Tree]) -> None:
        cases, _ = self.tags.cases.decode(self.module.cases(self.chunk.words))
        for tree, span in zip(trees, self.chunk.spans, strict=True):
            tree.cases = [
                given or case for given, case in zip(tree.cases, cases[span], strict=True)
            ]

    def _further_edges(self, nodes: Nodes) -> _Edges | None:
        """Brackets say which words have an edge, and with which head. Edge scores mend pairs."""
        logits = self.module.score_brackets(nodes).numpy(force=True)
        has_edge = self._edge_probabilities(logits)
        further_trees, words = (has_edge >= _LEAST_PROBABILITY).nonzero()
        if not len(words):
            return None
        trees = further_trees + 1
        partners = self._bracket_partners(logits, trees.tolist(), words.tolist())
        by_head = self.module.score_heads(nodes, words, trees).softmax(dim=1).numpy(force=True)
        by_head[np.arange(by_head.shape[1]) == partners[:, None]] *= _OVERRULING_RATIO
        probabilities = by_head.max(axis=1) / by_head.sum(axis=1) * has_edge[further_trees, words]
        kept = probabilities.astype(np.float64) >= _LEAST_PROBABILITY
        return _Edges(trees[kept], words[kept], by_head.argmax(axis=1)[kept], probabilities[kept])

    def _edge_probabilities(self, logits: NDArray[np.float32]) -> NDArray[np.floating]:
        """logits [words, brackets] -> [further tree, words]: that the word has an edge there."""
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
        self, nodes: Nodes, edges: _Edges
    ) -> tuple[dict[tuple[int, int], Slot], list[float]]:
        """By tree and word, the slots that are no plain basic edge. Then each edge's confidence."""
        vectors = self.module.embed_edges(nodes, edges.words, edges.heads)  # [edges, width]
        templates, probabilities = self._templates(vectors, edges.trees)
        confidences = list(map(mul, probabilities, edges.probabilities.tolist()))
        trees, words, heads = edges.trees.tolist(), edges.words.tolist(), edges.heads.tolist()
        changed = [edge for edge, tree in enumerate(trees) if tree or templates[edge] != RELATION]
        markers = {}
        if marked := [edge for edge in changed if any(pointers_used(templates[edge]))]:
            of_marked = vectors.index_select(0, self.chunk.indices(marked))
            logits = self.module.score_markers(
                nodes, edges.words[marked], edges.heads[marked], of_marked
            )
            for edge, best, sureness in zip(marked, *best_with_probability(logits), strict=True):
                markers[edge] = best[0] + 1, best[1] + 1
                confidences[edge] *= prod(compress(sureness, pointers_used(templates[edge])))
        slots = {
            (trees[edge], words[edge]): Slot(
                heads[edge], templates[edge], markers.get(edge, (0, 0)), confidences[edge]
            )
            for edge in changed
        }
        return slots, confidences

    def _templates(self, vectors: Tensor, trees: Indices) -> tuple[list[str], list[float]]:
        """vectors [edges, width] -> each edge's likeliest relation, and its probability."""
        templates, probabilities = [], []
        by_tree = vectors.split_with_sizes(np.bincount(trees, minlength=len(TREES)).tolist())
        for tags, layer, of_tree in zip(
            self.tags.relations, self.module.relations, by_tree, strict=True
        ):
            if len(of_tree):
                best, sureness = tags.decode(layer(of_tree))
                templates += best
                probabilities += sureness
        return templates, probabilities


def _basic_edges(trees: Sequence[Tree]) -> _Edges:
    heads = np.array([head for tree in trees for head in tree.heads])
    return _Edges(np.full(len(heads), BASIC), np.arange(len(heads)), heads, np.ones(len(heads)))
