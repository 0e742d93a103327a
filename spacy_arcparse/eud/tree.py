"""The pieces that splitting and collation work on. Words count from 1, and 0 is the root."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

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


# For each of the four trees, the slots by word. A word without one hangs on the dummy root.
Split = list[dict[int, Slot]]


class Tree:
    """A sentence with its basic UD tree."""

    def __init__(self, words: Iterable[Word]) -> None:
        self.words = list(words)
        self.heads = [word.head for word in self.words]
        self.ids = range(1, len(self.words) + 1)

    def __getitem__(self, word: int) -> Word:
        return self.words[word - 1]

    def relation(self, word: int) -> str:
        """The word's basic relation without its subtype."""
        return universal(self.words[word - 1].deprel)

    def with_syntax(self, heads: Iterable[int], deprels: Iterable[str]) -> "Tree":
        columns = zip(self.words, heads, deprels, strict=True)
        return Tree(Word(*word[:3], head, deprel) for word, head, deprel in columns)

    def with_legal_syntax(self, heads: Sequence[int], deprels: Iterable[str]) -> "Tree":
        """As `with_syntax`, with `root` for the root and for no other word."""
        legal = (
            "root" if not head else "dep" if deprel == "root" else deprel
            for head, deprel in zip(heads, deprels, strict=True)
        )
        return self.with_syntax(heads, legal)

    @cached_property
    def children(self) -> list[list[int]]:
        """The children of the root, then of each word."""
        children: list[list[int]] = [[] for _ in range(len(self.words) + 1)]
        for word, head in enumerate(self.heads, 1):
            children[head].append(word)
        return children


def universal(label: str) -> str:
    return label.partition(":")[0]
