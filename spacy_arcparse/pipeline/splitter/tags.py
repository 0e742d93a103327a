"""The labeller's classes: bracket tags, relation templates, basic relations and cases."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from ...arrays import UNKNOWN, Floats, Indices, slices, softmax
from ...eud import brackets
from ...eud.case_labels import CASE, RELATION, learn_lexicon, pointers_used
from ...eud.split import split_graph
from ...eud.tree import BASIC, TREES, Arc, Slot, Tree, universal
from ..segmentation import Probabilities


class TagSet:
    """The classes of one classifier, in the order of its logits.

    A tag may stand several times, because narrowing a pipe can shorten different templates to the
    same one. The tag's first place then gets the probability of all its places.
    """

    def __init__(self, tags: Sequence[str]) -> None:
        self.tags, self.by_id = list(tags), np.array(tags, object)
        self.ids = {tag: index for index, tag in reversed(list(enumerate(tags)))}
        firsts = self.indices(tags)
        self.merging = None  # [tags, tags]: from each tag to its first place
        if len(self.ids) < len(tags):
            self.merging = np.eye(len(tags), dtype=np.float32)[firsts]
        # The places with those of each tag together, and where each tag's begin.
        self._grouped = firsts.argsort(kind="stable")
        self._firsts, self._starts = np.unique(firsts[self._grouped], return_index=True)

    def __len__(self) -> int:
        return len(self.tags)

    def indices(self, tags: Iterable[str]) -> Indices:
        """The first place of each tag, or UNKNOWN."""
        return np.fromiter(map(self.ids.get, tags, repeat(UNKNOWN)), np.int64)

    def decode(self, logits: Floats) -> tuple[list[str], list[float]]:
        """[items, tags] -> the best tag of each item, and its probability."""
        best, probabilities = self.best(logits)
        return self.by_id[best].tolist(), probabilities.tolist()

    def best(self, logits: Floats) -> tuple[Indices, Probabilities]:
        """From logits [items, tags], the place of each item's best tag, and its probability."""
        probabilities = softmax(logits)
        if self.merging is None:
            return best_of(probabilities)
        # A product with `merging` would wake BLAS's threads, which then spin on every core.
        merged = np.add.reduceat(probabilities.take(self._grouped, axis=1), self._starts, axis=1)
        best, of_best = best_of(merged)
        return self._firsts[best], of_best


class _Deprels(TagSet):
    def __init__(self, tags: Sequence[str]) -> None:
        super().__init__(tags)
        self._latest: tuple[tuple[str, ...], Indices] = (), self.indices(())

    def table_for(self, names: tuple[str, ...]) -> Indices:
        """The `indices` of a parser's labels, which are the same from one batch to the next."""
        if (latest := self._latest)[0] != names:
            latest = self._latest = names, self.indices(names)
        return latest[1]

    def indices(self, tags: Iterable[str]) -> Indices:
        """A subtype that training has not shown is read as its main type."""
        tags = list(tags)
        unknown = {tag: universal(tag) for tag in set(tags) - self.ids.keys()}
        return super().indices(map(unknown.get, tags, tags) if unknown else tags)


class FullTags:
    """The classes of the `full` split, built from the dict that `learn` returns."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.lexicon = stored["lexicon"]
        self.brackets = [TagSet(tags) for tags in stored["brackets"]]  # for each tree
        self.relations = [TagSet(tags) for tags in stored["relations"]]
        # The relations of all trees end to end, and where those of each tree start.
        self.templates = [template for tags in stored["relations"] for template in tags]
        self.first_templates = [span.start for span in slices(map(len, self.relations))]
        self.uses_markers = np.array(list(map(pointers_used, self.templates)))  # [templates, 2]
        self.reads_cases = any(CASE in template for template in self.templates)
        self.changes_label = self.relations[BASIC].by_id != RELATION  # [the basic tree's relations]
        self.deprels, self.cases = _Deprels(stored["deprels"]), TagSet(stored["cases"])
        # One layer scores the brackets of the three further trees, side by side.
        further = stored["brackets"][1:]
        self.further_columns = slices(map(len, further))
        self.gives_head = np.array([brackets.has_head(tag) for tags in further for tag in tags])

    @staticmethod
    def learn(graphs: Sequence[tuple[Tree, list[Arc]]]) -> dict[str, Any]:
        """The classes and the marker lexicon of these gold graphs, as the pipe's `cfg` stores
        them."""
        lexicon = learn_lexicon(graphs)
        tags: list[set[str]] = [{""} for _ in TREES]
        templates: list[set[str]] = [{RELATION} for _ in TREES]
        for tree, arcs in graphs:
            for index, slots in enumerate(split_graph(arcs, tree, lexicon)):
                tags[index].update(bracket_tags(slots, tree))
                templates[index].update(slot.template for slot in slots.values())
        has_case = any(CASE in template for template in set().union(*templates))
        return {
            "lexicon": lexicon,
            "brackets": list(map(sorted, tags)),
            "relations": list(map(sorted, templates)),
            "deprels": sorted({"dep", *(deprel for tree, _ in graphs for deprel in tree.deprels)}),
            "cases": sorted({"", *(case for tree, _ in graphs for case in tree.cases if has_case)}),
        }

    @property
    def sizes(self) -> dict[str, Any]:
        return {
            "n_brackets": list(map(len, self.brackets)),
            "n_relations": list(map(len, self.relations)),
            "n_deprels": len(self.deprels),
            "n_cases": len(self.cases),
        }


def bracket_tags(slots: dict[int, Slot], tree: Tree) -> list[str]:
    """Each word's bracket tag for one of the four trees."""
    if not slots:
        return [""] * len(tree.ids)
    return brackets.encode({word: slot.head for word, slot in slots.items()}, len(tree.ids))


def best_of(probabilities: Floats) -> tuple[Indices, Probabilities]:
    """[items, classes] -> each item's likeliest class, and its probability."""
    best = probabilities.argmax(axis=1)
    return best, probabilities[np.arange(len(best)), best].astype(np.float64)
