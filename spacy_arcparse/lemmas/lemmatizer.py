"""The lemmatizer, which learns, stores and calls the parts that the package's docstring lists.

All that it has learned is one packed record, from which the parts are built. A Lemmatizer never
changes: `amended` and `with_shortcuts` return a new one. Lemmas are cached by form and tags, so
only a word with several lemmas, or a verb that may have a particle, costs time in each context.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from .. import formats
from ..lang.dictionary import Dictionary, dictionary_of
from ..lang.spelling import Spelling
from ..ranker import Ranker
from .casing import Casing
from .compounds import Compounds, mark_of
from .contexts import FOLLOWING_WORDS, ambiguous_words, context_features, learn_contexts
from .guessing import Guesser
from .particles import Particles, part_verb
from .scripts import Script
from .shortcuts import Shortcuts
from .speller import Speller
from .tagged import GoldText, Lemmas, Tag, TaggedForm, TaggedText
from .verbs import VerbLemmas
from .word_list import WordList

_CACHED_LEMMAS = 50_000
_MOST_WATCHED_WORDS = 30_000  # it limits the guesses, and so the time, of learning shortcuts
# What a record of format 2 lacks. Without a language there is no dictionary, as it was learned.
_FORMAT_2: dict[str, Any] = {
    "language": "",
    "mark": "",
    "compounds": {},
    "particles": {},
    "verb_endings": [],
}


class Lemmatizer:
    def __init__(self, packed: bytes) -> None:
        """The record stays packed: as lists, it would slow Python's garbage collector."""
        self._packed = packed
        stored = self._record()
        self._corrections: dict[str, str] = stored["corrections"]
        self.dictionary = dictionary = dictionary_of(stored["language"])
        self._spelling, mark = dictionary.spelling, stored["mark"]
        self.seen = {TaggedForm(*word): lemma for *word, lemma in stored["seen"]}
        lowered = _lowered(self.seen, self._spelling)
        self._compounds = Compounds(mark, lowered, dictionary, Ranker(stored["compounds"]))
        self._particles = Particles(mark, dictionary, Ranker(stored["particles"]))
        self._seen_lower = _unmarked(lowered, self._compounds)
        self._ambiguous = {TaggedForm(*word): lemmas for *word, lemmas in stored["ambiguous"]}
        self._by_context = Ranker(stored["contexts"])
        scripts = {upos: list(map(Script._make, rows)) for upos, rows in stored["scripts"].items()}
        words = WordList.from_dict(stored["words"])
        self._speller = Speller(self._seen_lower, words, dictionary)
        guesses, casings = Ranker(stored["guesses"]), Ranker(stored["casings"])
        verbs = VerbLemmas(_for_guessing(dictionary, words), stored["verb_endings"])
        self._guesser = Guesser(self._seen_lower, scripts, words, verbs, guesses)
        self._shortcuts = Shortcuts(self._guesser, stored.get("shortcuts", {}))
        self._casing = Casing(_unmarked(self.seen, self._compounds), words, dictionary, casings)
        self._lemma = lru_cache(_CACHED_LEMMAS)(self._lemma_alone)
        self._plain_word = lru_cache(_CACHED_LEMMAS)(lambda *word: tuple(self._word(*word)))

    def __reduce__(self) -> tuple[Callable, tuple]:
        return Lemmatizer, (self._packed,)

    @classmethod
    def learn(cls, texts: Sequence[GoldText], language: str, words: WordList) -> "Lemmatizer":
        """Learn from texts with gold tags and lemmas. The word list may be empty."""
        dictionary = dictionary_of(language)
        spelling = dictionary.spelling
        texts = [_standard(text, spelling) for text in texts]
        mark = mark_of(pair for text in texts for pair in text)
        particles = Particles.learn(texts, mark, dictionary)
        texts = [_without_particles(text, particles) for text in texts]
        counts = Counter(pair for text in texts for pair in text if pair[1])
        plain = {
            word.lowered(spelling): _without_mark(lemma, mark, spelling) for word, lemma in counts
        }
        verbs = VerbLemmas.learn(plain, _for_guessing(dictionary, words))
        for word, lemma in list(counts):
            if not verbs.is_sound(word.lowered(spelling), _without_mark(lemma, mark, spelling)):
                del counts[word, lemma]
        seen = dict(pair for pair, _ in reversed(counts.most_common()))  # the commonest last
        lowered, ambiguous = _lowered(seen, spelling), ambiguous_words(counts, spelling)
        compounds = Compounds.learn(mark, lowered, dictionary)
        guesser = Guesser.learn(_unmarked(lowered, compounds), words, verbs)
        return cls._of_record(
            {
                "language": language,
                "seen": [[*word, lemma] for word, lemma in seen.items()],
                "ambiguous": [[*word, lemmas] for word, lemmas in ambiguous.items()],
                "contexts": learn_contexts(texts, ambiguous, spelling).weights,
                "scripts": {upos: list(map(list, rows)) for upos, rows in guesser.scripts.items()},
                "guesses": guesser.model.weights,
                "casings": Casing.learn(
                    _unmarked(seen, compounds), words, dictionary
                ).model.weights,
                "verb_endings": verbs.endings,
                "mark": mark,
                "compounds": compounds.model.weights,
                "particles": particles.model.weights,
                "words": words.to_dict(),
                "corrections": {},
            }
        )

    def amended(self, texts: Sequence[GoldText]) -> "Lemmatizer":
        """A copy that has learned corrections from the user's texts.

        A word is corrected if its commonest lemma there is not the one that it gets now. The
        correction holds for the same form, with the same capitals and UPOS. A word whose lemma is
        chosen by its neighbours gives no correction.
        """
        texts = [_without_particles(_standard(t, self._spelling), self._particles) for t in texts]
        counts = Counter(pair for text in texts for pair in text if pair[1])
        wanted = dict(pair for pair, _ in reversed(counts.most_common()))
        amendments = {
            _correction_key(word): lemma
            for word, lemma in wanted.items()
            if self._lemma_of(word) not in (None, lemma)
        }
        return self._of_record(self._record() | {"corrections": self._corrections | amendments})

    def with_shortcuts(self, words: Iterable[TaggedForm]) -> "Lemmatizer":
        """A faster copy, with shortcuts learned from what the guesser makes of these words."""
        lowered = (word.standard(self._spelling).lowered(self._spelling) for word in words)
        meant = dict.fromkeys(map(self._speller.meant, dict.fromkeys(lowered)))
        unseen = [word for word in meant if word not in self._seen_lower][:_MOST_WATCHED_WORDS]
        shortcuts = Shortcuts.learn(unseen, self._guesser)
        return self._of_record(self._record() | {"shortcuts": shortcuts.choices})

    def lemmas(self, text: TaggedText) -> Lemmas:
        (forms, tags, kinds, paragraphs), in_context = text, {}
        of_kinds = list(map(self._lemma, forms, tags))
        if "" in of_kinds:
            starts = [start for start, _ in paragraphs]
            for index in [index for index, kind in enumerate(kinds) if not of_kinds[kind]]:
                start, end = paragraphs[bisect_right(starts, index) - 1]
                near = range(max(index - 1, start), min(index + 1 + FOLLOWING_WORDS, end))
                words = [self._word(forms[kinds[at]], tags[kinds[at]]) for at in near]
                in_context[index] = self._lemma_in_context(words, near.index(index))
        if self._particles.model.weights:
            distinct = list(map(self._plain_word, forms, tags))
            for start, end in paragraphs:
                paragraph = list(map(distinct.__getitem__, kinds[start:end]))
                for index in [at for at, (_, upos, _) in enumerate(paragraph) if upos == "VERB"]:
                    verb = in_context.get(start + index) or of_kinds[kinds[start + index]]
                    in_context[start + index] = self._particles.whole_lemma(paragraph, index, verb)
        return Lemmas(of_kinds, in_context)

    def to_bytes(self) -> bytes:
        return self._packed

    @classmethod
    def _of_record(cls, record: dict[str, Any]) -> "Lemmatizer":
        return cls(formats.pack(record, compress=True))

    def _record(self) -> dict[str, Any]:
        return _FORMAT_2 | formats.unpack(self._packed, "The lemmatizer")

    def _word(self, form: str, tag: Tag) -> TaggedForm:
        return TaggedForm.of(form, *tag).standard(self._spelling)

    def _lemma_alone(self, form: str, tag: Tag) -> str:
        return self._lemma_of(self._word(form, tag)) or ""

    def _lemma_of(self, word: TaggedForm) -> str | None:
        """The lemma of a word without its context, or None if the neighbours decide."""
        if self._corrections and (corrected := self._corrections.get(_correction_key(word))):
            return corrected
        if (lower := word.lowered(self._spelling)) in self._ambiguous:
            return None
        seen = self.seen.get(word)
        if seen is not None and seen == self._seen_lower[lower]:  # as for most words
            return seen
        if seen is None and (acronym := self._speller.acronym_in(word, self._guesser)):
            return self._written(word, self._spelling.lower(acronym))
        lower = self._speller.meant(lower)
        known = self._seen_lower.get(lower) or self._shortcuts.lemma(lower)
        return self._written(word, known or self._guesser.guess(lower))

    def _lemma_in_context(self, words: list[TaggedForm], index: int) -> str:
        word = words[index]
        lemmas = self._ambiguous[word.lowered(self._spelling)]
        best = self._by_context.best(context_features(words, index, lemmas))
        return self._written(word, self._compounds.plain(word, lemmas[best]))

    def _written(self, word: TaggedForm, lower_lemma: str) -> str:
        """A plain lemma in lower case, given its capitals and the marks of a compound."""
        seen = self.seen.get(word)
        if seen and self._spelling.lower(self._compounds.plain(word, seen)) == lower_lemma:
            return seen
        return self._compounds.marked(word, self._casing.restore(word, lower_lemma))


