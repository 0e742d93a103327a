"""Guessing the lemma of a word that the treebank does not have with these tags.

All text is in lower case. A guess has four steps:

1. Collect candidates: the form itself, what the edit scripts of its UPOS make of it, its lemmas
   under other tags or in the word list, and the dictionary's proposals.
2. Drop those that a rule speaks against. A lemma must keep the form's digits, and be plausible to
   the word list. A change inside a known word must leave words, and a verb's lemma should look like
   a verb's.
3. Score the rest with a linear model, from the tags, the letters, and what the treebank and the
   dictionary know of each (`guess_keys.py` lists the features). A rare word of the word list loses
   points, and the dictionary's own lemma may gain some.
4. Take the best. If neither the treebank nor the dictionary knows it, and the model is not sure
   enough, keep the form. In a language without a dictionary the best always wins.
"""

import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import product
from operator import itemgetter

from ..lang.spelling import without_accents
from ..ranker import Choice, Features, Group, Ranker, features_of
from . import guess_keys as keys
from .clues import LISTED, TAIL, Clues
from .known_words import Candidate, KnownWords, preferring
from .scripts import Script
from .tagged import TaggedForm
from .verbs import VERBS, VerbLemmas
from .word_list import WordList

# A script is kept if this many different words show it: the first number for a script that changes
# only the end, and the second for any other.
_LEAST_TYPES, _LEAST_TYPES_OF_OTHERS = 2, 4
_LONGEST_END = 10  # a script is tried only if it takes fewer characters than this off the end
_LONGEST_GUESSED = 60  # a longer form is its own lemma
# The sources of a candidate that no script made: the form itself, and a lemma that was looked up.
_UNCHANGED, _WHOLE = "same", "whole"
_RARITY_COST = 0.9  # in log odds, for each step by which a candidate is rarer than the commonest
_FAR_RARER = 4  # the most steps that count
_LEMMA_ENDINGS = (3, 4)  # the lengths of the endings that tell whether a stem looks like a lemma
# Tags with this many types, of which fewer than this share differ from their lemma, are bare forms.
# Their only candidates are the form and the dictionary's proposals.
_LEAST_BARE_TYPES, _MOST_CHANGED_SHARE = 50, 0.02
_LEAST_SURE_OF_NEW_STEM = 0.6  # the probability that an unknown lemma needs, or the form is kept
# The dictionary's lemma gains this much in log odds, where the treebank cites words as it does. The
# model learns from gold tags, and so trusts tags more than a tagger's deserve.
_LISTED_BONUS = 2.0
_SHARED_LETTERS = 3  # a lemma resembles a form that contains this many of its first letters
_MOST_EXAMPLES = 12_000  # words to train on; it limits the time that learning takes
# The shares of training words that are shown again with wrong tags, and without their accents.
_MISTAGGED_SHARE, _UNACCENTED_SHARE = 0.1, 0.15
_DIGITS = re.compile(r"\d")
_OPEN_CLASSES = ("ADJ", "NOUN", "VERB")


