"""What a word is meant to be, where it is typed without accents, with a slip, or in capitals.

Missing accents are restored from the dictionary. A slip is mended only if the treebank's lemmas
mend slips too, as English-EWT's do, and only into a word that the treebank has with the same tags.
Then `recomend` gets the lemma `recommend`. Names are never respelled.
"""

import re
from collections.abc import Iterator, Mapping
from string import ascii_lowercase

import regex

from ..lang.dictionary import Dictionary
from ..lang.spelling import fold
from ..treebank.sentence import BLANK
from .guessing import Guesser
from .tagged import TaggedForm
from .verbs import VERBS
from .word_list import WordList

_NAMES = ("PROPN", "X")
# Capitals and perhaps an ending, as in `GPUs`, `EU:s` and `NATO'ya`.
_ACRONYM = regex.compile(r"(\p{Lu}[\p{Lu}\d]{1,5})((?:[':-]?\p{Ll}{1,5})?)")
_LEAST_CORRECTED_TYPES = 50  # a treebank mends slips if this many of its lemmas do
# A word under the first length has too many neighbours to be mended, unless it is drawn out as
# `sooo` is. From the second on, a wrong or missing vowel is tried too. The third limits the work.
_LEAST_LETTERS, _LONG_WORD, _MOST_LETTERS = 6, 9, 20
_VOWELS = "aeiou"
_DRAWN_OUT = re.compile(r"(.)\1{2,}")


class Speller:
    def __init__(
        self, seen: Mapping[TaggedForm, str], words: WordList, dictionary: Dictionary
    ) -> None:
        """`seen` is in lower case."""
        self._seen, self._words, self._dictionary = seen, words, dictionary
        self._forms = {word.form for word in seen}
        corrected = sum("Typo=Yes" in word.details and seen[word] != word.form for word in seen)
        self._corrects_typos = bool(dictionary) and corrected >= _LEAST_CORRECTED_TYPES

    def meant(self, word: TaggedForm) -> TaggedForm:
        """The word as it was meant, or the word itself. Both are in lower case."""
        if word in self._seen or word.upos in _NAMES:
            return word
        if self._corrects_typos and not self._is_known(word.form):
            return self._corrected(word)
        return self._with_accents(word) if word.form == fold(word.form) else word

    def acronym_in(self, word: TaggedForm, guesser: Guesser) -> str:
        """The acronym that is the word's lemma, or "". A guess would make `tab` of `TEBs`."""
        if word.form[1:2].islower() or not (found := _ACRONYM.fullmatch(word.form)):
            return ""
        (letters, ending), lower = found.groups(), word.lowered(self._dictionary.spelling)
        if not ending:
            is_word = self._is_known(lower.form) or lower.form in self._words.rarities
            return "" if is_word or word.upos in VERBS else letters
        if self._is_known(lower.form) and len(ending) > 1:  # a slip of the shift key, as in `THey`
            return ""
        return word.form if guesser.guess(lower) == lower.form else letters

    def _is_known(self, form: str) -> bool:
        is_in_list = form in self._forms or self._words.has(form, "NOUN")
        return is_in_list or bool(self._dictionary.similar(form))

    def _corrected(self, word: TaggedForm) -> TaggedForm:
        """A word of the treebank with the same tags, if one is only a slip away."""
        details = word.details.replace("|Typo=Yes", "").replace("Typo=Yes", BLANK)
        forms = _corrections(word.form, is_surely_typo=details != word.details)
        meant = (TaggedForm(form, word.upos, details) for form in forms if form in self._forms)
        return next(
            (one for one in meant if one in self._seen and one.form in self._dictionary), word
        )

    def _with_accents(self, word: TaggedForm) -> TaggedForm:
        """The word in a spelling of the dictionary's: one that the treebank has with these tags, or
        else any if the word is unknown as it stands.
        """
        lower = self._dictionary.spelling.lower
        spellings = [word.spelt(lower(form)) for form, _ in self._dictionary.similar(word.form)]
        if seen := [spelling for spelling in spellings if spelling in self._seen]:
            return seen[0]
        if word in spellings or word.form in self._forms:
            return word
        return next(iter(spellings), word)


def _corrections(form: str, *, is_surely_typo: bool) -> Iterator[str]:
    """The forms that are one slip away, the likeliest first.

    The first letter stays, and the last can only change places, since a change at either end often
    makes a new term.
    """
    if not form.isalpha() or len(form) > _MOST_LETTERS:
        return
    if _DRAWN_OUT.search(form):
        yield from (_DRAWN_OUT.sub(times * r"\1", form) for times in (2, 1))
    splits = [(form[:at], form[at], form[at + 1 :]) for at in range(1, len(form) - 1)]
    if len(form) < _LEAST_LETTERS:
        return
    for head, letter, tail in splits:
        yield head + tail[0] + letter + tail[1:]
        yield head + tail if letter == tail[0] else head + 2 * letter + tail
    if not is_surely_typo and len(form) < _LONG_WORD:
        return
    for head, letter, tail in splits:
        if letter in _VOWELS:
            yield from (head + vowel + tail for vowel in (*_VOWELS, ""))
        yield from (head + letter + vowel + tail for vowel in _VOWELS)
    if not is_surely_typo:
        return
    for head, letter, tail in splits:
        yield head + tail
        yield from (head + new + end for new in ascii_lowercase for end in (tail, letter + tail))
