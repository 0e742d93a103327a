"""A batch as the labeller leaves it: its basic trees and the slots of its four trees, as arrays.

Words are numbered through the batch, from 0. A head or a marker counts within its sentence, from 1.
Python objects for a sentence's words and slots are made only on request.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import LEMMA
from spacy.strings import StringStore

from ...arrays import Indices
from ...doc.tokens import NO_HEAD, Tokens
from ...doc.trees import Trees, read_cases, to_file_label
from ...eud.tree import TREES, Slot, Split, Tree


class Slots(NamedTuple):
    """Many of `Slot`, each with its word and its tree. Each field is [slots]."""

    words: Indices
    trees: Indices
    heads: Indices
    templates: Indices  # into the split's `templates`
    markers: Indices  # [slots, 2]
    confidences: NDArray[np.float64]

    @classmethod
    def joined(cls, parts: Sequence["Slots"]) -> "Slots":
        """All the slots, sorted by their words. Those of one word stay in order."""
        whole = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        words, *_ = columns = list(whole)
        order = words.argsort(kind="stable")
        return cls._make([column[order] for column in columns])


class _Strings(Sequence[str]):
    """The strings of some keys. Each is looked up when it is asked for, since few ever are."""

    def __init__(self, store: StringStore, keys: list[int]) -> None:
        self._store, self._keys = store, keys

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, index: Any) -> Any:
        return self._store[self._keys[index]]


class Labelled:
    """A batch's sentences, to which the labeller adds its predictions a chunk at a time."""

    slots: Slots  # set once all chunks are done

    def __init__(
        self,
        tokens: Tokens,
        trees: Trees,
        templates: Sequence[str],
        confidences: NDArray[np.float64] | None = None,
    ) -> None:
        """A sentence whose basic tree is to be predicted has NO_HEAD for all its words.

        `confidences` [words] are the chances that the basic edges are right, or None if they must
        be read from the Docs.
        """
        self.tokens, self.sentences, self.templates = tokens, trees.sentences, templates
        self.given_confidences = confidences
        self.heads, self.deprels = trees.heads.copy(), trees.labels.copy()  # [words] each
        self.deprel_names = _as_in_files(tuple(trees.names))
        self.bounds = [0, *accumulate(map(len, trees.sentences))]
        self.is_new_tree = self.heads == NO_HEAD  # [words]: whether no parser gave the tree
        self.has_new_trees = bool(np.count_nonzero(self.is_new_tree))
        # [words]: for a word without a slot, the probability that its basic edge stays unchanged.
        self.kept = np.ones(len(self.heads))
        # [words]: the labeller's probability of the basic edge, or NaN if a parser's holds.
        self.basic_probabilities = np.full(len(self.heads), np.nan)

    @cached_property
    def cases(self) -> NDArray[np.object_]:
        """[words]: the Case feature in lower case, or "". The labeller may fill in the blanks."""
        return np.array(read_cases(self.tokens, self.tokens.words.rows), object)

    @cached_property
    def lemmas(self) -> NDArray[np.uint64]:
        """[words]: the key of each lemma in the vocab's strings."""
        return self.tokens.read([LEMMA])[self.tokens.words.rows, 0]

    def span(self, sentence: int) -> slice:
        """Where the sentence's words lie."""
        return slice(self.bounds[sentence], self.bounds[sentence + 1])

    def tree(self, sentence: int) -> Tree:
        span, words = self.span(sentence), self.tokens.words
        return Tree(
            list(map(words.forms.__getitem__, words.types[span].tolist())),
            _Strings(self.tokens.docs[0].vocab.strings, self.lemmas[span].tolist()),
            self.cases[span].tolist(),
            self.heads[span].tolist(),
            list(map(self.deprel_names.__getitem__, self.deprels[span].tolist())),
        )

    def set_tree(self, sentence: int, tree: Tree) -> None:
        """Give the sentence the heads and relations that the labeller has found."""
        self.deprel_names += tuple(sorted(set(tree.deprels).difference(self.deprel_names)))
        span, names = self.span(sentence), self.deprel_names
        self.heads[span], self.deprels[span] = tree.heads, list(map(names.index, tree.deprels))

    def split(self, sentence: int) -> Split:
        span = self.span(sentence)
        split: Split = [{} for _ in TREES]
        start, end = self.slots.words.searchsorted([span.start, span.stop]).tolist()
        rows = zip(*[column[start:end].tolist() for column in self.slots], strict=True)
        for word, tree, head, template, (first, second), confidence in rows:
            slot = Slot(head, self.templates[template], (first, second), confidence)
            split[tree][word - span.start + 1] = slot
        return split


@lru_cache(maxsize=32)
def _as_in_files(labels: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(to_file_label, labels))
