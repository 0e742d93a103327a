"""Which of a lemma's letters are capitals."""

from collections import defaultdict
from collections.abc import Mapping

from ..ranker import Choice, Features, Ranker
from .tagged import TaggedForm
from .word_list import WordList

_MIXED = "aA"
_SPELLINGS = ("lower", "capital", "form", "usual")
_Context = tuple[str, str, str]  # the UPOS, the other tags, and the word's shape


class Casing:
    def __init__(self, seen: Mapping[TaggedForm, str], words: WordList, model: Ranker) -> None:
        self.words, self.model = words, model
        self._scores: dict[_Context, dict[str, int]] = {}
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
        spellings = self._spellings_of(word, lower_lemma)
        if len(spellings) == 1:
            return spellings["form"]
        context = self._context(word, lower_lemma, spellings)
        scores: dict[str, int] = {}
        if context not in self._scores:
            by_name = {name: self.model.score(_features(name, context)) for name in _SPELLINGS}
            self._scores[context] = by_name
        for name, spelling in spellings.items():
            scores[spelling] = scores.get(spelling, 0) + self._scores[context][name]
        return max(scores, key=scores.__getitem__)

    def _candidates(self, word: TaggedForm, lower_lemma: str) -> dict[str, Features]:
        spellings = self._spellings_of(word, lower_lemma)
        context = self._context(word, lower_lemma, spellings)
        candidates: dict[str, list[str]] = defaultdict(list)
        for name, spelling in spellings.items():
            candidates[spelling] += _features(name, context)
        return dict(candidates)

    def _spellings_of(self, word: TaggedForm, lower_lemma: str) -> dict[str, str]:
        """By their names in _SPELLINGS."""
        form, upos, _ = word
        kept = len(lower_lemma)
        while not form.lower().startswith(lower_lemma[:kept]):
            kept -= 1
        as_form = form[:kept] + lower_lemma[kept:]
        spellings = {
            "lower": lower_lemma,
            "capital": lower_lemma.capitalize(),
            # A letter such as İ has a longer lower case, and then the lengths differ.
            "form": as_form if as_form.lower() == lower_lemma else lower_lemma,
        }
        entries = self._spellings.get((upos, lower_lemma), ())
        if usual := [lemma for other, lemma in entries if other != word]:
            spellings["usual"] = max(usual, key=usual.count)
        elif _shape(form) == _MIXED:  # as in `GPUs` and `mRNA`
            return {"form": spellings["form"]}
        return spellings

    def _context(self, word: TaggedForm, lower_lemma: str, spellings: dict[str, str]) -> _Context:
        is_word = lower_lemma in self.words.rarities or self.words.has(lower_lemma, word.upos)
        flags = f"{'usual' in spellings:d}{is_word:d}{word.form.isalpha():d}"
        return word.upos, word.details, f"{_shape(word.form)} {flags}"


def _features(name: str, context: _Context) -> list[str]:
    upos, details, shape = context
    return [f"{name} {upos} {view}" for view in (shape[:2], shape, f"{details} {shape}")]


def _shape(form: str) -> str:
    if form.isupper():
        return f"A{min(len(form), 5)}"
    if form[1:] == form[1:].lower():
        return "Aa" if form[:1].isupper() else "aa"
    return _MIXED if form.isalnum() else "A-"
