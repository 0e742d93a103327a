"""The closed classes of words that meaning turns on, such as negations.

Each class is a field of `lang.FunctionWords`, and is named here by that field's name. A word's
classes stand among its `traits`, so code asks `HEDGE in word.traits`. The words themselves are
listed in each language's file in `lang/`, and `lang/facts.py` says what each class means.
"""

from collections import defaultdict
from functools import cache

from ..lang import CODES, facts_of

NEGATION = "negations"
NEGATIVE_PRONOUN = "negative_pronouns"
NEITHER = "negative_conjunctions"
WITHOUT = "negative_markers"
ONLY = "only"
IF = "conditions"
DO_HAVE_BE = "plain_auxiliaries"
TO = "recipient_markers"
MEASURE = "measures"
AND = "additions"
BUT = "contrasts"
BETWEEN = "between"
TOGETHER = "together"
MUTUAL = "mutual_predicates"
SAYING = "attitudes"
ACHIEVING = "implicatives"
HEDGE = "hedges"
ACCORDING_TO = "source_markers"
AFTER = "factual_markers"
SO_THAT = "unreal_markers"
HONORIFIC = "honorifics"

_OWN_LANGUAGE_ONLY = "*"  # after a listed word, it keeps the word from counting in other languages


def classes_of(spellings: tuple[str, ...], language: str) -> set[str]:
    """The classes that list any of these spellings, which are in lower case."""
    listed = _classes_by_word(language)
    return {name for spelling in spellings for name in listed.get(spelling, ())}


@cache
def _classes_by_word(language: str) -> dict[str, set[str]]:
    """The classes of each word that counts in this language, from the lists of all languages."""
    found = defaultdict(set)
    for code in CODES:
        for name, words in facts_of(code).words._asdict().items():
            for word in words.split():
                if code == language or not word.endswith(_OWN_LANGUAGE_ONLY):
                    found[word.removesuffix(_OWN_LANGUAGE_ONLY)].add(name)
    return found
