"""Training and running the labeller of the `paper` split, which reads no tree."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ..eud import paper
from ..eud.case_labels import learn_lexicon
from ..eud.repair import repair_tree
from ..eud.tree import BASIC, TREES, Arc, Split, Tree, universal
from ..nn.losses import cross_entropy
from .head import Encoded
from .tags import GoldGraph, Predicted, TagSet
from .words import Indices


class PaperSplit:
    """The tags of the `paper` split, and what the network makes of them."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.lexicon = stored["lexicon"]
        self.brackets = [TagSet(tags) for tags in stored["brackets"]]
        self.relations = [TagSet(tags) for tags in stored["relations"]]

    @staticmethod
    def learn(graphs: Sequence[tuple[Tree, list[Arc]]]) -> dict[str, Any]:
        tags = _tags(graphs)
        return {
            "lexicon": learn_lexicon(graphs),
            "brackets": [sorted(set(own)) for own, _ in tags],
            "relations": [sorted(set(own)) for _, own in tags],
        }

    @property
    def sizes(self) -> dict[str, Any]:
        return {
            "n_brackets": [len(tags) for tags in self.brackets],
            "n_relations": [len(tags) for tags in self.relations],
        }

    def split(self, arcs: list[Arc], tree: Tree) -> Split:
        return paper.split_graph(arcs, tree)

    def collate(self, predicted: Predicted) -> list[Arc]:
        return paper.collate(predicted.split, predicted.tree, self.lexicon)

    def loss(self, batch: Encoded, gold: Sequence[GoldGraph]) -> Tensor:
        loss = batch.vectors.new_zeros(())
        for chunk in batch.chunks([graph.rows for graph in gold]):
            targets = _tags([(gold[member].tree, gold[member].arcs) for member in chunk.members])
            for index, (brackets, relations) in enumerate(batch.module(chunk.words)):
                loss = loss + cross_entropy(
                    brackets, self.brackets[index].encode(targets[index][0])
                )
                loss = loss + cross_entropy(
                    relations, self.relations[index].encode(targets[index][1])
                )
        return loss

    @torch.inference_mode()
    def predict(
        self, batch: Encoded, sentences: Sequence[Indices], trees: Sequence[Tree]
    ) -> list[Predicted]:
        """A tree whose words all have the head -1 is replaced by the predicted basic tree."""
        splits: list[Split] = [[] for _ in sentences]
        for chunk in batch.chunks(sentences):
            for index, (brackets, relations) in enumerate(batch.module(chunk.words)):
                tags, tag_probabilities = self.brackets[index].decode(brackets)
                labels, probabilities = self.relations[index].decode(relations)
                sureness = [a * b for a, b in zip(tag_probabilities, probabilities, strict=True)]
                for member, span in chunk.spans():
                    slots = paper.from_tags(tags[span], labels[span]).items()
                    splits[member].append(
                        {
                            word: slot._replace(confidence=sureness[span.start + word - 1])
                            for word, slot in slots
                        }
                    )
        return [
            Predicted(
                split,
                _basic_tree(split, tree) if tree.heads[0] < 0 else tree,
                [1.0] * len(tree.ids),
                tree.heads[0] < 0,
            )
            for split, tree in zip(splits, trees, strict=True)
        ]


def _tags(graphs: Sequence[tuple[Tree, list[Arc]]]) -> list[tuple[list[str], list[str]]]:
    """For each tree, the bracket tags and the relations of all words."""
    tags: list[tuple[list[str], list[str]]] = [([], []) for _ in TREES]
    for tree, arcs in graphs:
        for (brackets, relations), slots in zip(tags, paper.split_graph(arcs, tree), strict=True):
            own_brackets, own_relations = paper.to_tags(slots)
            brackets += own_brackets
            relations += own_relations
    return tags


def _basic_tree(split: Split, words: Tree) -> Tree:
    """A UD tree from the paper's basic tree, which may have several roots and enhanced labels."""
    slots = split[BASIC]
    heads = repair_tree({word: slot.head for word, slot in slots.items()}, len(slots))
    return words.with_legal_syntax(
        heads, [universal(slot.template.partition(">")[0]) for slot in slots.values()]
    )
