"""What the treebank and a word list say of a candidate lemma. All text is in lower case."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..ranker import Features, Group
from . import guess_keys as keys
from .tagged import TaggedForm
from .word_list import WordList

_SHORT_LEMMA = 2  # a lemma of this length or less may have come from a script that fits by chance
_ENDING = 3  # characters by which two inflections count as the same one
_UNHEARD_RARITY = 20  # minus the log probability of a word that has no frequency in the list


class Candidate(NamedTuple):
    lemma: str
    source: str  # the script that made it, or a name for the form itself or for a look-up
    clues: tuple[str, ...]  # the kinds of clue in the dictionary that speak for it
    is_changed_inside: bool = False


class KnownWords:
    def __init__(self, seen: Mapping[TaggedForm, str], words: WordList) -> None:
        self.words = words
        self.by_form: dict[str, list[tuple[TaggedForm, str]]] = defaultdict(list)
        self.by_lemma: dict[str, list[TaggedForm]] = defaultdict(list)
        for word, lemma in seen.items():
            if word.is_evidence:
                self.by_form[word.form].append((word, lemma))
                self.by_lemma[lemma].append(word)
        self._listed_forms: dict[str, list[str]] = defaultdict(list)
        for forms in words.forms.values():
            for form, lemmas in forms.items():
                for lemma in lemmas:
                    self._listed_forms[lemma].append(form)

    def plausible(self, word: TaggedForm, candidates: list[Candidate]) -> list[Candidate]:
        """The candidates that the word list speaks for. The first must be the form itself.

        A stem that is no word loses to any lemma that the list has. A listed word is not changed
        inside, or cut to two letters, unless the list or the treebank says so. These are rules
        because a treebank has too few cases to teach them.
        """
        (form, upos, _), words = word, self.words
        unchanged, *changed = candidates
        changed = [candidate for candidate in changed if not self._is_stray(word, candidate)]
        irregular = tuple(words.irregular_lemmas(form, upos)[:1])
        if any(words.has(lemma, upos) for lemma, *_ in changed):
            changed = preferring(changed, lambda lemma: words.has(lemma, upos))
            changed = preferring(changed, lambda lemma: not self._has_rival(lemma, form))
            # A longer spelling stays in the race, as `install` does beside the listed `instal`.
            changed = preferring(changed, lambda lemma: lemma.startswith(irregular))
            return [unchanged, *changed] if self.is_word(form, upos) else changed
        if words.has(form, upos):
            seen = (entry for entry in changed if self._is_in_treebank(entry.lemma, upos))
            return [unchanged, *seen]
        rarity = self.rarity(form)
        return [unchanged, *preferring(changed, lambda lemma: self.rarity(lemma) <= rarity)]

    def _is_stray(self, word: TaggedForm, candidate: Candidate) -> bool:
        """Whether a drastic change has nothing to back it. Some scripts fit by chance: those of
        `stuck` and `burnt` fit `lust` and `bet` too.
        """
        (form, upos, _), lemma = word, candidate.lemma
        is_drastic = candidate.is_changed_inside or len(lemma) <= _SHORT_LEMMA
        if not is_drastic or lemma in self.words.lemmas_of(form, upos):
            return False
        if any(lemma == its_lemma for _, its_lemma in self.by_form.get(form, ())):
            return False
        is_known = self.is_word(lemma, upos) or self.words.has_tail_of(lemma, upos)
        return self.words.has(form, upos) or not is_known

    def rarity(self, lemma: str) -> int:
        return self.words.rarities.get(lemma, _UNHEARD_RARITY)

    def is_word(self, lemma: str, upos: str) -> bool:
        return self.words.has(lemma, upos) or lemma in self.by_lemma

    def _is_in_treebank(self, lemma: str, upos: str) -> bool:
        return any(user.upos == upos for user in self.by_lemma.get(lemma, ()))

    def _has_rival(self, lemma: str, form: str) -> bool:
        """Whether the list spells this inflection of the lemma in another way. `cod` is no lemma of
        `coding`, since the list has `codding`.
        """
        listed = self._listed_forms.get(lemma, ())
        return any(other != form and other[-_ENDING:] == form[-_ENDING:] for other in listed)

    def groups(self, word: TaggedForm, lemma: str, left_out: TaggedForm) -> list[Group]:
        """What the treebank's other words and the list say of a lemma, if either has it."""
        form, upos, details = word
        is_listed = self.words.has(lemma, upos)
        if not (is_listed or lemma in self.by_lemma):
            return []
        users = [user.upos for user in self.by_lemma.get(lemma, ()) if user != left_out]
        if not (is_listed or users):
            return []
        given = [
            other.upos
            for other, its_lemma in self.by_form.get(form, ())
            if its_lemma == lemma and other != left_out
        ]
        if lemma in self.words.lemmas_of(form, upos):
            listing = "this form"
        elif self._has_rival(lemma, form):
            listing = "a rival"
        else:
            listing = "others" if lemma in self._listed_forms else "none"
        known, same_form = (upos in users, bool(users), is_listed), (upos in given, bool(given))
        return [(_features, (known, same_form, listing, lemma != form, upos, details))]


def _features(
    known: tuple[bool, ...],
    same_form: tuple[bool, ...],
    listing: str,
    is_changed: bool,
    upos: str,
    details: str,
) -> Features:
    return [
        f"{keys.KNOWN} {_digits(known)} {is_changed:d}",
        f"{keys.KNOWN_AND_TAGS} {_digits(known)} {is_changed:d} {details}",
        f"{keys.SAME_FORM} {_digits(same_form)} {is_changed:d} {upos}",
        f"{keys.LISTING} {listing} {is_changed:d}",
        f"{keys.LISTING_AND_TAGS} {listing} {is_changed:d} {details}",
    ]


def _digits(flags: tuple[bool, ...]) -> str:
    return "".join([f"{flag:d}" for flag in flags])


def preferring(candidates: list[Candidate], is_good: Callable[[str], bool]) -> list[Candidate]:
    """The candidates whose lemma is good, or all of them if none is."""
    return [candidate for candidate in candidates if is_good(candidate.lemma)] or candidates
