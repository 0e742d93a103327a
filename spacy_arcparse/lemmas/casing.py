"""Which of a lemma's letters are capitals."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping

from ..lang.dictionary import Dictionary
from ..ranker import Choice, Features, Ranker
from .tagged import TaggedForm
from .word_list import WordList

_MIXED = "aA"
_RETYPED_SHARE = 0.3
_LONGEST_ACRONYM, _LEAST_KEPT_SHARE = 6, 0.15
_SPELLINGS = ("lower", "capital", "form", "usual", "listed")
_Context = tuple[str, str, str]  # the UPOS, the other tags, and the word's shape


class Casing:
    def __init__(
        self, seen: Mapping[TaggedForm, str], words: WordList, dictionary: Dictionary, model: Ranker
    ) -> None:
        self.words, self.dictionary, self.model = words, dictionary, model
        self._lower = dictionary.spelling.lower
        self._scores: dict[_Context, dict[str, int]] = {}
        self._spellings: dict[tuple[str, str], list[tuple[TaggedForm, str]]] = defaultdict(list)
        for word, lemma in seen.items():
            self._spellings[word.upos, self._lower(lemma)].append((word, lemma))
        # Some treebanks write every lemma in lower case.
        kept = [seen[word].isupper() for word in seen if _is_short_in_capitals(word.form)]
        self._keeps_acronyms = sum(kept) >= _LEAST_KEPT_SHARE * len(kept)

    @classmethod
    def learn(
        cls, seen: Mapping[TaggedForm, str], words: WordList, dictionary: Dictionary
    ) -> "Casing":
        casing, choices, rng = cls(seen, words, dictionary, Ranker()), [], random.Random(0)
        for original, lemma in seen.items():
            for word in (original, *casing._retyped(original, lemma, rng)):
                candidates = casing._candidates(word, casing._lower(lemma), original)
                if lemma in candidates:
                    choices.append(Choice(list(candidates.values()), list(candidates).index(lemma)))
        casing.model = Ranker.trained(choices, penalty=1.0)
        return casing

    def restore(self, word: TaggedForm, lower_lemma: str) -> str:
        spellings = self._spellings_of(word, lower_lemma, word)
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

    def _retyped(self, word: TaggedForm, lemma: str, rng: random.Random) -> Iterator[TaggedForm]:
        """In capitals and in lower case, if the dictionary can tell it from an acronym then."""
        headwords = self.dictionary.headwords(self._lower(lemma))
        if any(listed == lemma for listed, _ in headwords) and not word.form.isupper():
            if rng.random() < _RETYPED_SHARE:
                yield word.spelt(self.dictionary.spelling.upper(word.form))
            if len(headwords) == 1 and not lemma.islower():
                yield word.lowered(self.dictionary.spelling)

    def _candidates(
        self, word: TaggedForm, lower_lemma: str, left_out: TaggedForm
    ) -> dict[str, Features]:
        spellings = self._spellings_of(word, lower_lemma, left_out)
        context = self._context(word, lower_lemma, spellings)
        candidates: dict[str, list[str]] = defaultdict(list)
        for name, spelling in spellings.items():
            candidates[spelling] += _features(name, context)
        return dict(candidates)

    def _spellings_of(
        self, word: TaggedForm, lower_lemma: str, left_out: TaggedForm
    ) -> dict[str, str]:
        """By their names in _SPELLINGS."""
        form, upos, _ = word
        kept, lower_form = len(lower_lemma), self._lower(form)
        while not lower_form.startswith(lower_lemma[:kept]):
            kept -= 1
        as_form = form[:kept] + lower_lemma[kept:]
        spellings = {
            "lower": lower_lemma,
            "capital": self.dictionary.spelling.capitalize(lower_lemma),
            # A letter such as İ has a longer lower case, and then the lengths differ.
            "form": as_form if self._lower(as_form) == lower_lemma else lower_lemma,
        }
        entries = self._spellings.get((upos, lower_lemma), ())
        if usual := [lemma for other, lemma in entries if other != left_out]:
            spellings["usual"] = max(usual, key=usual.count)
        elif _shape(form) == _MIXED:  # as in `GPUs` and `mRNA`
            return {"form": spellings["form"]}
        headwords = self.dictionary.headwords(lower_lemma)
        if self._keeps_acronyms and self._is_acronym(word, lower_lemma, usual):
            return {"form": spellings["form"]}
        if len(headwords) == 1:
            [(spellings["listed"], _)] = headwords
        return spellings

    def _is_acronym(self, word: TaggedForm, lower_lemma: str, usual: list[str]) -> bool:
        """Capitals that spell no word. A name stays so too, unless it is known with one capital."""
        if not _is_short_in_capitals(word.form) or self._lower(word.form) != lower_lemma:
            return False
        listed = [lemma for lemma, _ in self.dictionary.headwords(lower_lemma)]
        if word.upos == "PROPN":
            return word.form in listed + usual or not any(map(str.istitle, listed + usual))
        is_word = usual or lower_lemma in self.dictionary or self.words.has(lower_lemma, word.upos)
        return word.upos == "NOUN" and bool(self.dictionary) and not is_word

    def _context(self, word: TaggedForm, lower_lemma: str, spellings: dict[str, str]) -> _Context:
        is_word = lower_lemma in self.words.rarities or self.words.has(lower_lemma, word.upos)
        flags = f"{'usual' in spellings:d}{is_word:d}{word.form.isalpha():d}"
        if self.dictionary:
            headwords = self.dictionary.headwords(lower_lemma)
            flags += " " + "".join(sorted({_shape(lemma)[:2] for lemma, _ in headwords}))
        return word.upos, word.details, f"{_shape(word.form)} {flags}"


def _features(name: str, context: _Context) -> list[str]:
    upos, details, shape = context
    views = shape[:2], shape, f"{details} {shape}", f"{shape[:1]}:{shape.rpartition(' ')[2]}"
    return [f"{name} {upos} {view}" for view in views] + [f"{name} {views[-1]}"]


def _is_short_in_capitals(form: str) -> bool:
    return form.isupper() and 1 < len(form) <= _LONGEST_ACRONYM


def _shape(form: str) -> str:
    if form.isupper():
        return f"A{min(len(form), 5)}"
    if form[1:] == form[1:].lower():
        return "Aa" if form[:1].isupper() else "aa"
    return _MIXED if form.isalnum() else "A-"
