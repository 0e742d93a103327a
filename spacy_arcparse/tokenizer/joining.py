"""Joining tokens across a space, as in Vietnamese words and French `48 500`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..ranker import Features, Ranker, yes_or_no
from .vocabulary import Vocabulary

_BETWEEN_DIGITS = "dd"
_LEAST_JOINS = 3
# Syllables, and whether each gap between them lies inside a word.
GoldSyllables = tuple[list[str], list[bool]]


@dataclass
class Joiner:
    kinds: list[str] = field(default_factory=list)  # of the gaps that the treebank ever joins
    model: Ranker = field(default_factory=Ranker)

    @classmethod
    def learn(cls, folds: Sequence[tuple[Vocabulary, list[GoldSyllables]]]) -> "Joiner":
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
        f"a {left}",
        f"b {right}",
        f"c {pair}",
        f"d {before} {left}",
        f"e {right} {after}",
        f"f {before}",
        f"g {after}",
        f"h {shapes[1:3]}",
        f"i {shapes}",
        f"j {known_pairs} {known_longer}",
        f"k {known_pairs[1]} {known_alone} {shapes[1:3]}",
        f"l {known_pairs} {known_alone}",
        f"m {known_pairs[1]} {left}",
        f"n {known_pairs[1]} {right}",
    ]
