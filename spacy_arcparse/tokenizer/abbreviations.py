"""Words that keep their full stop: spaCy's for the language, and those in `lang/`.

An abbreviation's kind says what may follow it. `cutting.py` decides from the kind and the next word
whether the stop belongs to the abbreviation.
"""

from collections.abc import Iterable

from ..lang import facts_of

# The kinds, by what follows the word.
TITLE = "title"  # a name or an example: never the end of a sentence
REFERENCE = "reference"  # a number; without one it may be an ordinary word, as "art" is
ANY = "any"  # anything, also the end of a sentence


def abbreviations(language: str, special_cases: Iterable[str]) -> dict[str, str]:
    """The kind of each abbreviation of the language, by its text without the final stop."""
    stems = (text[:-1] for text in special_cases if text.endswith(".") and text[:1].isalpha())
    # spaCy's entries keep their capitals: "Miss." is an ordinary word in lower case.
    kinds = {stem: ANY for stem in stems if len(stem) > 1}
    for kind, words in zip((TITLE, REFERENCE, ANY), facts_of(language).abbreviations, strict=True):
        kinds |= dict.fromkeys(words.split(), kind)
    return kinds


def kind_of(stem: str, kinds: dict[str, str]) -> str:
    """The kind of the word before a full stop, or "" if it is no known abbreviation."""
    if stem.isupper() and len(stem) == 1:  # an initial, unlike "v." and "p."
        return ""
    if stem.isupper() and kinds.get(stem.capitalize()) == TITLE and len(stem) > 2:
        return ANY
    return kinds.get(stem) or kinds.get(stem.lower(), "")
