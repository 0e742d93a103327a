"""What the dictionary says of a word's lemma. All text is in lower case.

A treebank may cite a word otherwise than the dictionary does, as Turkish `aç` for `açmak`. The
dictionary also has no word classes, and lacks many forms. So it only proposes lemmas, each with the
kinds of *clue* that led to it, and the guesser learns from the treebank how far to trust each kind.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice

from ..caches import cached_by_word
from ..lang.dictionary import Dictionary
from ..lang.spelling import difference, fold
from ..ranker import Features, Group
from . import guess_keys as keys
from .tagged import TaggedForm

# A recitation changes the end of the dictionary's lemma into the treebank's, as `açmak` into `aç`.
# It is tried on new words if this many of the treebank's show it.
_LEAST_RECITATIONS = 3
_LEAST_HEAD, _LEAST_TAIL = 2, 4  # characters in the first and the last part of a compound
_LEAST_PART = 3  # characters in each part of a compound that has lost its link
# These limit the look-ups of `_by_relatives`: the characters that a stem keeps and that an ending
# has, and how many of the commonest endings are tried.
_LEAST_STEM, _LONGEST_ENDING, _ENDINGS_TRIED = 2, 2, 10
# These limit the look-ups of `_by_stem`: the characters taken off the form, the commonest endings
# of lemmas that are put on, and the stems that may give a lemma.
_LONGEST_INFLECTION, _LEMMA_ENDINGS_TRIED, _STEMS_TRIED = 9, 20, 3
_BEFORE_ENDING = re.compile(r"(.*\w)[':]\w+")  # as in `1996'da` and `EU:n`
_INFLECTING = ("ADJ", "AUX", "NOUN", "VERB")
_CACHED_WORDS, _CACHED_PROPOSALS = 16_000, 4096

# The kinds of clue. They are part of the stored features, so the values must not change.
LISTED = "listed"  # the dictionary's lemma for the form
ACCENTED = "accented"  # its lemma for the form with accents added
TAIL = "tail"  # its lemma for the last part of a compound, behind the first part
SECOND_STEP = "second step"  # the lemma of one of those three
RECITED = "recited"  # one of those three, as the treebank would cite it
MATE = "mate"  # the treebank's lemma for another form of one of those three
RELATIVE = "relative"  # the dictionary's lemma for the form with another ending
STEM = "stem"  # a headword that starts as the form does
UNMARKED = "unmarked"  # the form up to an apostrophe or a colon
Kinds = tuple[str, ...]  # each starts with one of those, and may go on with details


class Clues:
    """Proposes lemmas from the dictionary, and describes any candidate by what it says."""

    def __init__(self, dictionary: Dictionary, seen: Mapping[TaggedForm, str]) -> None:
        self.dictionary = dictionary
        self._lemmas = dictionary.lemmas
        self._profile = cached_by_word(_CACHED_WORDS)(self._read_profile)
        self.proposals = lru_cache(_CACHED_PROPOSALS)(self._gather_proposals)
        self._mates: dict[str, list[tuple[TaggedForm, str]]] = defaultdict(list)
        recitations: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        endings: dict[str, Counter[str]] = defaultdict(Counter)
        lemma_endings: dict[str, Counter[str]] = defaultdict(Counter)
        if dictionary:
            for word, lemma in seen.items():
                if not word.is_evidence:
                    continue
                ending, lemma_ending = difference(word.form, lemma)
                lemma_endings[word.upos][lemma_ending] += 1
                if len(ending) <= _LONGEST_ENDING:
                    endings[word.upos][ending] += 1
                for listed in set(dictionary.lemmas(word.form)):
                    self._mates[listed].append((word, lemma))
                    if listed != lemma and listed != word.form:
                        recitations[word.upos][difference(listed, lemma)] += 1
        self._recitations = {
            upos: [pair for pair, count in counts.items() if count >= _LEAST_RECITATIONS]
            for upos, counts in recitations.items()
        }
        self._endings = _commonest(endings, _ENDINGS_TRIED)
        self._lemma_endings = _commonest(lemma_endings, _LEMMA_ENDINGS_TRIED)

    def _gather_proposals(self, form: str, upos: str) -> Mapping[str, Kinds]:
        """The lemmas that the dictionary suggests, each with the kinds of clue that led to it.
        `proposals` is this method behind a cache, since a form comes with many finer tags."""
        proposals: dict[str, Kinds] = {}
        for lemma, kind in self._proposals(form, upos):
            if lemma and kind not in (kinds := proposals.get(lemma, ())):
                proposals[lemma] = (*kinds, kind)
        return proposals

    def listed_whole_or_in_part(self, form: str) -> Sequence[str]:
        """The form's lemmas, or else the first that it would have as a compound."""
        return self._lemmas(form) or [lemma for lemma, _ in islice(self._by_tail(form), 1)]

    def is_changed_at_joint(self, form: str, lemma: str) -> bool:
        """Whether the lemma is a listed word, or is made of two that meet about where it starts to
        differ from the form.
        """
        if lemma in self.dictionary:
            return True
        shared, words_among = len(os.path.commonprefix([form, lemma])), self.dictionary.lemmas_among
        joints = range(max(shared - 1, _LEAST_PART), shared + 2)
        for left in words_among([lemma[:joint] for joint in joints]):
            right = lemma[len(left) :]
            if any(words_among([right[:end] for end in range(_LEAST_PART, len(right) + 1)])):
                return True
        return False

    def groups(self, word: TaggedForm, lemma: str, kinds: Kinds, context: str) -> list[Group]:
        """The dictionary's features of one candidate. `context` is the standing of the form."""
        form, upos, details = word
        (standing, size, its_lemmas), is_changed = self._profile(lemma), lemma != form
        is_akin = bool(its_lemmas) and not set(its_lemmas).isdisjoint(self._lemmas(form))
        removed = min(len(difference(form, lemma)[0]), 8)
        return [
            (_standing_features, (standing, size, is_akin, is_changed, removed, upos, context)),
            (_tag_features, (standing, kinds, is_changed, details)),
            (_clue_features, (kinds, is_changed, upos, context)),
            (_end_features, (kinds, is_changed, upos, form[-2:], lemma[-2:])),
        ]

    def standing(self, word: str) -> str:
        standing, _, _ = self._profile(word)
        return standing

    def _read_profile(self, word: str) -> tuple[str, int, tuple[str, ...]]:
        """The word's standing, the bits in its number of forms, and its own lemmas."""
        return self._standing(word), self.dictionary.n_forms(word).bit_length(), self._lemmas(word)

    def _standing(self, word: str) -> str:
        """What the word is to the dictionary: a headword in lower case, with a capital or in both
        ways, an inflected form, a compound that ends in a headword, or unknown.
        """
        if headwords := self.dictionary.headwords(word):
            cases = {lemma[:1].isupper() for lemma, _ in headwords}
            return "lemma" if True not in cases else "Lemma" if False not in cases else "both"
        if self._lemmas(word):
            return "form"
        return "compound" if any(self.dictionary.lemmas_among(_tails(word))) else "unknown"

    def _proposals(self, form: str, upos: str) -> Iterator[tuple[str, str]]:
        lower = self.dictionary.spelling.lower
        listed = [(lemma, LISTED) for lemma in self._lemmas(form)]
        if not listed:
            listed = list(self._by_tail(form))
            yield from self._by_stem(form, upos)
        if marked := _BEFORE_ENDING.fullmatch(form):
            yield marked[1], UNMARKED
        if form == fold(form):
            similar = self.dictionary.similar(form)
            listed += [(lower(lemma), ACCENTED) for own, lemma in similar if lower(own) != form]
        for lemma, kind in listed:
            yield lemma, kind
            yield from ((other, SECOND_STEP) for other in self._lemmas(lemma) if other != lemma)
            for old, new in self._recitations.get(upos, ()):
                if lemma.endswith(old):
                    yield lemma.removesuffix(old) + new, f"{RECITED} {kind} {old}>{new}"
            for mate, its_lemma in self._mates.get(lemma, ()):
                if mate.form != form:
                    yield its_lemma, f"{MATE} {kind} {mate.upos == upos:d}"
        yield from self._by_relatives(form, upos)

    def _by_tail(self, form: str) -> Iterator[tuple[str, str]]:
        """Lemmas from the form's two longest listed ends. A compound inflects as its last part."""
        for rank, tail in enumerate(islice(self.dictionary.forms_among(_tails(form)), 2)):
            for lemma in self._lemmas(tail):
                yield form.removesuffix(tail) + lemma, f"{TAIL} {rank} {min(len(tail), 7)}"

    def _by_stem(self, form: str, upos: str) -> Iterator[tuple[str, str]]:
        """The headwords that share the longest stem with an unlisted form, such as a participle."""
        endings, rank = self._lemma_endings.get(upos, ()), 0
        for size in range(len(form) - 1, max(len(form) - _LONGEST_INFLECTION, _LEAST_STEM), -1):
            stem, rest = form[:size], form[size:]
            lemmas = self.dictionary.lemmas_among([stem + end for end in endings])
            if found := [lemma for lemma in lemmas if not rest.startswith(lemma[size:] or " ")]:
                yield from ((lemma, f"{STEM} {rank}") for lemma in found)
                if (rank := rank + 1) == _STEMS_TRIED:
                    return

    def _by_relatives(self, form: str, upos: str) -> Iterator[tuple[str, str]]:
        """The lemmas of the form with other endings. French `bois` is listed only as a noun, but
        `boit` leads to the verb.
        """
        stems = [form[: len(form) - size] for size in range(_LONGEST_ENDING + 1)]
        endings = self._endings.get(upos, ())
        relatives = {stem + end for stem in stems if len(stem) >= _LEAST_STEM for end in endings}
        votes: dict[str, int] = {}
        for relative in sorted(self.dictionary.forms_among(relatives - {form})):
            for lemma in dict.fromkeys(self._lemmas(relative)):
                votes[lemma] = votes.get(lemma, 0) + 1
        return ((lemma, f"{RELATIVE} {count.bit_length()}") for lemma, count in votes.items())


