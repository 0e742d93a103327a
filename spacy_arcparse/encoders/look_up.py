"""What an encoder is told of a word by its language's dictionary.

The dictionary gives the word's usual spelling, and hints at its word class and inflection. The
hints are strings that get hashed, so a change to their text needs newly trained pipelines.
"""

from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import is_normalized

from ..arrays import Indices
from ..lang.dictionary import Dictionary, dictionary_of
from ..lang.spelling import Spelling, difference
from .inputs import clip, hashed

# A form counts as "irregular" if its ending, or that of its lemma, is longer than this.
_MAX_CHANGED_LETTERS = 5


class DictionaryHints(NamedTuple):
    """Facts that correlate with a word's class and features, which the dictionary does not list."""

    inflection: str = ""  # the ending of the form, and that of the lemma
    word_class: str = ""  # the lemma's case and number of forms
    last_letters: str = ""  # of the lemma and the form, which help where the stem changes


class LookedUp(NamedTuple):
    spelling: str  # the usual one, if the word was typed in capitals or without its accents
    parts: tuple[str, ...]  # the hints as strings to hash, each marked with its kind and language


def spellings_and_hints(forms: Sequence[str], language: str) -> tuple[list[str], Indices]:
    """The forms as they are usually spelt, and the hashes of their hints [forms, hints]."""
    spelling = Spelling(language)
    found = [look_up(spelling.as_read(form), language) for form in forms]
    return [own.spelling for own in found], hashed([own.parts for own in found])


def look_up(form: str, language: str) -> LookedUp:
    """The form's usual spelling and its hints. An unlisted form keeps its spelling, and has empty
    hints."""
    found = _look_up(plain := clip(form), language)
    return LookedUp(form, found.parts) if found.spelling == plain and plain != form else found


def _look_up(form: str, language: str) -> LookedUp:
    dictionary = dictionary_of(language)
    to_lower = dictionary.spelling.lower
    similar = dictionary.similar(lower := to_lower(form))
    entries = [entry for entry in similar if to_lower(entry[0]) == lower]
    if not entries and is_normalized("NFD", lower):  # people drop accents, but add none
        entries = list(similar)
    if not entries:
        return LookedUp(form, _parts(DictionaryHints(), language))
    (listed, lemma), is_certain = entries[0], True
    if len(entries) > 1:
        listed, lemma = max(entries, key=lambda entry: (entry[0] == form, entry[0].islower()))
        is_certain = len({to_lower(own) for own, _ in entries}) == 1
    spelling = _usual_spelling(form, listed if is_certain else lower, dictionary.spelling)
    return LookedUp(spelling, _parts(_hints(listed, lemma, dictionary), language))


def _usual_spelling(form: str, listed: str, spelling: Spelling) -> str:
    """The form with the accents of the `listed` one. A form in capitals takes its case too."""
    if form.isupper() and len(form) > 1:
        return listed
    if (lower := spelling.lower(listed)) == spelling.lower(form):
        return form
    return spelling.capitalize(lower) if form[0].isupper() else lower


def _hints(listed_form: str, listed_lemma: str, dictionary: Dictionary) -> DictionaryHints:
    form, lemma = dictionary.spelling.lower(listed_form), dictionary.spelling.lower(listed_lemma)
    ending, lemma_ending = difference(form, lemma)
    is_regular = max(len(ending), len(lemma_ending)) <= _MAX_CHANGED_LETTERS
    size = dictionary.n_forms(lemma).bit_length()  # a verb has far more forms than a noun
    is_homograph = form != lemma and dictionary.n_forms(form) > 1
    return DictionaryHints(
        inflection=f"{ending}>{lemma_ending}" if is_regular else "irregular",
        word_class=f"{size} {listed_lemma[0].isupper()} {form == lemma} {is_homograph}",
        last_letters=f"{lemma[-2:]} {form[-2:]}",
    )


def _parts(hints: DictionaryHints, language: str) -> tuple[str, ...]:
    return (
        f"inflection {language} {hints.inflection}",
        f"word_class {language} {hints.word_class}",
        f"last_letters {language} {hints.last_letters}",
    )
