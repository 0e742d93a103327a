"""Which of a lemma's letters are capitals."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping

from ..ranker import Choice, Features, Ranker
from .tagged import TaggedForm
from .word_list import WordList

_MIXED = "aA"


class Casing:
    def __init__(self, seen: Mapping[TaggedForm, str], words: WordList, model: Ranker) -> None:
        self.words, self.model = words, model
        self._spellings: dict[tuple[str, str], list[tuple[TaggedForm, str]]] = defaultdict(list)
        for word, lemma in seen.items():
            self._spellings[word.upos, lemma.lower()].append((word, lemma))

    @classmethod
    def learn(cls, seen: Mapping[TaggedForm, str], words: WordList) -> "Casing":
        casing, choices = cls(seen, words, Ranker()), []
        for word, lemma in seen.items():
            if lemma in (candidates := casing._candidates(word, lemma.lower())):
                choices.append(Choice(list(candidates.values()), list(candidates).index(lemma)))
        casing.model = Ranker.trained(choices, penalty=1.0)
        return casing

    def restore(self, word: TaggedForm, lower_lemma: str) -> str:
        candidates = self._candidates(word, lower_lemma)
        return list(candidates)[self.model.best(list(candidates.values()))]

    def _candidates(self, word: TaggedForm, lower_lemma: str) -> dict[str, Features]:
        form, upos, details = word
        kept = len(os.path.commonprefix([form.lower(), lower_lemma]))
        as_form = form[:kept] + lower_lemma[kept:]
        spellings = {
            "lower": lower_lemma,
            "capital": lower_lemma.capitalize(),
            # A letter such as İ has a longer lower case, and then the lengths differ.
            "form": as_form if as_form.lower() == lower_lemma else lower_lemma,
        }
        entries = self._spellings.get((upos, lower_lemma), ())
        if usual := Counter(lemma for other, lemma in entries if other != word):
            spellings["usual"] = usual.most_common(1)[0][0]
        elif _shape(form) == _MIXED:  # as in `GPUs` and `mRNA`
            return {spellings["form"]: []}
        is_word = lower_lemma in self.words.rarities or self.words.has(lower_lemma, upos)
        shape = f"{_shape(form)} {bool(usual):d}{is_word:d}{form.isalpha():d}"
        candidates: dict[str, list[str]] = defaultdict(list)
        for name, spelling in spellings.items():
            candidates[spelling] += [
                f"{name} {upos} {shape[:2]}",
                f"{name} {upos} {shape}",
                f"{name} {upos} {details} {shape}",
            ]
        return dict(candidates)


def _shape(form: str) -> str:
    if form.isupper():
        return f"A{min(len(form), 5)}"
    if form[1:] == form[1:].lower():
        return "Aa" if form[:1].isupper() else "aa"
    return _MIXED if form.isalnum() else "A-"
