"""The closed classes of words that meaning turns on, such as negations.

Each class is a field of `lang.FunctionWords`, and is named here by that field's name. A word's
classes stand among its `traits`, so code asks `NEGATION in word.traits`.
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

_OWN_LANGUAGE_ONLY = "*"


def classes_of(spellings: tuple[str, ...], language: str) -> set[str]:
    """The classes that list any of these spellings, which are in lower case."""
    listed = _classes_by_word(language)
    return {name for spelling in spellings for name in listed.get(spelling, ())}


@cache
def _classes_by_word(language: str) -> dict[str, set[str]]:
    found = defaultdict(set)
    for code in CODES:
        for name, words in facts_of(code).words._asdict().items():
            for word in words.split():
                if code == language or not word.endswith(_OWN_LANGUAGE_ONLY):
                    found[word.removesuffix(_OWN_LANGUAGE_ONLY)].add(name)
    return found