def _tails(word: str) -> list[str]:
    """The ends of the word that may be the last part of a compound, the longest first."""
    return [word[start:] for start in range(_LEAST_HEAD, len(word) - _LEAST_TAIL + 1)]


def _standing_features(
    standing: str, size: int, is_akin: bool, is_changed: bool, removed: int, upos: str, context: str
) -> Features:
    """What the dictionary makes of a candidate lemma."""
    whole = f"{standing} {is_akin:d} {is_changed:d}"
    return [
        f"{keys.STANDING} {whole}",
        f"{keys.BOTH_STANDINGS} {whole} {context}",
        f"{keys.STANDING_AND_UPOS} {whole} {upos}",
        f"{keys.STANDING_AND_FORMS} {standing} {size} {upos}",
        f"{keys.REMOVED_LENGTH} {upos} {removed} {standing}",
    ]


def _clue_features(kinds: Kinds, is_changed: bool, upos: str, context: str) -> Features:
    """The kinds of clue that speak for a candidate lemma, together and one by one."""
    changed = f"{is_changed:d}"
    views = {0: "", 1: changed, 2: f"{changed} {upos}", 4: context}  # 3 is in `_tag_features`
    return [
        f"{keys.ALL_CLUES} {list(kinds)} {changed} {upos}",
        *(f"{keys.CLUE_VIEW}{number} {kind} {views[number]}" for kind in kinds for number in views),
    ]


def _tag_features(standing: str, kinds: Kinds, is_changed: bool, details: str) -> Features:
    """The lemma's standing and each clue, beside the word's finer tags."""
    view = f"{is_changed:d} {details}"
    return [
        f"{keys.STANDING_AND_TAGS} {standing} {view}",
        *(f"{keys.CLUE_VIEW}3 {kind} {view}" for kind in kinds),
    ]


def _end_features(
    kinds: Kinds, is_changed: bool, upos: str, form_end: str, lemma_end: str
) -> Features:
    return [
        f"{keys.BOTH_ENDS} {upos} {form_end} {lemma_end} {is_changed:d}",
        *(f"{keys.CLUE_AND_LEMMA_END} {kind} {upos} {lemma_end}" for kind in kinds),
    ]


def _commonest(endings: Mapping[str, Counter[str]], number: int) -> dict[str, list[str]]:
    return {upos: [end for end, _ in endings[upos].most_common(number)] for upos in _INFLECTING}
