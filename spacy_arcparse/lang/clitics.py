"""What the Romance languages share in taking pronouns off a verb. All text is in lower case.

Each language's `split_clitics` tries the ways in which a token may end in pronouns. It accepts one
if the dictionary shows that the rest, the *host*, is a form of a verb. A word that only looks like
a verb with pronouns stays whole, as Spanish `tomate` does.
"""

import re
import unicodedata
from collections.abc import Iterator

from .dictionary import Dictionary
from .facts import Pieces

# The dictionary has no word classes. A noun that ends like an infinitive has fewer forms than this.
_LEAST_FORMS_OF_A_VERB = 12


def pronoun_endings(token: str, pronouns: re.Pattern[str]) -> Iterator[tuple[str, Pieces]]:
    """Each way to read the token as a host and pronouns, from the shortest host on.

    The host and the ending have at least two letters each. A group of `pronouns` is one pronoun.
    """
    for size in range(2, len(token) - 1):
        if found := pronouns.fullmatch(token, size):
            yield token[:size], tuple(filter(None, found.groups()))


def is_verb(lemma: str, dictionary: Dictionary) -> bool:
    """Whether the lemma ends like an infinitive, perhaps reflexive, and has a verb's many forms."""
    if lemma.endswith(("rse", "rsi")):
        return dictionary.n_forms(lemma) > 2 or is_verb(lemma[:-2], dictionary)
    return lemma.endswith(("r", "re")) and dictionary.n_forms(lemma) >= _LEAST_FORMS_OF_A_VERB


def without_acute(text: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).replace("\u0301", ""))
