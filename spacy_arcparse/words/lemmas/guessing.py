"""The lemma of a word that the treebank does not have with these tags. All is in lower case."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from itertools import product
from operator import itemgetter
from typing import NamedTuple

from ..ranker import Choice, Features, Ranker
from .scripts import Script
from .tagged import TaggedForm
from .word_list import WordList

# Types that must show a script: one for the end alone, and any other.
_LEAST_TYPES, _LEAST_TYPES_OF_OTHERS = 2, 4
_LONGEST_END = 10
_LONGEST_WORD = 60
_SHORT_LEMMA = 2
_ENDING = 3  # characters by which two inflections count as the same one
_UNCHANGED, _WHOLE = "same", "whole"
_UNHEARD_RARITY, _FAR_RARER = 20, 4
_RARITY_COST = 0.9  # in log odds, for each step of rarity
_LEMMA_ENDINGS = (3, 4)  # characters that tell whether a stem looks like a lemma
# Tags with this many types, of which fewer than this share differ from their lemma, are bare forms.
_LEAST_BARE_TYPES, _MOST_CHANGED_SHARE = 50, 0.02


class _Candidate(NamedTuple):
    lemma: str
    source: str  # a script's number, _UNCHANGED, or _WHOLE for a lemma that was looked up


class Guesser:
    def __init__(
        self,
        seen: Mapping[TaggedForm, str],
        scripts: Mapping[str, list[Script]],
        words: WordList,
        model: Ranker,
    ) -> None:
        """`scripts` are by UPOS."""
        self.scripts, self.words, self.model = scripts, words, model
        self._by_end: dict[tuple[str, str], list[tuple[str, Script]]] = defaultdict(list)
        self._changing_inside: set[str] = set()
        for upos, of_upos in scripts.items():
            for number, script in enumerate(of_upos):
                self._by_end[upos, script.end].append((source := f"{upos}{number}", script))
                if script.inside:
                    self._changing_inside.add(source)
        self._by_form: dict[str, list[tuple[TaggedForm, str]]] = defaultdict(list)
        self._by_lemma: dict[str, list[TaggedForm]] = defaultdict(list)
        for word, lemma in seen.items():
            if _is_evidence(word):
                self._by_form[word.form].append((word, lemma))
                self._by_lemma[lemma].append(word)
        self._listed_forms: dict[str, list[str]] = defaultdict(list)
        for forms in words.forms.values():
            for form, lemmas in forms.items():
                for lemma in lemmas:
                    self._listed_forms[lemma].append(form)
        self._bare_tags = _bare_tags(seen)
        self._lemma_endings = _count_lemma_endings(seen, words)

    @classmethod
    def learn(cls, seen: Mapping[TaggedForm, str], words: WordList) -> "Guesser":
        """Each word is guessed as if the treebank lacked it."""
        examples = {word: lemma for word, lemma in seen.items() if _is_evidence(word)}
        pairs = sorted({(word.upos, word.form, lemma) for word, lemma in examples.items()})
        counts = Counter((upos, Script.between(form, lemma)) for upos, form, lemma in pairs)
        scripts = defaultdict(list)
        for (upos, script), count in counts.most_common():
            is_of_end = script and not any(script[: Script._fields.index("end")])
            least = _LEAST_TYPES if is_of_end else _LEAST_TYPES_OF_OTHERS
            if script and any(script) and count >= least:
                scripts[upos].append(script)
        guesser = cls(seen, dict(scripts), words, Ranker())
        choices = []
        for word, lemma in examples.items():
            candidates = guesser._candidates(word)
            if lemma in (lemmas := [candidate.lemma for candidate in candidates]):
                # The second time it is a new word, which no list has.
                for is_new in (False, True):
                    features = guesser._features(word, candidates, is_new)
                    choices.append(Choice(features, lemmas.index(lemma)))
        guesser.model = Ranker.trained(choices, penalty=1.0)
        return guesser

    def guess(self, word: TaggedForm) -> str:
        candidates = self._candidates(word)
        if len(candidates) > 1 and self.words.covers(word.upos):
            candidates = self._plausible(word, candidates)
        if len(candidates) == 1:
            return candidates[0].lemma
        rarities = [self._rarity(lemma) for lemma, _ in candidates]
        scores = [
            self.model.log_odds(features) - _RARITY_COST * min(rarity - min(rarities), _FAR_RARER)
            for features, rarity in zip(self._features(word, candidates), rarities, strict=True)
        ]
        return candidates[scores.index(max(scores))].lemma

    def _candidates(self, word: TaggedForm) -> list[_Candidate]:
        form, upos, details = word
        sources = {form: _UNCHANGED}
        if (upos, details) in self._bare_tags or len(form) > _LONGEST_WORD:
            return [_Candidate(form, _UNCHANGED)]
        for size in range(min(len(form), _LONGEST_END)):
            for name, script in self._by_end.get((upos, form[len(form) - size :]), ()):
                for lemma in script.lemmas(form):
                    sources.setdefault(lemma, name)
        others = (lemma for other, lemma in self._by_form.get(form, ()) if other != word)
        for lemma in (*others, *self.words.lemmas_of(form, upos)):
            sources.setdefault(lemma, _WHOLE)
        return list(map(_Candidate._make, sources.items()))

    def _plausible(self, word: TaggedForm, candidates: list[_Candidate]) -> list[_Candidate]:
        """Those that the word list speaks for. A treebank has too few cases to teach this."""
        (form, upos, _), words = word, self.words
        unchanged, *changed = candidates
        changed = [candidate for candidate in changed if not self._is_stray(word, candidate)]
        irregular = tuple(words.irregular_lemmas(form, upos)[:1])
        if any(words.has(lemma, upos) for lemma, _ in changed):
            changed = _preferring(changed, lambda lemma: words.has(lemma, upos))
            changed = _preferring(changed, lambda lemma: not self._has_rival(lemma, form))
            # A longer spelling stays in the race, as `install` does beside the listed `instal`.
            changed = _preferring(changed, lambda lemma: lemma.startswith(irregular))
            return [unchanged, *changed] if self._is_word(form, upos) else changed
        if words.has(form, upos):
            seen = (entry for entry in changed if self._is_in_treebank(entry.lemma, upos))
            return [unchanged, *seen]
        rarity = self._rarity(form)
        return [unchanged, *_preferring(changed, lambda lemma: self._rarity(lemma) <= rarity)]

    def _is_stray(self, word: TaggedForm, candidate: _Candidate) -> bool:
        """Some scripts fit by chance: those of `stuck` and `burnt` fit `lust` and `bet` too."""
        (form, upos, _), (lemma, source) = word, candidate
        is_drastic = source in self._changing_inside or len(lemma) <= _SHORT_LEMMA
        if not is_drastic or lemma in self.words.lemmas_of(form, upos):
            return False
        if any(lemma == its_lemma for _, its_lemma in self._by_form.get(form, ())):
            return False
        is_known = self._is_word(lemma, upos) or self.words.has_tail_of(lemma, upos)
        return self.words.has(form, upos) or not is_known

    def _rarity(self, lemma: str) -> int:
        return self.words.rarities.get(lemma, _UNHEARD_RARITY)

    def _is_word(self, lemma: str, upos: str) -> bool:
        return self.words.has(lemma, upos) or lemma in self._by_lemma

    def _is_in_treebank(self, lemma: str, upos: str) -> bool:
        return any(user.upos == upos for user in self._by_lemma.get(lemma, ()))

    def _has_rival(self, lemma: str, form: str) -> bool:
        """`cod` is no lemma of `coding`, since the list has `codding`."""
        listed = self._listed_forms.get(lemma, ())
        return any(other != form and other[-_ENDING:] == form[-_ENDING:] for other in listed)

    def _features(
        self, word: TaggedForm, candidates: list[_Candidate], is_new: bool = False
    ) -> list[Features]:
        """With `is_new`, as if no candidate were known."""
        return [
            self._spelling_features(word, candidate)
            + ([] if is_new else self._dictionary_features(word, candidate.lemma))
            for candidate in candidates
        ]

    def _spelling_features(self, word: TaggedForm, candidate: _Candidate) -> list[str]:
        (form, upos, details), (lemma, source) = word, candidate
        features = [f"a {source} {details}", f"b {source} {form[:2]}"]
        features += [f"c {source} {form[-size:]}" for size in range(1, min(len(form), 6))]
        if lemma != form:
            features += [f"i {upos} {lemma[-size:]}" for size in (2, 3, 4)]
            features += [f"j {upos} {details}", f"m {source}"]
            features.append(f"p {self.words.has_tail_of(lemma, upos):d}")
        for size in _LEMMA_ENDINGS:
            others = max(self._lemma_endings[upos][lemma[-size:]] - self._is_word(lemma, upos), 0)
            features.append(f"o {size} {min(others.bit_length(), 5)} {lemma != form:d}")
        return features

    def _dictionary_features(self, word: TaggedForm, lemma: str) -> list[str]:
        """What the treebank's other words and the list say of a lemma. None if they lack it."""
        form, upos, details = word
        users = [user.upos for user in self._by_lemma.get(lemma, ()) if user != word]
        is_listed, is_changed = self.words.has(lemma, upos), f"{lemma != form:d}"
        if not (users or is_listed):
            return []
        known = f"{upos in users:d}{bool(users):d}{is_listed:d}"
        given = [
            other.upos
            for other, its_lemma in self._by_form.get(form, ())
            if its_lemma == lemma and other != word
        ]
        if lemma in self.words.lemmas_of(form, upos):
            listing = "this form"
        elif self._has_rival(lemma, form):
            listing = "a rival"
        else:
            listing = "others" if lemma in self._listed_forms else "none"
        return [
            f"d {known} {is_changed}",
            f"e {known} {is_changed} {details}",
            f"f {upos in given:d}{bool(given):d} {is_changed} {upos}",
            f"g {listing} {is_changed}",
            f"h {listing} {is_changed} {details}",
        ]


