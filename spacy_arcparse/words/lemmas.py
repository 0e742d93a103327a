"""Lemmas from a word's form and tags, by rules that are counted in a treebank."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ..doc.words import plain_typography
from ..treebank.sentence import BLANK

_CASINGS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "kept": str,
    "capital": str.capitalize,
}
_LONGEST_SUFFIX = 6
_WHOLE_WORD_CONTEXTS = 4
_CACHED_LEMMAS = 50_000

# A casing, the ending to take off, and the ending to put on.
Rule = Sequence[str]


class TaggedForm(NamedTuple):
    form: str
    upos: str
    details: str  # XPOS and features

    @classmethod
    def of(cls, form: str, upos: str, xpos: str, feats: str) -> "TaggedForm":
        return cls(plain_typography(form), upos, f"{xpos} {feats or BLANK}")


LemmaExample = tuple[TaggedForm, str]


class SuffixLemmatizer:
    """`lemma(form, (upos, xpos, feats))` is `lemma_of` with a cache."""

    def __init__(self, rules: Mapping[str, Rule]) -> None:
        self.rules = rules
        self.lemma = lru_cache(_CACHED_LEMMAS)(
            lambda form, tag: lemma_of(TaggedForm.of(form, *tag), rules)
        )

    def __reduce__(self) -> Any:
        return SuffixLemmatizer, (self.rules,)


def lemma_of(word: TaggedForm, rules: Mapping[str, Rule]) -> str:
    """By the rule of the narrowest known context. Without one, the form."""
    return _by_first_rule(word.form, _contexts(word), rules)


def learn_rules(examples: Iterable[LemmaExample]) -> dict[str, Rule]:
    """Each context's commonest rule, unless the wider contexts give the same lemmas."""
    seen = [
        (word.form, _contexts(word), _rule(word.form, lemma), count)
        for (word, lemma), count in Counter(examples).items()
    ]
    rules: dict[str, Rule] = {}
    for level in reversed(range(len(seen[0][1]) if seen else 0)):
        is_whole_word = level < _WHOLE_WORD_CONTEXTS
        votes: dict[str, Counter[Rule]] = defaultdict(Counter)
        for _, contexts, rule, count in seen:
            # Suffixes serve unknown words, which behave like the rare ones.
            votes[contexts[level]][rule] += count if is_whole_word else 1
        winners = {context: counts.most_common(1)[0] for context, counts in votes.items()}
        added = {}
        for form, contexts, _, _ in seen:
            rule, count = winners[contexts[level]]
            if (is_whole_word or count > 1) and _apply(rule, form) != _by_first_rule(
                form, contexts[level + 1 :], rules
            ):
                added[contexts[level]] = rule
        rules |= added
    return rules


def amend_rules(rules: Mapping[str, Rule], examples: Iterable[LemmaExample]) -> dict[str, Rule]:
    """Return `rules` plus an exception for each example word that they lemmatize wrongly."""
    amended = dict(rules)
    for (word, lemma), _ in reversed(Counter(examples).most_common()):
        if lemma_of(word, amended) != lemma:
            # Whatever its finer tags, which the examples may lack.
            of_form = (context for context in _contexts(word) if context.startswith("="))
            amended |= dict.fromkeys(of_form, _rule(word.form, lemma))
    return amended


def _contexts(word: TaggedForm) -> list[str]:
    """From the narrowest to the widest."""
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


def _by_first_rule(form: str, contexts: Iterable[str], rules: Mapping[str, Rule]) -> str:
    for context in contexts:
        if context in rules and (lemma := _apply(rules[context], form)):
            return lemma
    return form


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
