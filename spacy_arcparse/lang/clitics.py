"""What the Romance languages share in taking pronouns off a verb. All is in lower case."""

import re
import unicodedata
from collections.abc import Iterator

from .dictionary import Dictionary
from .facts import Pieces

_LEAST_FORMS_OF_A_VERB = 12


def pronoun_endings(token: str, pronouns: re.Pattern[str]) -> Iterator[tuple[str, Pieces]]:
    """Each way to end in pronouns, from the shortest host on."""
    for size in range(2, len(token) - 1):
        if found := pronouns.fullmatch(token, size):
            yield token[:size], tuple(filter(None, found.groups()))


def is_verb(lemma: str, dictionary: Dictionary) -> bool:
    if lemma.endswith(("rse", "rsi")):
        return dictionary.n_forms(lemma) > 2 or is_verb(lemma[:-2], dictionary)
    return lemma.endswith(("r", "re")) and dictionary.n_forms(lemma) >= _LEAST_FORMS_OF_A_VERB


def without_acute(text: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).replace("\u0301", ""))
