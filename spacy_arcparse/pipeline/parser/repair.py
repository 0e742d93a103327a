"""Mending a parse that the UD guidelines forbid, one cheap change at a time.

For each fault, the words involved try other likely heads and labels, in the order of the log
probability that the change costs. The first change that leaves fewer faults is made. A fault that
no change mends stays in the parse.
"""

from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ...treebank.validity import Fault
from ...trees.properties import ancestors, nonprojective_words
from .forest import MAX_PROBABILITY, Forest, Parse
from .screening import FindFaults

# How many of its likeliest heads and labels a word tries. The number of tries is their product.
_TRIED_HEADS, _TRIED_LABELS = 8, 8
# Each try reads the whole sentence. This bounds the time for a very long one of random words.
_MOST_WORDS_READ = 100_000
# A change's cost in log probability, a word, and the word's new head and label. It is a plain
# tuple, since many are made and most are never tried.
_Change = tuple[float, int, int, str]


class Repairer:
    """Mends one sentence's parse. It changes neither the root nor what the user has fixed, even
    where a fault then remains."""

    def __init__(
        self,
        forest: Forest,
        find_faults: FindFaults,
        parse: Parse,
        by_label: NDArray[np.float64],
    ) -> None:
        """`by_label` [word, label] has the labels' probabilities under the parse's heads. They
        stand in for those under any other head, so that the network need not run again."""
        self._forest, self._find_faults, self._parse = forest, find_faults, parse
        self._by_label = forest.labels.merge_marked(by_label)
        self._heads: list[int] = parse.heads.tolist()
        self._labels: list[str] = forest.labels.to_names(parse.labels)
        self._tries_left = _MOST_WORDS_READ // len(self._heads)
        self._stays_projective = forest.decoding.projective and not nonprojective_words(self._heads)

    def repaired(self, faults: list[Fault]) -> Parse:
        """The mended parse, given the `faults` that it has at first."""
        self._tries_left -= 1  # for finding those
        hopeless: set[Fault] = set()
        while self._tries_left > 0 and (
            fault := next((f for f in faults if f not in hopeless), None)
        ):
            if (fewer := self._mend(fault, len(faults))) is None:
                hopeless.add(fault)
            else:
                faults, hopeless = fewer, set()
        return self._as_parse()

    def _mend(self, fault: Fault, n_faults: int) -> list[Fault] | None:
        """Make the cheapest change that leaves fewer faults, and return the faults that are left.
        Return None if no change does."""
        for _, word, head, label in sorted(chain.from_iterable(map(self._changes, fault.words))):
            if (head, label) == (self._heads[word - 1], self._labels[word - 1]):
                continue
            heads, labels = list(self._heads), list(self._labels)
            heads[word - 1], labels[word - 1] = head, label
            if len(faults := self._faults(heads, labels)) < n_faults and not (
                self._stays_projective and nonprojective_words(heads)
            ):
                self._heads, self._labels = heads, labels
                return faults
        return None

    def _faults(self, heads: list[int], labels: list[str]) -> list[Fault]:
        self._tries_left -= 1
        return self._find_faults(heads, labels)

    def _changes(self, word: int) -> list[_Change]:
        """The pairs of a head and a label that `word` may try, each with its cost."""
        request, names = self._forest.request, self._forest.labels.plain
        head, label = self._heads[word - 1], self._labels[word - 1]
        if not head:
            return []
        by_head = np.log(self._forest.probabilities[word] + 1e-30).tolist()
        of_labels = np.log(self._by_label[word - 1, 1:] + 1e-30).tolist()
        by_label = dict(zip(names[1:], of_labels, strict=True))
        heads = [head] if word in request.heads else self._likely_heads(word, by_head)
        labels = [label]
        if word not in request.labels:
            labels += sorted(by_label, key=by_label.__getitem__, reverse=True)[:_TRIED_LABELS]
            labels += {"dep", "punct"} & by_label.keys()  # one of them suits any word
        costs = {new: by_label.get(label, 0) - by_label.get(new, 0) for new in labels}
        return [
            (by_head[head] - by_head[new_head] + cost, word, new_head, new_label)
            for new_head in heads
            for new_label, cost in costs.items()
        ]

    def _likely_heads(self, word: int, by_head: list[float]) -> list[int]:
        """The heads to try that make no cycle: the likeliest ones, the present one, and the word's
        two neighbours, since an arc to a neighbour crosses no other."""
        likeliest = np.argsort(np.negative(by_head))[:_TRIED_HEADS].tolist()
        return [
            head
            for head in {self._heads[word - 1], word - 1, word + 1, *likeliest} - {word}
            if 0 < head <= len(self._heads) and word not in ancestors(self._heads, head)
        ]

    def _as_parse(self) -> Parse:
        heads, old = np.array(self._heads), self._parse
        labels = self._forest.labels.to_ids(self._labels)
        of_heads, of_labels = old.head_probabilities.copy(), old.label_probabilities.copy()
        for word in np.flatnonzero(heads != old.heads):
            of_heads[word] = min(self._forest.probabilities[word + 1, heads[word]], MAX_PROBABILITY)
        for word in np.flatnonzero(labels != old.labels):
            of_labels[word] = min(self._by_label[word, labels[word]], MAX_PROBABILITY)
        return Parse(heads, labels, of_heads, of_labels)
