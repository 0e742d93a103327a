"""Skipping the guesser where it nearly always takes the form itself, or a listed lemma.

A guess weighs dozens of candidates, and takes longer than a fast pipeline needs for several words.
So distillation watches the guesser, and groups the words into *kinds*, by their tags and by how
their listed lemmas differ from the form. A kind that nearly always gets the same option then gets
it without a guess. All text is in lower case.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..lang.spelling import difference
from .guessing import Guesser
from .tagged import TaggedForm

# A kind gets a shortcut if this many of its words, and this share, took the same option.
_LEAST_WORDS, _LEAST_SHARE = 8, 0.97
_OTHER = -1  # the guess was none of the options


@dataclass
class Shortcuts:
    guesser: Guesser
    choices: dict[str, int]  # for a kind of word, the place of its lemma among the options

    @classmethod
    def learn(cls, words: Iterable[TaggedForm], guesser: Guesser) -> "Shortcuts":
        counts: dict[str, Counter[int]] = defaultdict(Counter)
        for word in words:
            options, lemma = _options(word, guesser), guesser.guess(word)
            for kind in _kinds(word, options):
                counts[kind][options.index(lemma) if lemma in options else _OTHER] += 1
        choices = {}
        for kind, of_kind in sorted(counts.items()):
            [(choice, count)] = of_kind.most_common(1)
            if choice != _OTHER and count >= max(_LEAST_WORDS, _LEAST_SHARE * of_kind.total()):
                choices[kind] = choice
        return cls(guesser, choices)

    def lemma(self, word: TaggedForm) -> str | None:
        """The word's lemma by a shortcut, or None if it has to be guessed."""
        if self.choices:
            for kind in _kinds(word, options := _options(word, self.guesser)):
                if kind in self.choices:
                    return options[self.choices[kind]]
        return None


def _options(word: TaggedForm, guesser: Guesser) -> list[str]:
    """The lemmas that a shortcut can choose: first the form, and then the listed ones."""
    irregular = guesser.words.irregular_lemmas(word.form, word.upos)
    return [word.form, *irregular, *guesser.clues.listed_whole_or_in_part(word.form)]


def _kinds(word: TaggedForm, options: list[str]) -> Iterator[str]:
    """The word's kinds, the widest first. All words of one kind have as many options."""
    form, *listed = options
    changes = [difference(form, lemma) for lemma in listed]
    extent = f"{word.upos} {[(bool(old), bool(new)) for old, new in changes]}"
    yield extent
    yield f"{extent} {word.details}"
    yield f"{extent} {changes} {form[-2:]}"
    yield f"{extent} {changes} {word.details}"
