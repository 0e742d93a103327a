"""Splitting a multiword token that the treebank does not have, by the affixes of those it has."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..lang.dictionary import Dictionary, dictionary_of
from ..lang.facts import Pieces
from ..ranker import Choice, Features, Ranker
from .vocabulary import Vocabulary

_LEAST_TYPES = 3  # of tokens that must have an affix
_LONGEST_AFFIX = 12


class Affix(NamedTuple):
    """The start or the end of a token, and the words that it stands for."""

    text: str = ""
    words: Pieces = ()
    # Of a suffix alone: what the host gets in place of it, and whether the host loses its accent.
    host_ending: str = ""
    drops_accent: bool = False


class _Reading(NamedTuple):
    prefix: Affix
    host: str
    suffix: Affix

    @property
    def words(self) -> Pieces:
        return (*self.prefix.words, self.host, *self.suffix.words)


class AffixSplitter:
    """Tokens and words are in lower case here."""

    def __init__(
        self,
        prefixes: Sequence[Sequence],
        suffixes: Sequence[Sequence],
        model: Ranker,
        language: str,
    ) -> None:
        self.language = language
        self.prefixes, self.suffixes, self.model = (
            _as_affixes(prefixes),
            _as_affixes(suffixes),
            model,
        )
        self._by_start, self._by_end = _by_text(self.prefixes), _by_text(self.suffixes)
        self._starts, self._ends = tuple(self._by_start), tuple(self._by_end)

    @classmethod
    def learn(
        cls, folds: Sequence[tuple[Vocabulary, set[tuple[str, Pieces]]]], language: str
    ) -> "AffixSplitter":
        """Each fold's tokens with their words, and the vocabulary of the other folds."""
        types = sorted(set().union(*(tokens for _, tokens in folds)))
        readings = [_analyse(token, words) for token, words in types if len(words) > 1]
        prefixes = Counter(reading.prefix for reading in readings if reading.prefix.words)
        suffixes = Counter(reading.suffix for reading in readings if reading.suffix.words)
        splitter = cls(_common(prefixes), _common(suffixes), Ranker(), language)
        choices = []
        for vocabulary, tokens in folds:
            for token, words in sorted(tokens):
                candidates = list(splitter._readings(token))
                options = [reading.words for reading in candidates]
                if len(options) > 1 and words in options:
                    features = splitter._features(candidates, vocabulary)
                    choices.append(Choice(features, options.index(words)))
        splitter.model = Ranker.trained(choices)
        return splitter

    def words_of(self, token: str, vocabulary: Vocabulary) -> Pieces:
        if not (token.endswith(self._ends) or token.startswith(self._starts)):
            return (token,)
        readings = list(self._readings(token))
        for prefix, host, suffix in readings:
            # Clitics may be stacked, as in "shouldn't've", which few treebanks show.
            is_stacked = "'" in host and suffix.text.startswith("'") and not prefix.text
            if is_stacked and len(words := self.words_of(host, vocabulary)) > 1:
                return (*words, *suffix.words)
        best = self.model.best(self._features(readings, vocabulary))
        return readings[best].words

    def _features(self, readings: list[_Reading], vocabulary: Vocabulary) -> list[Features]:
        dictionary, token = dictionary_of(self.language), readings[0].host
        return [
            [*_features(reading, vocabulary), *_dictionary_features(token, reading, dictionary)]
            for reading in readings
        ]

    def _readings(self, token: str) -> Iterator[_Reading]:
        """The first leaves it whole."""
        sizes = range(1, min(len(token), _LONGEST_AFFIX + 1))
        prefixes = [affix for size in sizes for affix in self._by_start.get(token[:size], ())]
        suffixes = [affix for size in sizes for affix in self._by_end.get(token[-size:], ())]
        for prefix in (Affix(), *prefixes):
            for suffix in (Affix(), *suffixes):
                if len(prefix.text) + len(suffix.text) < len(token):
                    stem = token[len(prefix.text) : len(token) - len(suffix.text)]
                    stem = _without_accent(stem) if suffix.drops_accent else stem
                    yield _Reading(prefix, stem + suffix.host_ending, suffix)


def _as_affixes(stored: Sequence[Sequence]) -> list[Affix]:
    return [Affix(text, tuple(words), *rest) for text, words, *rest in stored]


def _by_text(affixes: list[Affix]) -> dict[str, list[Affix]]:
    by_text = defaultdict(list)
    for affix in affixes:
        by_text[affix.text].append(affix)
    return dict(by_text)


def _common(counts: Counter[Affix]) -> list[Affix]:
    return [affix for affix, count in counts.items() if count >= _LEAST_TYPES and affix.text]


def _analyse(token: str, words: Pieces) -> _Reading:
    """The host is the first word before an apostrophe, and else the longest."""
    place = 0 if words[-1].startswith(("'", "n'")) else words.index(max(words, key=len))
    host, before = words[place], "".join(words[:place])
    start = len(before) if token.startswith(before) else max(token.find(host[:3]), 0)
    rest, plain_rest = token[start:], _without_accent(token[start:])
    drops_accent = not rest.startswith(host) and plain_rest.startswith(host)
    kept = len(os.path.commonprefix([plain_rest if drops_accent else rest, host]))
    suffix = Affix(rest[kept:], words[place + 1 :], host[kept:], drops_accent)
    return _Reading(Affix(token[:start], words[:place]), host, suffix)


def _without_accent(text: str) -> str:
    """Spanish writes one on a verb that a clitic lengthens."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).replace("\u0301", ""))


def _dictionary_features(token: str, reading: _Reading, dictionary: Dictionary) -> Features:
    if not dictionary:
        return []
    host, kind = reading.host, f"{bool(reading.prefix.words)} {bool(reading.suffix.words)}"
    whole, own = (
        "lemma" if dictionary.headwords(word) else word in dictionary for word in (token, host)
    )
    is_akin = bool(set(dictionary.lemmas(token)) & set(dictionary.lemmas(host)))
    return [
        f"k {own} {kind}",
        f"l {own} {min(len(host), 7)} {kind}",
        f"m {own} {whole} {is_akin} {kind}",
        f"n {own} {whole} {is_akin} {reading.prefix.text} {reading.suffix.text}",
    ]


def _features(reading: _Reading, vocabulary: Vocabulary) -> Features:
    host = reading.host
    prefix, suffix = " ".join(reading.prefix.words), str(tuple(reading.suffix))
    known, size = host in vocabulary, min(len(host), 7)
    features = [
        f"a {known} {bool(prefix)} {bool(reading.suffix.words)}",
        f"b {known} {size}",
        f"c {host}",
        f"d {host[:2]}",
        f"e {host[:3]}",
        f"f {host[-2:]}",
        f"g {host[-3:]}",
        f"h {host[:1]} {size} {host[-2:]}",
        f"i {host[:-2] in vocabulary} {host[:-1] in vocabulary} {known} {size}",
        f"j {''.join(character for character in host if not character.isalnum())[-1:]}",
    ]
    if prefix:
        views = "", known, size, host[:1], host[:2], host[-2:]
        features += [f"p{number} {prefix} {view}" for number, view in enumerate(views)]
    if reading.suffix.words:
        views = "", known, size, host[-1:], host[-2:], host[-3:]
        features += [f"s{number} {suffix} {view}" for number, view in enumerate(views)]
    return features