class Guesser:
    def __init__(
        self,
        seen: Mapping[TaggedForm, str],
        scripts: Mapping[str, list[Script]],
        words: WordList,
        verbs: VerbLemmas,
        model: Ranker,
    ) -> None:
        """`scripts` are by UPOS."""
        self.scripts, self.words, self.model = scripts, words, model
        self.verbs, self.clues = verbs, Clues(verbs.dictionary, seen)
        self._by_end: dict[tuple[str, str], list[tuple[str, Script]]] = defaultdict(list)
        for upos, of_upos in scripts.items():
            for number, script in enumerate(of_upos):
                self._by_end[upos, script.end].append((f"{upos}{number}", script))
        self.known = KnownWords(seen, words)
        self._bare_tags = _bare_tags(seen)
        self._lemma_end_features = partial(_lemma_end_features, _count_lemma_endings(seen, words))

    @classmethod
    def learn(cls, seen: Mapping[TaggedForm, str], words: WordList, verbs: VerbLemmas) -> "Guesser":
        """Collect the scripts, and train on each word as if the treebank lacked it."""
        examples = {word: lemma for word, lemma in seen.items() if word.is_evidence}
        pairs = sorted({(word.upos, word.form, lemma) for word, lemma in examples.items()})
        counts = Counter((upos, Script.between(form, lemma)) for upos, form, lemma in pairs)
        scripts = defaultdict(list)
        for (upos, script), count in counts.most_common():
            is_of_end = script and not any(script[: Script._fields.index("end")])
            least = _LEAST_TYPES if is_of_end else _LEAST_TYPES_OF_OTHERS
            if script and any(script) and count >= least:
                scripts[upos].append(script)
        guesser = cls(seen, dict(scripts), words, verbs, Ranker())
        choices, dictionary = [], verbs.dictionary
        for original, word in _lessons(examples, as_typed=bool(dictionary)):
            candidates = guesser._candidates(word, original)
            if examples[original] in (lemmas := [candidate.lemma for candidate in candidates]):
                # Without a dictionary, the word is shown again as if no candidate were known.
                for is_new in (False,) if dictionary else (False, True):
                    groups = guesser._groups(word, candidates, original, is_new)
                    features = list(map(features_of, groups))
                    choices.append(Choice(features, lemmas.index(examples[original])))
        guesser.model = Ranker.trained(choices, penalty=1.0)
        return guesser

    def guess(self, word: TaggedForm) -> str:
        # An interjection has no forms, but the dictionary may list it as another word's.
        if word.upos == "INTJ" or len(candidates := self._candidates(word, word)) == 1:
            return word.form
        if digits := _DIGITS.findall(word.form):  # no script may make another number of it
            candidates = preferring(candidates, lambda lemma: _DIGITS.findall(lemma) == digits)
        if len(candidates) > 1 and self.words.covers(word.upos):
            candidates = self.known.plausible(word, candidates)
        candidates = self._without_maimed(word, candidates)
        if self.verbs.endings and self._is_listed_credibly(word):
            candidates = [own for own in candidates if self._has_support(word, own)]
        if word.upos in VERBS:
            candidates = preferring(candidates, lambda lemma: self.verbs.is_sound(word, lemma))
            candidates = preferring(candidates, lambda lemma: self.verbs.is_likely(word, lemma))
        if len(candidates) == 1:
            return candidates[0].lemma
        rarities = [self.known.rarity(candidate.lemma) for candidate in candidates]
        commonest = min(rarities)
        scores = [
            self.model.log_odds(groups) - _RARITY_COST * min(rarity - commonest, _FAR_RARER)
            for groups, rarity in zip(self._groups(word, candidates, word), rarities, strict=True)
        ]
        if self.verbs.endings:
            for place, candidate in enumerate(candidates):
                if LISTED in candidate.clues:
                    scores[place] += _LISTED_BONUS
        best = candidates[scores.index(top := max(scores))]
        if not self._is_invented(best):
            return best.lemma
        probability = 1 / sum(math.exp(score - top) for score in scores)
        return word.form if probability < _LEAST_SURE_OF_NEW_STEM else best.lemma

    def _is_listed_credibly(self, word: TaggedForm) -> bool:
        """Whether the dictionary has a lemma for the form that is likely to be this word's.

        A name may be spelt like another word by chance. And some entries were cut out of phrases,
        and give a neighbouring word as the lemma, which then has no likeness to the form.
        """
        lemmas = () if word.upos == "PROPN" else self.clues.dictionary.lemmas(word.form)
        return any(lemma[:_SHARED_LETTERS] in word.form for lemma in lemmas)

    def _has_support(self, word: TaggedForm, candidate: Candidate) -> bool:
        """Whether more than a script speaks for the candidate.

        For a word that the dictionary lists, those without support are half of all candidates and
        win once in 400 times, so they are not scored. A change inside the word needs no more
        support than `_without_maimed` asks for.
        """
        lemma = candidate.lemma
        if candidate.clues or lemma == word.form or lemma in self.known.by_lemma:
            return True
        return candidate.is_changed_inside or bool(self.clues.dictionary.headwords(lemma))

    def _without_maimed(self, word: TaggedForm, candidates: list[Candidate]) -> list[Candidate]:
        """Drop the candidates that a script has changed inside by chance.

        A script that drops the link of Dutch `boekenkast` would drop any `en`. So where the
        dictionary knows the word or its end, a change inside must leave words on both sides.
        """
        clues = (clue for candidate in candidates for clue in candidate.clues)
        if not any(clue.startswith((LISTED, TAIL)) for clue in clues):
            return candidates
        return [
            candidate
            for candidate in candidates
            if not candidate.is_changed_inside
            or candidate.clues
            or candidate.lemma in self.known.by_lemma
            or self.clues.is_changed_at_joint(word.form, candidate.lemma)
        ]

    def _is_invented(self, candidate: Candidate) -> bool:
        """Whether there is a dictionary, and neither it nor the treebank knows the lemma."""
        lemma = candidate.lemma
        if not self.clues.dictionary or lemma in self.known.by_lemma:
            return False
        return not candidate.clues and self.clues.standing(lemma) == "unknown"

    def _candidates(self, word: TaggedForm, left_out: TaggedForm) -> list[Candidate]:
        """The word's possible lemmas, of which the first is the form itself.

        The treebank's entry for `left_out` is ignored, so that training cannot look up the answer.
        """
        form, upos, details = word
        if len(form) > _LONGEST_GUESSED:
            return [Candidate(form, _UNCHANGED, ())]
        sources = {form: _UNCHANGED}
        proposals = self.clues.proposals(form, upos) if self.clues.dictionary else {}
        changed_inside = set()
        if (upos, details) not in self._bare_tags:
            for size in range(min(len(form), _LONGEST_END)):
                for name, script in self._by_end.get((upos, form[len(form) - size :]), ()):
                    if not form.startswith(script.front) or script.inside not in form:
                        continue  # a quick test, which most of the scripts fail
                    for lemma in script.lemmas(form):
                        if sources.setdefault(lemma, name) == name and script.inside:
                            changed_inside.add(lemma)
            others = (
                lemma for other, lemma in self.known.by_form.get(form, ()) if other != left_out
            )
            for lemma in (*others, *self.words.lemmas_of(form, upos)):
                sources.setdefault(lemma, _WHOLE)
        for lemma in proposals:
            sources.setdefault(lemma, _WHOLE)
        return [
            Candidate(lemma, source, proposals.get(lemma, ()), lemma in changed_inside)
            for lemma, source in sources.items()
        ]

    def _groups(
        self,
        word: TaggedForm,
        candidates: list[Candidate],
        left_out: TaggedForm,
        is_new: bool = False,
    ) -> Iterator[list[Group]]:
        """The features of each candidate. With `is_new`, no candidate counts as a known word."""
        context = self.clues.standing(word.form) if self.clues.dictionary else ""
        for lemma, source, clues, _ in candidates:
            groups = self._letter_groups(word, lemma, source)
            if not is_new:
                groups += self.known.groups(word, lemma, left_out)
            if context:
                groups += self.clues.groups(word, lemma, clues, context)
            yield groups

    def _letter_groups(self, word: TaggedForm, lemma: str, source: str) -> list[Group]:
        form, upos, details = word
        is_changed, is_word = lemma != form, self.known.is_word(lemma, upos)
        has_tail = is_changed and self.words.has_tail_of(lemma, upos)
        return [
            (_source_features, (source, is_changed, upos, details)),
            (_form_start_features, (source, form[:2])),
            (_form_end_features, (source, form[1:][-5:])),
            (self._lemma_end_features, (upos, lemma[-4:], is_changed, is_word, has_tail)),
        ]