def _for_guessing(dictionary: Dictionary, words: WordList) -> Dictionary:
    """The dictionary that the guesser uses, which is an empty one if there is a word list. A list
    may know the word classes, and so judges new words better.
    """
    return dictionary_of("") if words.lemmas else dictionary


def _standard(text: GoldText, spelling: Spelling) -> GoldText:
    return [(word.standard(spelling), spelling.standard(lemma)) for word, lemma in text]


def _without_particles(text: GoldText, particles: Particles) -> GoldText:
    if not particles.model.weights:
        return text
    return [(word, part_verb(text, at, particles.mark).verb) for at, (word, _) in enumerate(text)]


def _without_mark(lemma: str, mark: str, spelling: Spelling) -> str:
    return spelling.lower(lemma.replace(mark, "") or lemma)


def _correction_key(word: TaggedForm) -> str:
    """The key of a correction. It leaves out the finer tags, which a user's examples may lack."""
    return f"{word.upos} {word.form}"


def _lowered(seen: Mapping[TaggedForm, str], spelling: Spelling) -> dict[TaggedForm, str]:
    """The forms and lemmas in lower case. Of forms that differ in case alone, the last decides."""
    return {word.lowered(spelling): spelling.lower(lemma) for word, lemma in seen.items()}


def _unmarked(seen: dict[TaggedForm, str], compounds: Compounds) -> dict[TaggedForm, str]:
    return {word: compounds.plain(word, seen[word]) for word in seen} if compounds.mark else seen
