"""Lemmas from a word's form and tags, by rules that are counted in a treebank."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

_CASINGS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "kept": str,
    "capital": str.capitalize,
}
_LONGEST_SUFFIX = 6
_WHOLE_WORD_CONTEXTS = 4

# A casing, the ending to take off, and the ending to put on.
Rule = Sequence[str]


class TaggedForm(NamedTuple):
    form: str
    upos: str
    details: str  # XPOS and features


def lemma_of(word: TaggedForm, rules: Mapping[str, Rule]) -> str:
    """By the rule of the narrowest known context. Without one, the form."""
    return _by_first_rule(word.form, _contexts(word), rules)


def learn_rules(examples: Iterable[tuple[TaggedForm, str]]) -> dict[str, Rule]:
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
        winners = {context: own.most_common(1)[0] for context, own in votes.items()}
        added = {}
        for form, contexts, _, _ in seen:
            rule, count = winners[contexts[level]]
            if (is_whole_word or count > 1) and _apply(rule, form) != _by_first_rule(
                form, contexts[level + 1 :], rules
            ):
                added[contexts[level]] = rule
        rules |= added
    return rules


def amend_rules(
    rules: Mapping[str, Rule], examples: Iterable[tuple[TaggedForm, str]]
) -> dict[str, Rule]:
    """With a rule for each of these words that would get another lemma than its commonest."""
    amended = dict(rules)
    for (word, lemma), _ in reversed(Counter(examples).most_common()):
        if lemma_of(word, amended) != lemma:
            # Whatever its finer tags, which the examples may lack.
            own = (context for context in _contexts(word) if context.startswith("="))
            amended |= dict.fromkeys(own, _rule(word.form, lemma))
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
