"""What an encoder is told of a word by its language's dictionary.

The dictionary gives the word's usual spelling, and hints at its word class and inflection. The
hints are strings that get hashed, so a change to their text needs newly trained pipelines.
"""

from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import is_normalized

from ..arrays import Indices
from ..lang.dictionary import Dictionary, Entry, dictionary_of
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
    dictionary, plain = dictionary_of(language), clip(form)
    if not (entries := _entries(plain, dictionary)):
        return LookedUp(form, _parts(language, *DictionaryHints()))
    to_lower, (listed, lemma), is_certain = dictionary.spelling.lower, entries[0], True
    if len(entries) > 1:
        listed, lemma = max(entries, key=lambda entry: (entry[0] == plain, entry[0].islower()))
        is_certain = len({to_lower(own) for own, _ in entries}) == 1
    usual = _usual_spelling(plain, listed if is_certain else to_lower(plain), dictionary.spelling)
    parts = _parts(language, *_hints(listed, lemma, dictionary))
    return LookedUp(form if usual == plain else usual, parts)


def _entries(form: str, dictionary: Dictionary) -> Sequence[Entry]:
    """The entries of the form in any case, or else those that have more accents."""
    to_lower = dictionary.spelling.lower
    if not (similar := dictionary.similar(lower := to_lower(form))):
        return ()
    entries = [entry for entry in similar if to_lower(entry[0]) == lower]
    # People drop accents, but add none.
    return similar if not entries and is_normalized("NFD", lower) else entries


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
    inflection = f"{ending}>{lemma_ending}" if is_regular else "irregular"
    word_class = f"{size} {listed_lemma[0].isupper()} {form == lemma} {is_homograph}"
    return DictionaryHints(inflection, word_class, f"{lemma[-2:]} {form[-2:]}")


def _parts(language: str, inflection: str, word_class: str, last_letters: str) -> tuple[str, ...]:
    return (
        f"inflection {language} {inflection}",
        f"word_class {language} {word_class}",
        f"last_letters {language} {last_letters}",
    )
