"""Telling whether a word belongs to a closed class, by the lists in `lang`."""

from functools import cached_property

from spacy.tokens import Token

from ..doc.multiword import form_of
from ..lang import CODES, facts_of

_OWN_LANGUAGE_ONLY = "*"


class WordClass:
    """The words in one field of `FunctionWords`, over all languages. Ask with `token in`."""

    def __init__(self, field: str) -> None:
        self._field = field

    def __contains__(self, word: Token) -> bool:
        spellings = form_of(word).lower(), word.lemma_.lower()
        languages = [code for own in spellings for code in self._languages.get(own, ())]
        return "" in languages or (bool(languages) and word.doc.lang_ in languages)

    @cached_property
    def _languages(self) -> dict[str, frozenset[str]]:
        """By word, the languages in which it counts. "" stands for all of them."""
        found: dict[str, frozenset[str]] = {}
        for code in CODES:
            for listed in getattr(facts_of(code).words, self._field).split():
                word = listed.removesuffix(_OWN_LANGUAGE_ONLY)
                found[word] = found.get(word, frozenset()) | {"" if word == listed else code}
        return found


NEGATIONS = WordClass("negations")
NEGATIVE_PRONOUNS = WordClass("negative_pronouns")
ONLY = WordClass("only")
IF = WordClass("conditions")
DO_HAVE_BE = WordClass("plain_auxiliaries")
TO = WordClass("recipient_markers")
MEASURES = WordClass("measures")
