"""Skipping the guesser where it nearly always takes the form itself, or a listed lemma.

A guess weighs dozens of candidates, and takes longer than a fast pipeline needs for several words.
So distillation watches the guesser, and groups the words into *kinds*, by their tags and by how
their listed lemmas differ from the form. A kind that nearly always gets the same option then gets
it without a guess. All text is in lower case.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ..lang.spelling import difference
from .guessing import Guesser
from .tagged import TaggedForm

# A kind gets a shortcut if this many of its words, and this share, took the same option.
_LEAST_WORDS, _LEAST_SHARE = 8, 0.97
_OTHER = -1  # the guess was none of the options
_CACHED_CHOICES = 16_000
# For each listed lemma, the end of the form that it lacks and the end that it has instead.
_Changes = tuple[tuple[str, str], ...]


class Shortcuts:
    def __init__(self, guesser: Guesser, choices: dict[str, int]) -> None:
        """`choices` has, for a kind of word, the place of its lemma among the options."""
        self.guesser, self.choices = guesser, choices
        self._choice = lru_cache(_CACHED_CHOICES)(self._look_up_choice)

    @classmethod
    def learn(cls, words: Iterable[TaggedForm], guesser: Guesser) -> "Shortcuts":
        counts: dict[str, Counter[int]] = defaultdict(Counter)
        for word in words:
            options, lemma = _options(word, guesser), guesser.guess(word)
            for kind in _kinds(*_traits(word, options)):
                counts[kind][options.index(lemma) if lemma in options else _OTHER] += 1
        choices = {}
        for kind, of_kind in sorted(counts.items()):
            [(choice, count)] = of_kind.most_common(1)
            if choice != _OTHER and count >= max(_LEAST_WORDS, _LEAST_SHARE * of_kind.total()):
                choices[kind] = choice
        return cls(guesser, choices)

    def lemma(self, word: TaggedForm) -> str | None:
        """The word's lemma by a shortcut, or None if it has to be guessed."""
        if not self.choices:
            return None
        choice = self._choice(*_traits(word, options := _options(word, self.guesser)))
        return None if choice is None else options[choice]

    def _look_up_choice(self, upos: str, details: str, end: str, changes: _Changes) -> int | None:
        for kind in _kinds(upos, details, end, changes):
            if kind in self.choices:
                return self.choices[kind]
        return None


def _options(word: TaggedForm, guesser: Guesser) -> list[str]:
    """The lemmas that a shortcut can choose: first the form, and then the listed ones."""
    irregular = guesser.words.irregular_lemmas(word.form, word.upos)
    return [word.form, *irregular, *guesser.clues.listed_whole_or_in_part(word.form)]


def _traits(word: TaggedForm, options: list[str]) -> tuple[str, str, str, _Changes]:
    """All that a word's kinds depend on, as the arguments of `_kinds`."""
    form, upos, details = word
    return upos, details, form[-2:], tuple([difference(form, lemma) for lemma in options[1:]])


def _kinds(upos: str, details: str, end: str, changes: _Changes) -> Iterator[str]:
    """A word's kinds, the widest first. All words of one kind have as many options."""
    extent = f"{upos} {[(bool(old), bool(new)) for old, new in changes]}"
    yield extent
    yield f"{extent} {details}"
    yield f"{extent} {list(changes)} {end}"
    yield f"{extent} {list(changes)} {details}"
