"""The `paper` split as the pipe uses it. Its labeller reads no tree, and gives each word a bracket
tag and a relation in each of the four trees (see eud/paper.py)."""

from collections.abc import Sequence
from operator import mul
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Array, Run
from ...eud import paper
from ...eud.case_labels import learn_lexicon
from ...eud.repair import repair_tree
from ...eud.tree import BASIC, TREES, Arc, Split, Tree, universal
from ..head import Chunk
from .sentences import Predicted, is_blank
from .tags import TagSet


class _TreeTags(NamedTuple):
    """The tags of all words in one of the four trees."""

    brackets: list[str]
    relations: list[str]


class PaperSplit:
    """The `paper` split's tag sets, with the same methods as `FullSplit`."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.lexicon = stored["lexicon"]
        self.brackets = [TagSet(tags) for tags in stored["brackets"]]
        self.relations = [TagSet(tags) for tags in stored["relations"]]

    @staticmethod
    def learn(graphs: Sequence[tuple[Tree, list[Arc]]]) -> dict[str, Any]:
        """The classes and the marker lexicon of these gold graphs, as the pipe's `cfg` stores
        them."""
        by_tree = gold_tags(graphs)
        return {
            "lexicon": learn_lexicon(graphs),
            "brackets": [sorted(set(tags.brackets)) for tags in by_tree],
            "relations": [sorted(set(tags.relations)) for tags in by_tree],
        }

    @property
    def sizes(self) -> dict[str, Any]:
        return {
            "n_brackets": list(map(len, self.brackets)),
            "n_relations": list(map(len, self.relations)),
        }

    def split(self, arcs: list[Arc], tree: Tree) -> Split:
        return paper.split_graph(arcs, tree)

    def collate(self, predicted: Predicted) -> list[Arc]:
        return paper.collate(predicted.split, predicted.tree, self.lexicon)

    def predict(self, run: Run, chunk: Chunk, trees: Sequence[Tree]) -> list[Predicted]:
        """The four trees of each sentence. A blank tree is replaced by the predicted basic tree."""
        splits: list[Split] = [[] for _ in trees]
        for tree, (bracket_logits, relation_logits) in enumerate(score_trees(run, chunk)):
            tags, tag_probabilities = self.brackets[tree].decode(bracket_logits)
            relations, relation_probabilities = self.relations[tree].decode(relation_logits)
            confidences = list(map(mul, tag_probabilities, relation_probabilities))
            for split, span in zip(splits, chunk.spans, strict=True):
                slots = paper.from_tags(tags[span], relations[span])
                for word, confidence in enumerate(confidences[span], start=1):
                    slots[word] = slots[word]._replace(confidence=confidence)
                split.append(slots)
        return list(map(_predicted, splits, trees))


def score_trees(run: Run, chunk: Chunk) -> list[tuple[Array, Array]]:
    """For each tree, logits [words, brackets] and [words, relations]."""
    logits = run("score_trees", chunk.words)
    return list(zip(logits[::2], logits[1::2], strict=True))


def _predicted(split: Split, given: Tree) -> Predicted:
    tree = _basic_tree(split, given) if is_blank(given) else given
    certain = [1.0] * len(tree.ids)
    return Predicted(split, tree, np.array(certain), certain, is_new_tree=is_blank(given))


def gold_tags(graphs: Sequence[tuple[Tree, list[Arc]]]) -> list[_TreeTags]:
    """For each of the four trees, the tags of all the graphs' words, end to end."""
    by_tree = [_TreeTags([], []) for _ in TREES]
    for tree, arcs in graphs:
        for tags, slots in zip(by_tree, paper.split_graph(arcs, tree), strict=True):
            brackets, relations = paper.to_tags(slots)
            tags.brackets.extend(brackets)
            tags.relations.extend(relations)
    return by_tree


def _basic_tree(split: Split, words: Tree) -> Tree:
    """A UD tree from the paper's basic tree, which may have several roots and enhanced labels."""
    slots = split[BASIC]
    heads = repair_tree({word: slot.head for word, slot in slots.items()}, len(slots))
    return words.with_legal_syntax(
        heads, [universal(slot.template.partition(">")[0]) for slot in slots.values()]
    )
