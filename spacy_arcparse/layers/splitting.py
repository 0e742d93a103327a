"""Training and running the labeller of the `full` split."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, compress, groupby, pairwise
from math import prod
from operator import mul
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..eud import brackets
from ..eud.case_labels import CASE, RELATION, learn_lexicon, pointers_used
from ..eud.collate import collate
from ..eud.repair import repair_tree
from ..eud.split import split_graph
from ..eud.tree import BASIC, TREES, Arc, Slot, Split, Tree, universal
from ..nn.losses import UNKNOWN, cross_entropy
from ..nn.tree_index import TreeIndex
from ..nn.tree_labeller import Nodes, TreeLabeller
from .head import Chunk, Encoded
from .tags import GoldGraph, Predicted, TagSet, best_with_probability
from .windowed import on_device
from .words import Indices

_FURTHER = range(1, len(TREES))
# A further edge is kept if its bracket and its head are together at least this likely.
_LEAST_PROBABILITY = 0.45
# A bracket's partner is overruled by a head whose edge is this many times as likely.
_OVERRULING_RATIO = 4.0


# A predicted edge: its tree, its word among the chunk's, its head in the sentence, and how likely.
_Found = tuple[int, int, int, float]


class _Deprels(TagSet):
    def indices(self, tags: Iterable[str]) -> Indices:
        """A subtype that training has not shown is read as its main type."""
        return super().indices([tag if tag in self.ids else universal(tag) for tag in tags])


class FullSplit:
    """The tags of the `full` split, and what the network makes of them."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.lexicon = stored["lexicon"]
        self.brackets = [TagSet(tags) for tags in stored["brackets"]]
        self.relations = [TagSet(tags) for tags in stored["relations"]]
        self.deprels, self.cases = _Deprels(stored["deprels"]), TagSet(stored["cases"])
        further = stored["brackets"][1:]
        self._has_head = np.array([brackets.has_head(tag) for own in further for tag in own])
        self._bounds = [0, *accumulate(map(len, further))]

    @staticmethod
    def learn(graphs: Sequence[tuple[Tree, list[Arc]]]) -> dict[str, Any]:
        lexicon = learn_lexicon(graphs)
        tags: list[set[str]] = [{""} for _ in TREES]
        templates: list[set[str]] = [{RELATION} for _ in TREES]
        for tree, arcs in graphs:
            for index, slots in enumerate(split_graph(arcs, tree, lexicon)):
                tags[index].update(_encode(slots, tree))
                templates[index].update(slot.template for slot in slots.values())
        has_case = any(CASE in template for own in templates for template in own)
        return {
            "lexicon": lexicon,
            "brackets": [sorted(own) for own in tags],
            "relations": [sorted(own) for own in templates],
            "deprels": sorted({"dep", *(deprel for tree, _ in graphs for deprel in tree.deprels)}),
            "cases": sorted({"", *(case for tree, _ in graphs for case in tree.cases if has_case)}),
        }

    @property
    def sizes(self) -> dict[str, Any]:
        return {
            "n_brackets": [len(tags) for tags in self.brackets],
            "n_relations": [len(tags) for tags in self.relations],
            "n_deprels": len(self.deprels),
            "n_cases": len(self.cases),
        }

    def split(self, arcs: list[Arc], tree: Tree) -> Split:
        return split_graph(arcs, tree, self.lexicon)

    def collate(self, predicted: Predicted) -> list[Arc]:
        return collate(predicted.split, predicted.tree, self.lexicon, predicted.kept)

    def loss(self, batch: Encoded, gold: Sequence[GoldGraph]) -> Tensor:
        loss = batch.vectors.new_zeros(())
        for chunk in batch.chunks([graph.rows for graph in gold]):
            loss = loss + self._chunk_loss(
                batch.module, chunk, [gold[member] for member in chunk.members]
            )
        return loss

    @torch.inference_mode()
    def predict(
        self, batch: Encoded, sentences: Sequence[Indices], trees: Sequence[Tree]
    ) -> list[Predicted]:
        """A tree whose words all have the head -1 is predicted too."""
        predicted: dict[int, Predicted] = {}
        for chunk in batch.chunks(sentences):
            own = self._predict_chunk(
                batch.module, chunk, [trees[member] for member in chunk.members]
            )
            predicted.update(zip(chunk.members, own, strict=True))
        return [predicted[index] for index in range(len(sentences))]

    def _chunk_loss(self, module: TreeLabeller, chunk: Chunk, gold: list[GoldGraph]) -> Tensor:
        splits = [self.split(graph.arcs, graph.tree) for graph in gold]
        tags = [
            self.brackets[index].encode(
                tag
                for graph, split in zip(gold, splits, strict=True)
                for tag in _encode(split[index], graph.tree)
            )
            for index in range(len(TREES))
        ]
        trees = [graph.tree for graph in gold]
        projected = module.project(chunk.words)
        deprels = module.score_deprels(
            projected, on_device([head for tree in trees for head in tree.heads]), chunk.layout
        )
        loss = cross_entropy(
            deprels, self.deprels.encode(deprel for tree in trees for deprel in tree.deprels)
        )
        loss = loss + cross_entropy(module.basic_brackets(chunk.words), tags[BASIC])
        loss = loss + cross_entropy(
            module.cases(chunk.words),
            self.cases.encode(case for tree in trees for case in tree.cases),
        )

        nodes = self._read(module, projected, [graph.shown for graph in gold], chunk)
        by_tree = module.score_brackets(nodes).tensor_split(self._bounds[1:-1], dim=1)
        for logits, targets in zip(by_tree, tags[1:], strict=True):
            loss = loss + cross_entropy(logits, targets)
        slots = [
            (index, span.start + word - 1, slot)
            for index in range(len(TREES))
            for (_, span), graph, split in zip(chunk.spans(), gold, splits, strict=True)
            for word, slot in split[index].items()
            # Where the tree that is shown is wrong, there is no right way to relabel its edge.
            if index != BASIC or graph.shown is graph.tree or graph.shown[word] == graph.tree[word]
        ]
        return loss + self._edge_loss(module, nodes, slots) if slots else loss

    def _edge_loss(
        self, module: TreeLabeller, nodes: Nodes, slots: list[tuple[int, int, Slot]]
    ) -> Tensor:
        trees, words, heads = np.array([(tree, word, slot.head) for tree, word, slot in slots]).T
        vectors = module.embed_edges(nodes, words, heads)
        further = trees != BASIC
        loss = cross_entropy(
            module.score_heads(nodes, words[further], trees[further]), on_device(heads[further])
        )
        by_tree = vectors.split(np.bincount(trees, minlength=len(TREES)).tolist())
        for index, relations in enumerate(self.relations):
            targets = relations.encode(slot.template for tree, _, slot in slots if tree == index)
            loss = loss + cross_entropy(module.relations[index](by_tree[index]), targets)
        markers = np.array([slot.markers for _, _, slot in slots]) - 1  # no marker is UNKNOWN
        marked = np.flatnonzero((markers != UNKNOWN).any(axis=1))
        logits = module.score_markers(
            nodes, words[marked], heads[marked], vectors[on_device(marked)]
        )
        return loss + cross_entropy(logits.flatten(0, 1), on_device(markers[marked].ravel()))

    def _read(
        self, module: TreeLabeller, projected: Tensor, trees: list[Tree], chunk: Chunk
    ) -> Nodes:
        heads = np.array([head for tree in trees for head in tree.heads])
        deprels = self.deprels.indices(chain.from_iterable(tree.deprels for tree in trees))
        return module.read_tree(projected, TreeIndex(heads, deprels, chunk.layout))

    def _predict_chunk(
        self, module: TreeLabeller, chunk: Chunk, trees: list[Tree]
    ) -> list[Predicted]:
        projected = module.project(chunk.words)
        predicted = [Predicted([{} for _ in TREES], tree) for tree in trees]
        if any(tree.heads[0] < 0 for tree in trees):
            predicted = self._predict_basic_trees(module, chunk, projected, predicted)
        if len(self.cases) > 1:
            cases, _ = self.cases.decode(module.cases(chunk.words))
            for (_, span), own in zip(chunk.spans(), predicted, strict=True):
                pairs = zip(own.tree.cases, cases[span], strict=True)
                own.tree.cases = [given or case for given, case in pairs]
        nodes = self._read(module, projected, [own.tree for own in predicted], chunk)
        heads = chain.from_iterable(own.tree.heads for own in predicted)
        edges = [(BASIC, word, head, 1.0) for word, head in enumerate(heads)]
        slots, confidences = self._label(
            module, nodes, edges + self._further_edges(module, nodes, chunk)
        )
        sentences, positions = chunk.layout.sentence.tolist(), chunk.layout.position.tolist()
        for (index, word), slot in slots.items():
            predicted[sentences[word]].split[index][positions[word] + 1] = slot
        spans = zip(predicted, chunk.spans(), strict=True)
        return [Predicted(*own[:-1], confidences[span]) for own, (_, span) in spans]

    def _predict_basic_trees(
        self, module: TreeLabeller, chunk: Chunk, projected: Tensor, given: list[Predicted]
    ) -> list[Predicted]:
        tags, tag_probabilities = self.brackets[BASIC].decode(module.basic_brackets(chunk.words))
        heads = [
            repair_tree(brackets.decode(tags[span]), len(tags[span])) for _, span in chunk.spans()
        ]
        flat = on_device([head for own in heads for head in own])
        deprels, probabilities = self.deprels.decode(
            module.score_deprels(projected, flat, chunk.layout)
        )
        sureness = [a * b for a, b in zip(tag_probabilities, probabilities, strict=True)]
        return [
            Predicted(
                own.split,
                own.tree.with_legal_syntax(own_heads, deprels[span]),
                sureness[span],
                True,
            )
            if own.tree.heads[0] < 0
            else own
            for (_, span), own, own_heads in zip(chunk.spans(), given, heads, strict=True)
        ]

    def _further_edges(self, module: TreeLabeller, nodes: Nodes, chunk: Chunk) -> list[_Found]:
        """Brackets say which words have an edge, and with which head. Edge scores mend pairs."""
        logits, starts = module.score_brackets(nodes).numpy(force=True), self._bounds[:-1]
        peaks = np.maximum.reduceat(logits, starts, axis=1)  # [words, further tree]
        weights = np.exp(logits - peaks.repeat([len(own) for own in self.brackets[1:]], axis=1))
        headed, total = (
            np.add.reduceat(own, starts, axis=1) for own in (weights * self._has_head, weights)
        )
        likely = (headed / total).T
        if not (is_likely := likely >= _LEAST_PROBABILITY).any():
            return []
        found, likelihoods = [], likely[is_likely]
        spans, sentence_of = [span for _, span in chunk.spans()], chunk.layout.sentence.tolist()
        for index, own, (start, end) in zip(
            _FURTHER, is_likely, pairwise(self._bounds), strict=True
        ):
            for sentence, words in groupby(own.nonzero()[0].tolist(), sentence_of.__getitem__):
                span, tags = spans[sentence], self.brackets[index].tags
                best = logits[span, start:end].argmax(axis=1).tolist()
                partners = brackets.decode([tags[tag] for tag in best])
                found += [
                    (index, word, partners.get(word - span.start + 1, UNKNOWN)) for word in words
                ]
        trees, dependents, partners_ = np.array(found).T
        by_head = module.score_heads(nodes, dependents, trees).softmax(dim=1).cpu().numpy()
        by_head[np.arange(by_head.shape[1]) == partners_[:, None]] *= _OVERRULING_RATIO
        sureness = (by_head.max(axis=1) / by_head.sum(axis=1) * likelihoods).tolist()
        edges = zip(found, by_head.argmax(axis=1).tolist(), sureness, strict=True)
        return [(*own[:2], head, sure) for own, head, sure in edges if sure >= _LEAST_PROBABILITY]

    def _label(
        self, module: TreeLabeller, nodes: Nodes, edges: list[_Found]
    ) -> tuple[dict[tuple[int, int], Slot], list[float]]:
        """By tree and word, the slots that are no plain basic edge. Then each edge's confidence."""
        trees, words, heads, likelihoods = zip(*edges, strict=True)
        ends = np.array((words, heads))
        vectors = module.embed_edges(nodes, *ends)
        templates, confidences = [], []
        by_tree = vectors.split_with_sizes([trees.count(index) for index in range(len(TREES))])
        for tags, scorer, own in zip(self.relations, module.relations, by_tree, strict=True):
            if len(own):
                chosen, probabilities = tags.decode(scorer(own))
                templates += chosen
                confidences += probabilities
        confidences = list(map(mul, confidences, likelihoods))
        changed = [edge for edge, own in enumerate(templates) if own != RELATION or trees[edge]]
        markers = {}
        if marked := [edge for edge in changed if any(pointers_used(templates[edge]))]:
            own = vectors.index_select(0, on_device(marked))
            logits = module.score_markers(nodes, ends[0, marked], ends[1, marked], own)
            for edge, pointed, sure in zip(marked, *best_with_probability(logits), strict=True):
                markers[edge] = pointed[0] + 1, pointed[1] + 1
                confidences[edge] *= prod(compress(sure, pointers_used(templates[edge])))
        return {
            (trees[edge], words[edge]): Slot(
                heads[edge], templates[edge], markers.get(edge, (0, 0)), confidences[edge]
            )
            for edge in changed
        }, confidences


def _encode(slots: dict[int, Slot], tree: Tree) -> list[str]:
    if not slots:
        return [""] * len(tree.ids)
    return brackets.encode({word: slot.head for word, slot in slots.items()}, len(tree.ids))
