"""Joining tokens across a space, as in Vietnamese words and French `48 500`.

The tokens are called syllables here. A gap's *kind* is the class of the character on each side of
it. Only the kinds that the treebank joins are considered, so most languages pay nothing. For those
gaps a linear model decides, from the two syllables on each side and from whether they make known
words. The tokenizer never offers a gap with a line break.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..ranker import Features, Ranker, yes_or_no
from .vocabulary import Vocabulary

_BETWEEN_DIGITS = "dd"
_LEAST_JOINS = 3  # a kind of gap is considered if the treebank joins it this often
# Syllables, and whether each gap between them lies inside a word.
GoldSyllables = tuple[list[str], list[bool]]

# The keys of the model's features. Pipelines store them, so the values must not change.
# The syllables around a gap are called `before`, `left`, `right` and `after`.
_LEFT = "a"
_RIGHT = "b"
_LEFT_RIGHT = "c"
_BEFORE_LEFT = "d"
_RIGHT_AFTER = "e"
_BEFORE = "f"
_AFTER = "g"
_TWO_SHAPES = "h"
_FOUR_SHAPES = "i"
_KNOWN_RUNS = "j"  # which pairs and triples of syllables are known words
_KNOWN_AND_SHAPES = "k"
_KNOWN_PAIRS_AND_PARTS = "l"
_KNOWN_AND_LEFT = "m"
_KNOWN_AND_RIGHT = "n"


@dataclass
class Joiner:
    kinds: list[str] = field(default_factory=list)  # of the gaps that may be joined
    model: Ranker = field(default_factory=Ranker)

    @classmethod
    def learn(cls, folds: Sequence[tuple[Vocabulary, list[GoldSyllables]]]) -> "Joiner":
        """A fold is the vocabulary of the other folds, and its own texts."""
        counts = Counter(
            _kind(syllables, gap)
            for _, texts in folds
            for syllables, joins in texts
            for gap, is_joined in enumerate(joins)
            if is_joined
        )
        kinds = sorted(kind for kind, count in counts.items() if count >= _LEAST_JOINS)
        choices = [
            yes_or_no(_features(syllables, gap, vocabulary), is_joined)
            for vocabulary, texts in folds
            for syllables, joins in texts
            for gap, is_joined in enumerate(joins)
            if kinds and _kind(syllables, gap) in kinds
        ]
        return cls(kinds, Ranker.trained(choices))

    def possible_gaps(self, syllables: list[str]) -> Sequence[int]:
        """The gaps that may lie inside a word. In most languages only numbers have spaces."""
        gaps = range(len(syllables) - 1)
        if self.kinds == [_BETWEEN_DIGITS]:
            return [gap for gap in gaps if syllables[gap][-1].isdigit()]
        return gaps

    def joins(
        self, syllables: list[str], gaps: Sequence[int], vocabulary: Vocabulary
    ) -> Iterator[int]:
        """Which of these gaps lie inside a word. Gap 0 follows the first syllable."""
        for gap in gaps:
            is_possible = _kind(syllables, gap) in self.kinds
            if is_possible and self.model.score(_features(syllables, gap, vocabulary)) > 0:
                yield gap


def _kind(syllables: list[str], gap: int) -> str:
    ends = syllables[gap][-1], syllables[gap + 1][0]
    return "".join("d" if end.isdigit() else "x" if end.isalpha() else end for end in ends)


def _shape(syllable: str) -> str:
    if syllable[:1].isdigit():
        return f"d{min(len(syllable.replace(',', '.').partition('.')[0]), 5)}"
    return "X" if syllable[:1].isupper() else "x" if syllable[:1].isalpha() else syllable[:1]


def _features(syllables: list[str], gap: int, vocabulary: Vocabulary) -> Features:
    around = [syllables[at] if 0 <= at < len(syllables) else "" for at in range(gap - 1, gap + 3)]
    before, left, right, after = (syllable.lower() for syllable in around)
    shapes = list(map(_shape, around))
    pair = f"{left} {right}"
    known_pairs = [text in vocabulary for text in (f"{before} {left}", pair, f"{right} {after}")]
    known_longer = f"{before} {pair}" in vocabulary or f"{pair} {after}" in vocabulary
    known_alone = left in vocabulary, right in vocabulary
    return [
        "bias",
        f"{_LEFT} {left}",
        f"{_RIGHT} {right}",
        f"{_LEFT_RIGHT} {pair}",
        f"{_BEFORE_LEFT} {before} {left}",
        f"{_RIGHT_AFTER} {right} {after}",
        f"{_BEFORE} {before}",
        f"{_AFTER} {after}",
        f"{_TWO_SHAPES} {shapes[1:3]}",
        f"{_FOUR_SHAPES} {shapes}",
        f"{_KNOWN_RUNS} {known_pairs} {known_longer}",
        f"{_KNOWN_AND_SHAPES} {known_pairs[1]} {known_alone} {shapes[1:3]}",
        f"{_KNOWN_PAIRS_AND_PARTS} {known_pairs} {known_alone}",
        f"{_KNOWN_AND_LEFT} {known_pairs[1]} {left}",
        f"{_KNOWN_AND_RIGHT} {known_pairs[1]} {right}",
    ]