def _preferring(candidates: list[_Candidate], is_good: Callable[[str], bool]) -> list[_Candidate]:
    """The good ones, if there are any."""
    return [candidate for candidate in candidates if is_good(candidate.lemma)] or candidates


def _bare_tags(seen: Mapping[TaggedForm, str]) -> set[tuple[str, str]]:
    """The UPOS and details of words that are their own lemma, as singular nouns are in English."""
    types = Counter((word.upos, word.details) for word in seen)
    changed = Counter((word.upos, word.details) for word in seen if seen[word] != word.form)
    return {
        tag
        for tag, count in types.items()
        if count >= _LEAST_BARE_TYPES and changed[tag] < _MOST_CHANGED_SHARE * count
    }


def _count_lemma_endings(
    seen: Mapping[TaggedForm, str], words: WordList
) -> dict[str, Counter[str]]:
    """By UPOS and ending, how many lemmas have it."""
    lemmas = defaultdict(set, {upos: set(listed) for upos, listed in words.lemmas.items()})
    for word, lemma in seen.items():
        lemmas[word.upos].add(lemma)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for upos, size in product(lemmas, _LEMMA_ENDINGS):
        counts[upos].update(map(itemgetter(slice(-size, None)), lemmas[upos]))
    return counts


def _is_evidence(word: TaggedForm) -> bool:
    """The lemma of a misspelt or shortened word says nothing of other words."""
    return "Typo=Yes" not in word.details and "Abbr=Yes" not in word.details
