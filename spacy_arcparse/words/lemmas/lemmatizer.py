"""A word's lemma: as the treebank has it, by its neighbours if it has several, or else guessed."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from ... import formats
from ..ranker import Choice, Features, Ranker
from .casing import Casing
from .guessing import Guesser
from .scripts import Script
from .tagged import GoldText, TaggedForm
from .word_list import WordList

_CACHED_LEMMAS = 50_000
_LEAST_USES = 3  # of a word's second lemma, for the neighbours to decide
_FOLLOWING_WORDS = 3
Tag = tuple[str, str, str]  # UPOS, XPOS and features


class Lemmatizer:
    def __init__(self, stored: Mapping[str, Any]) -> None:
        """From the record that `learn` makes."""
        self._stored = stored
        self._seen = {TaggedForm(*word): lemma for *word, lemma in stored["seen"]}
        self._seen_lower = _lowered(self._seen)
        self._ambiguous = {TaggedForm(*word): lemmas for *word, lemmas in stored["ambiguous"]}
        self._by_context = Ranker(stored["contexts"])
        scripts = {upos: list(map(Script._make, rows)) for upos, rows in stored["scripts"].items()}
        words = WordList.from_dict(stored["words"])
        self._guesser = Guesser(self._seen_lower, scripts, words, Ranker(stored["guesses"]))
        self._casing = Casing(self._seen, words, Ranker(stored["casings"]))
        self._lemma = lru_cache(_CACHED_LEMMAS)(self._lemma_alone)

    def __reduce__(self) -> tuple[Callable, tuple]:
        return Lemmatizer, (self._stored,)

    @classmethod
    def learn(cls, texts: Sequence[GoldText], words: WordList) -> "Lemmatizer":
        texts = [[(word.composed(), _composed(lemma)) for word, lemma in text] for text in texts]
        counts = Counter(pair for text in texts for pair in text if pair[1])
        seen = dict(pair for pair, _ in reversed(counts.most_common()))  # the commonest last
        guesser, ambiguous = Guesser.learn(_lowered(seen), words), _ambiguous(counts)
        return cls(
            {
                "seen": [[*word, lemma] for word, lemma in seen.items()],
                "ambiguous": [[*word, lemmas] for word, lemmas in ambiguous.items()],
                "contexts": _learn_contexts(texts, ambiguous).weights,
                "scripts": {upos: list(map(list, rows)) for upos, rows in guesser.scripts.items()},
                "guesses": guesser.model.weights,
                "casings": Casing.learn(seen, words).model.weights,
                "words": words.to_dict(),
                "corrections": {},
            }
        )

    def amended(self, texts: Sequence[GoldText]) -> "Lemmatizer":
        """With a correction for each word whose commonest lemma in these texts it gets wrong."""
        counts = Counter(
            (word.composed(), lemma) for text in texts for word, lemma in text if lemma
        )
        wanted = dict(pair for pair, _ in reversed(counts.most_common()))
        corrections = {
            _correction_key(word): lemma
            for word, lemma in wanted.items()
            if self._lemma_of(word) not in (None, lemma)
        }
        return Lemmatizer(
            {**self._stored, "corrections": self._stored["corrections"] | corrections}
        )

    def lemmas(
        self, forms: Sequence[str], tags: Sequence[Tag], paragraphs: Iterable[tuple[int, int]]
    ) -> list[str]:
        """`paragraphs` are ranges of words. A word has no neighbours outside its own."""
        lemmas = list(map(self._lemma, forms, tags))
        for start, end in paragraphs if None in lemmas else ():
            for index in (index for index in range(start, end) if lemmas[index] is None):
                near = range(max(index - 1, start), min(index + 1 + _FOLLOWING_WORDS, end))
                context = [TaggedForm.of(forms[at], *tags[at]).composed() for at in near]
                lemmas[index] = self._lemma_in_context(context, near.index(index))
        return lemmas  # type: ignore[return-value]

    def to_bytes(self) -> bytes:
        return formats.pack(dict(self._stored), compress=True)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Lemmatizer":
        return cls(formats.unpack(data, "The lemmatizer"))

    def _lemma_alone(self, form: str, tag: Tag) -> str | None:
        return self._lemma_of(TaggedForm.of(form, *tag).composed())

    def _lemma_of(self, word: TaggedForm) -> str | None:
        """None if the neighbours decide."""
        corrections = self._stored["corrections"]
        if corrections and (corrected := corrections.get(_correction_key(word))):
            return corrected
        if (lower := word.lowered()) in self._ambiguous:
            return None
        return self._recased(word, self._seen_lower.get(lower) or self._guesser.guess(lower))

    def _lemma_in_context(self, words: list[TaggedForm], index: int) -> str:
        lemmas = self._ambiguous[words[index].lowered()]
        best = self._by_context.best(_context_features(words, index, lemmas))
        return self._recased(words[index], lemmas[best])

    def _recased(self, word: TaggedForm, lower_lemma: str) -> str:
        seen = self._seen.get(word, "")
        return seen if seen.lower() == lower_lemma else self._casing.restore(word, lower_lemma)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _correction_key(word: TaggedForm) -> str:
    """Without the finer tags, which a user's examples may lack."""
    return f"{word.upos} {word.form}"


def _lowered(seen: Mapping[TaggedForm, str]) -> dict[TaggedForm, str]:
    """Of forms that differ in case alone, the last decides."""
    return {word.lowered(): lemma.lower() for word, lemma in seen.items()}


def _ambiguous(counts: Counter[tuple[TaggedForm, str]]) -> dict[TaggedForm, list[str]]:
    """The words that have several lemmas under the same tags, as `'s` has. In lower case."""
    by_word: dict[TaggedForm, Counter[str]] = defaultdict(Counter)
    for (word, lemma), count in counts.items():
        by_word[word.lowered()][lemma.lower()] += count
    common = {
        word: [lemma for lemma, count in lemmas.most_common() if count >= _LEAST_USES]
        for word, lemmas in by_word.items()
    }
    return {word: lemmas for word, lemmas in common.items() if len(lemmas) > 1}


def _learn_contexts(texts: Sequence[GoldText], ambiguous: Mapping[TaggedForm, list[str]]) -> Ranker:
    choices = []
    for text in texts:
        words = [word for word, _ in text]
        for index, (word, lemma) in enumerate(text):
            if lemma.lower() in (lemmas := ambiguous.get(word.lowered(), [])):
                features = _context_features(words, index, lemmas)
                choices.append(Choice(features, lemmas.index(lemma.lower())))
    return Ranker.trained(choices)


def _context_features(words: Sequence[TaggedForm], index: int, lemmas: list[str]) -> list[Features]:
    nothing = TaggedForm("", "", "")
    before = words[index - 1] if index else nothing
    following = words[index + 1 : index + 1 + _FOLLOWING_WORDS]
    after = next(iter(following), nothing)
    verb = next((word for word in following if word.upos in ("VERB", "AUX")), nothing)
    views = ["", before.form.lower(), before.upos, after.form.lower(), after.upos, after.details]
    views += [verb.form.lower(), verb.details]
    return [[f"{lemma} {number} {view}" for number, view in enumerate(views)] for lemma in lemmas]
