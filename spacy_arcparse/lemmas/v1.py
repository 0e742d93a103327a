"""The lemmatizer of pipelines in format 1: rules for a word's case and ending.

A rule is stored under a context, such as a whole form or the last letters, with the tags. A word
takes the rule of its narrowest context that has one. There is no dictionary and no word list.
"""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from .tagged import GoldText, Lemmas, TaggedForm, TaggedText

_CASINGS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "kept": str,
    "capital": str.capitalize,
}
_LONGEST_SUFFIX = 6
_CACHED_LEMMAS = 50_000

# A casing, the ending to take off, and the ending to put on.
Rule = Sequence[str]


class SuffixLemmatizer:
    """Stands in for `Lemmatizer`, with the methods that a trained pipeline needs."""

    def __init__(self, rules: Mapping[str, Rule]) -> None:
        self.rules = rules
        self._lemma = lru_cache(_CACHED_LEMMAS)(
            lambda form, tag: _lemma_of(TaggedForm.of(form, *tag), rules)
        )

    def __reduce__(self) -> Any:
        return SuffixLemmatizer, (self.rules,)

    def lemmas(self, text: TaggedText) -> Lemmas:
        return Lemmas(list(map(self._lemma, text.forms, text.tags)), {})

    def amended(self, texts: Sequence[GoldText]) -> "SuffixLemmatizer":
        """A copy with an exception for each word of the texts that it lemmatizes wrongly."""
        rules = dict(self.rules)
        counts = Counter(pair for text in texts for pair in text if pair[1])
        for (word, lemma), _ in reversed(counts.most_common()):
            if _lemma_of(word, rules) != lemma:
                # The exception holds under any finer tags, which the examples may lack.
                of_form = (context for context in _contexts(word) if context.startswith("="))
                rules |= dict.fromkeys(of_form, _rule(word.form, lemma))
        return SuffixLemmatizer(rules)


def _lemma_of(word: TaggedForm, rules: Mapping[str, Rule]) -> str:
    """The lemma by the rule of the narrowest known context, or else the form."""
    for context in _contexts(word):
        if context in rules and (lemma := _apply(rules[context], word.form)):
            return lemma
    return word.form


def _contexts(word: TaggedForm) -> list[str]:
    """The keys under which the word's rule may be stored, from the narrowest to the widest."""
    form, upos, details = word
    lower = form.lower()
    case = "a" if form == lower else "A" if form.isupper() else "Aa"
    tag = f"{upos} {details}"
    return [
        f"= {tag} {form}",
        f"~ {tag} {lower}",
        f"= {upos} {form}",
        f"~ {upos} {lower}",
        *(f"{size} {tag} {case} {lower[-size:]}" for size in range(_LONGEST_SUFFIX, 0, -1)),
        f"0 {tag} {case}",
        f"2 {upos} {case} {lower[-2:]}",
        f"0 {upos} {case}",
    ]


def _rule(form: str, lemma: str) -> Rule:
    stems = {name: os.path.commonprefix([cased(form), lemma]) for name, cased in _CASINGS.items()}
    casing = max(stems, key=lambda name: len(stems[name]))
    kept = len(stems[casing])
    return casing, _CASINGS[casing](form)[kept:], lemma[kept:]


def _apply(rule: Rule, form: str) -> str:
    """The lemma, or "" if the form lacks the rule's ending."""
    casing, removed, added = rule
    cased = _CASINGS[casing](form)
    return cased.removesuffix(removed) + added if cased.endswith(removed) else ""