def _source_features(source: str, is_changed: bool, upos: str, details: str) -> Features:
    features = [f"{keys.SOURCE_AND_TAGS} {source} {details}"]
    if is_changed:
        features += [f"{keys.CHANGED_AND_TAGS} {upos} {details}", f"{keys.SOURCE} {source}"]
    return features


def _form_start_features(source: str, start: str) -> Features:
    return [f"{keys.SOURCE_AND_FORM_START} {source} {start}"]


def _form_end_features(source: str, end: str) -> Features:
    prefix = f"{keys.SOURCE_AND_FORM_END} {source} "
    return [prefix + end[start:] for start in range(len(end))]


def _lemma_end_features(
    endings: Mapping[str, Counter[str]],
    upos: str,
    end: str,
    is_changed: bool,
    is_word: bool,
    has_tail: bool,
) -> Features:
    """The lemma's last four letters, and how many other lemmas of its UPOS end as it does."""
    features = []
    if is_changed:
        features += [f"{keys.LEMMA_END} {upos} {end[-size:]}" for size in (2, 3, 4)]
        features.append(f"{keys.LISTED_TAIL} {has_tail:d}")
    for size in _LEMMA_ENDINGS:
        magnitude = min(max(endings[upos][end[-size:]] - is_word, 0).bit_length(), 5)
        features.append(f"{keys.LEMMAS_WITH_END} {size} {magnitude} {is_changed:d}")
    return features


def _lessons(
    examples: Mapping[TaggedForm, str], *, as_typed: bool
) -> Iterator[tuple[TaggedForm, TaggedForm]]:
    """The training words, each as the treebank has it and as the guesser is shown it.

    With `as_typed`, some come again without their accents, or with tags that their ending suggests.
    The tagger errs on rare words, and then only the dictionary knows better.
    """
    rng, words = random.Random(0), list(examples)
    by_ending = defaultdict(list)
    for word in words:
        if word.upos in _OPEN_CLASSES:
            by_ending[word.form[-1:]].append(word)
    for word in rng.sample(words, min(len(words), _MOST_EXAMPLES)):
        yield word, word
        plain = without_accents(word.form)
        if as_typed and plain != word.form and rng.random() < _UNACCENTED_SHARE:
            yield word, word.spelt(plain)
        if as_typed and word.upos in _OPEN_CLASSES and rng.random() < _MISTAGGED_SHARE:
            yield word, rng.choice(by_ending[word.form[-1:]]).spelt(word.form)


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
