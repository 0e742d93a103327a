"""Which words of two analyses of one text correspond, as the CoNLL 2018 shared task defines it.

Two words correspond if they cover the same characters. The words of a multiword token have no
characters of their own, so there the longest common subsequence of the forms decides.
"""

import bisect
import os
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..errors import InputError
from .sentence import Row, Sentence

Span = tuple[int, int]


class _PlacedWord(NamedTuple):
    span: Span  # of its token, in the text without spaces
    in_multiword: bool
    form: str  # in lower case
    sentence: int
    row: Row


class Analysis:
    """A file's sentences, tokens and words, placed in its text without spaces."""

    def __init__(self, sentences: Iterable[Sentence], source: str) -> None:
        self.source = source
        self.sentences = list(sentences)
        self.sentence_spans: list[Span] = []
        self.token_spans: list[Span] = []
        self.words: list[_PlacedWord] = []
        self.first_words: list[int] = []  # of each sentence, as an index into `words`
        self._tokens: list[tuple[Sentence, Row]] = []
        pieces = []
        end = 0
        for index, sentence in enumerate(self.sentences):
            sentence_start = end
            self.first_words.append(len(self.words))
            for token, words in sentence.tokens():
                pieces.append("".join(c for c in token.form if unicodedata.category(c) != "Zs"))
                span = (end, end := end + len(pieces[-1]))
                self.token_spans.append(span)
                self._tokens.append((sentence, token))
                for word in words:
                    form = word.form if token.is_range else pieces[-1]
                    self.words.append(_PlacedWord(span, token.is_range, form.lower(), index, word))
            self.sentence_spans.append((sentence_start, end))
        self.text = "".join(pieces)

    def describe(self, offset: int) -> tuple[str, str]:
        """The `file:line` at this offset, and what stands there."""
        if not self._tokens:
            return f"{self.source}:1", "no sentence"
        index = bisect.bisect_right(self.token_spans, offset, key=lambda span: span[0]) - 1
        sentence, token = self._tokens[index]
        found = repr(token.form[:40]) if offset < len(self.text) else "the end of the file"
        return f"{self.source}:{sentence.line_of(token)}", found


def align_words(gold: Analysis, system: Analysis) -> dict[int, int]:
    """From the index of each aligned system word to that of its gold word. Texts that differ are
    refused."""
    if gold.text != system.text:
        offset = len(os.path.commonprefix([gold.text, system.text]))
        (gold_place, expected), (place, found) = gold.describe(offset), system.describe(offset)
        raise InputError(f"{place}: the texts differ: {found} here, {expected} at {gold_place}")
    return {at_system: at_gold for at_gold, at_system in _pairs(gold.words, system.words)}


def _pairs(gold: list[_PlacedWord], system: list[_PlacedWord]) -> Iterator[tuple[int, int]]:
    """The indices of corresponding words, as (gold, system)."""
    at_gold = at_system = 0
    while at_gold < len(gold) and at_system < len(system):
        if gold[at_gold].in_multiword or system[at_system].in_multiword:
            gold_part, system_part = _multiword_region(gold, system, at_gold, at_system)
            forms = [gold[i].form for i in gold_part], [system[i].form for i in system_part]
            for left, right in _common_subsequence(*forms):
                yield gold_part[left], system_part[right]
            at_gold, at_system = gold_part.stop, system_part.stop
        elif gold[at_gold].span == system[at_system].span:
            yield at_gold, at_system
            at_gold, at_system = at_gold + 1, at_system + 1
        elif gold[at_gold].span[0] <= system[at_system].span[0]:
            at_gold += 1
        else:
            at_system += 1


def _multiword_region(
    gold: list[_PlacedWord], system: list[_PlacedWord], at_gold: int, at_system: int
) -> tuple[range, range]:
    """The words of both sides under a chain of overlapping multiword tokens."""
    sides, at = (gold, system), [at_gold, at_system]
    leading = 0 if gold[at_gold].in_multiword else 1
    start, end = sides[leading][at[leading]].span
    facing = sides[1 - leading][at[1 - leading]]
    if not facing.in_multiword and facing.span[0] < start:
        at[1 - leading] += 1
    first = tuple(at)

    def upcoming() -> list[tuple[int, _PlacedWord]]:
        return [(side, sides[side][at[side]]) for side in (0, 1) if at[side] < len(sides[side])]

    def is_inside(word: _PlacedWord) -> bool:
        return word.span[0] < end if word.in_multiword else word.span[1] <= end

    while any(is_inside(word) for _, word in upcoming()):
        side, word = min(upcoming(), key=lambda pair: pair[1].span[0])
        if word.in_multiword:
            end = max(end, word.span[1])
        at[side] += 1
    return range(first[0], at[0]), range(first[1], at[1])


def _common_subsequence(left: list[str], right: list[str]) -> Iterator[tuple[int, int]]:
    """The places in both lists of the items of a longest common subsequence."""
    # longest[i][j] is the length of the longest common subsequence of left[i:] and right[j:].
    longest = [[0] * (len(right) + 1) for _ in range(len(left) + 1)]
    for i in reversed(range(len(left))):
        for j in reversed(range(len(right))):
            skipping = max(longest[i + 1][j], longest[i][j + 1])
            longest[i][j] = longest[i + 1][j + 1] + 1 if left[i] == right[j] else skipping
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i] == right[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif longest[i][j] == longest[i + 1][j]:
            i += 1
        else:
            j += 1
