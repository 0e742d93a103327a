"""The types that splitting and collation work on. Words count from 1, and 0 is the root."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

# The trees of both splits, of which all after the first are the "further" trees. A stored pipe has
# tags and weights for each, in this order, and each name gives a score, such as `eud_control`. The
# `split_graph` functions of split.py and paper.py each list by hand the trees that they fill.
TREES = ("basic", "relative", "conjunct", "control")
BASIC, RELATIVE, CONJUNCT, CONTROL = range(len(TREES))


class Word(NamedTuple):
    form: str
    lemma: str  # "" if unknown
    case: str  # the Case feature in lower case, or ""
    head: int
    deprel: str


class Arc(NamedTuple):
    """An enhanced edge between words. A path through empty nodes is labelled like `conj>obj`."""

    head: int
    dependent: int
    label: str
    confidence: float = 1.0


class Slot(NamedTuple):
    """A word's one edge in one of the four trees."""

    head: int
    template: str  # see case_labels
    markers: tuple[int, int] = (0, 0)  # the words that fill the template, or 0
    confidence: float = 1.0


# For each of the four trees, the slots by word. In the `paper` split every word has a slot in every
# tree. In the `full` split, a word without a slot in a further tree has no edge there, and a
# prediction leaves out the basic slot of a word whose only edge is its unchanged basic edge.
Split = list[dict[int, Slot]]


class Tree:
    """A sentence with its basic UD tree."""

    def __init__(
        self,
        forms: Sequence[str],
        lemmas: Sequence[str],
        cases: Sequence[str],
        heads: Sequence[int],
        deprels: Sequence[str],
    ) -> None:
        """Each argument is one field of Word for all the words. They are kept as columns, because
        most words never need an object of their own."""
        self.forms, self.lemmas, self.cases = forms, lemmas, cases
        self.heads, self.deprels = heads, deprels
        self.ids = range(1, len(forms) + 1)

    @classmethod
    def of(cls, words: Iterable[Word]) -> "Tree":
        return cls(*map(list, zip(*words, strict=True)))

    def __getitem__(self, word: int) -> Word:
        at = word - 1
        return Word(
            self.forms[at], self.lemmas[at], self.cases[at], self.heads[at], self.deprels[at]
        )

    def relation(self, word: int) -> str:
        """The word's basic relation without its subtype."""
        return universal(self.deprels[word - 1])

    def with_syntax(self, heads: Iterable[int], deprels: Iterable[str]) -> "Tree":
        """The same words with other heads and relations."""
        return Tree(self.forms, self.lemmas, self.cases, list(heads), list(deprels))

    def with_legal_syntax(self, heads: Sequence[int], deprels: Iterable[str]) -> "Tree":
        """The same words with other heads and relations, where the root is labelled `root`, and any
        other word with that label gets `dep`."""
        legal = (
            "root" if not head else "dep" if deprel == "root" else deprel
            for head, deprel in zip(heads, deprels, strict=True)
        )
        return self.with_syntax(heads, legal)

    @cached_property
    def children(self) -> list[list[int]]:
        """The children of the root, then of each word."""
        children: list[list[int]] = [[] for _ in range(len(self.ids) + 1)]
        for word, head in enumerate(self.heads, 1):
            children[head].append(word)
        return children

    @cached_property
    def fixed_parts(self) -> dict[int, list[int]]:
        """For the first word of each fixed expression, its other words."""
        parts: dict[int, list[int]] = {}
        if "fixed" in "".join(self.deprels):  # a quick test, which most sentences fail
            for word in self.ids:
                if self.relation(word) == "fixed":
                    parts.setdefault(self.heads[word - 1], []).append(word)
        return parts


def universal(label: str) -> str:
    """The relation without its subtypes, markers and case: `obl:in:loc` gives `obl`."""
    return label.partition(":")[0]
