"""What a network learns of a word from its language's dictionary."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import is_normalized

from ..arrays import Indices
from ..lang.dictionary import Dictionary, Entry, dictionary_of
from ..lang.spelling import Spelling, difference
from .inputs import clip, hashed

_MAX_CHANGED_LETTERS = 5


class Clues(NamedTuple):
    """The dictionary has no word classes or features, but these go with them."""

    inflection: str = ""  # the ending of the form, and that of the lemma
    word_class: str = ""  # the lemma's case and number of forms
    last_letters: str = ""  # of both, which serve where the stem changes


class Found(NamedTuple):
    spelling: str  # the usual one, if the word was typed in capitals or without its accents
    parts: tuple[str, ...]  # its clues, each marked so that it has a hash of its own


def spellings_and_clues(forms: Sequence[str], language: str) -> tuple[list[str], Indices]:
    """The forms as they are usually spelt, and the hashes of their clues [forms, clues]."""
    spelling = Spelling(language)
    found = [look_up(spelling.as_read(form), language) for form in forms]
    return [own.spelling for own in found], hashed([own.parts for own in found])


def look_up(form: str, language: str) -> Found:
    found = _look_up(plain := clip(form), language)
    return found._replace(spelling=form) if found.spelling == plain else found


@lru_cache(maxsize=30_000)
def _look_up(form: str, language: str) -> Found:
    dictionary = dictionary_of(language)
    lower = dictionary.spelling.lower(form)
    similar = dictionary.similar(lower)
    entries = [entry for entry in similar if dictionary.spelling.lower(entry.form) == lower]
    if not entries and is_normalized("NFD", lower):  # people drop accents, but add none
        entries = list(similar)
    if not entries:
        return Found(form, _parts(Clues(), language))
    entry = max(entries, key=lambda entry: (entry.form == form, entry.form.islower()))
    is_certain = len({dictionary.spelling.lower(entry.form) for entry in entries}) == 1
    spelling = _usual_spelling(form, entry.form if is_certain else lower, dictionary.spelling)
    return Found(spelling, _parts(_clues(entry, dictionary), language))


def _usual_spelling(form: str, listed: str, spelling: Spelling) -> str:
    if form.isupper() and len(form) > 1:
        return listed
    if (lower := spelling.lower(listed)) == spelling.lower(form):
        return form
    return spelling.capitalize(lower) if form[0].isupper() else lower


def _clues(entry: Entry, dictionary: Dictionary) -> Clues:
    form, lemma = map(dictionary.spelling.lower, entry)
    ending, lemma_ending = difference(form, lemma)
    is_regular = max(len(ending), len(lemma_ending)) <= _MAX_CHANGED_LETTERS
    size = dictionary.n_forms(lemma).bit_length()  # a verb has far more forms than a noun
    is_homograph = form != lemma and dictionary.n_forms(form) > 1
    return Clues(
        inflection=f"{ending}>{lemma_ending}" if is_regular else "irregular",
        word_class=f"{size} {entry.lemma[0].isupper()} {form == lemma} {is_homograph}",
        last_letters=f"{lemma[-2:]} {form[-2:]}",
    )


def _parts(clues: Clues, language: str) -> tuple[str, ...]:
    return tuple(
        f"{name} {language} {clue}" for name, clue in zip(Clues._fields, clues, strict=True)
    )
