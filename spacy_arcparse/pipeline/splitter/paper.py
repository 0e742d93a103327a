"""The `paper` split as the pipe uses it. Its labeller reads no tree, and gives each word a bracket
tag and a relation in each of the four trees (see eud/paper.py)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Array, Run
from ...eud import paper
from ...eud.case_labels import learn_lexicon
from ...eud.repair import repair_tree
from ...eud.tree import BASIC, TREES, Arc, Slot, Split, Tree, universal
from ..head import Chunk
from .labelled import Labelled, Slots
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
        relations = (relation for tags in stored["relations"] for relation in tags)
        self._templates = TagSet(sorted({"root", *map(paper.template_of, relations)}))
        self.templates, self.reads_cases = self._templates.tags, False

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

    def collate(self, split: Split, tree: Tree, kept: NDArray[np.float64]) -> list[Arc]:
        return paper.collate(split, tree, self.lexicon)

    def predict(self, run: Run, chunk: Chunk, batch: Labelled) -> Slots:
        """The chunk's slots. A sentence without a basic tree gets the predicted one in `batch`."""
        words, parts = batch.tokens.words.places(chunk.rows), []
        batch.basic_probabilities[words] = 1
        for tree, (bracket_logits, relation_logits) in enumerate(score_trees(run, chunk)):
            tags, tag_probabilities = self.brackets[tree].decode(bracket_logits)
            relations, relation_probabilities = self.relations[tree].decode(relation_logits)
            slots: list[Slot] = []
            for sentence, span in zip(chunk.members, chunk.spans, strict=True):
                own = paper.from_tags(tags[span], relations[span])
                slots += map(own.__getitem__, sorted(own))
                if tree == BASIC and batch.is_new_tree[batch.bounds[sentence]]:
                    batch.set_tree(sentence, _basic_tree(own, batch.tree(sentence)))
            parts.append(
                Slots(
                    words,
                    np.full(len(words), tree),
                    np.array([slot.head for slot in slots]),
                    self._templates.indices(slot.template for slot in slots),
                    np.array([slot.markers for slot in slots]),
                    np.multiply(tag_probabilities, relation_probabilities),
                )
            )
        return Slots.joined(parts)


def score_trees(run: Run, chunk: Chunk) -> list[tuple[Array, Array]]:
    """For each tree, logits [words, brackets] and [words, relations]."""
    logits = run("score_trees", chunk.words)
    return list(zip(logits[::2], logits[1::2], strict=True))


def gold_tags(graphs: Sequence[tuple[Tree, list[Arc]]]) -> list[_TreeTags]:
    """For each of the four trees, the tags of all the graphs' words, end to end."""
    by_tree = [_TreeTags([], []) for _ in TREES]
    for tree, arcs in graphs:
        for tags, slots in zip(by_tree, paper.split_graph(arcs, tree), strict=True):
            brackets, relations = paper.to_tags(slots)
            tags.brackets.extend(brackets)
            tags.relations.extend(relations)
    return by_tree


def _basic_tree(slots: dict[int, Slot], words: Tree) -> Tree:
    """A UD tree from the paper's basic tree, which may have several roots and enhanced labels."""
    heads = repair_tree({word: slot.head for word, slot in slots.items()}, len(slots))
    return words.with_legal_syntax(
        heads, [universal(slot.template.partition(">")[0]) for slot in slots.values()]
    )
