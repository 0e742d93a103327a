"""Words that keep their full stop."""

from collections.abc import Iterable

from ..lang import facts_of

# The kinds, by what follows the word.
TITLE = "title"  # a name or an example: never the end of a sentence
REFERENCE = "reference"  # a number; without one it may be an ordinary word, as "art" is
ANY = "any"  # anything, also the end of a sentence


def abbreviations(language: str, special_cases: Iterable[str]) -> dict[str, str]:
    """The kind of each, without its final stop. Only titles keep their capitals."""
    stems = (text[:-1] for text in special_cases if text.endswith(".") and text[:1].isalpha())
    # spaCy's lists have states and the like that are ordinary words in lower case, as "Miss." is.
    kinds = {stem: ANY for stem in stems if len(stem) > 1}
    for kind, words in zip((TITLE, REFERENCE, ANY), facts_of(language).abbreviations, strict=True):
        kinds |= dict.fromkeys(words.split(), kind)
    return kinds


def kind_of(stem: str, kinds: dict[str, str]) -> str:
    """Of the word before a full stop, or "" if it is no known abbreviation."""
    if stem.isupper() and len(stem) == 1:  # an initial, unlike "v." and "p."
        return ""
    if stem.isupper() and kinds.get(stem.capitalize()) == TITLE and len(stem) > 2:
        return ANY
    return kinds.get(stem) or kinds.get(stem.lower(), "")
