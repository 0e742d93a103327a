"""Splitting a multiword token that the treebank does not have, by the affixes of those it has.

Each multiword token of the treebank is analysed as a host word with a prefix and a suffix, which
stand for its other words. A new token has one reading for each pair of known affixes that fits it,
and one that leaves it whole. A linear model chooses, by the affixes, by the host's letters, and by
whether the treebank or the dictionary knows the host. It sees no context.

This is the model that splits clitics off new words, as in English `mustn't`. It is empty where
the language's own rule for clitics is in use (`grammar.py`).
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..lang.clitics import without_acute
from ..lang.dictionary import Dictionary, dictionary_of
from ..lang.facts import Pieces
from ..ranker import Choice, Features, Ranker
from .vocabulary import Vocabulary

_LEAST_TYPES = 3  # an affix is learned if this many different tokens have it
_LONGEST_AFFIX = 12  # in characters; it limits the look-ups for a token

# The keys of the model's features. Pipelines store them, so the values must not change.
_KNOWN_AND_SIDES = "a"  # whether the treebank has the host, and which sides have an affix
_KNOWN_AND_LENGTH = "b"
_HOST = "c"
_HOST_FIRST_2 = "d"
_HOST_FIRST_3 = "e"
_HOST_LAST_2 = "f"
_HOST_LAST_3 = "g"
_HOST_OUTLINE = "h"  # its first letter, its length and its last two letters
_KNOWN_STEMS = "i"  # whether the treebank has the host less one or two letters
_HOST_SYMBOL = "j"
_LISTED = "k"  # what the dictionary makes of the host
_LISTED_AND_LENGTH = "l"
_KINSHIP = "m"  # whether the host and the whole token share a lemma
_KINSHIP_AND_AFFIXES = "n"
# An affix paired with one view of the host. The view's number follows the key, so a new view goes
# at the end of its list.
_PREFIX_VIEW = "p"
_SUFFIX_VIEW = "s"


class Affix(NamedTuple):
    """The start or the end of a token, and the words that it stands for."""

    text: str = ""
    words: Pieces = ()
    # Only a suffix has these: what the host gets in its place, and whether the host loses an acute
    # accent, which Spanish writes on a verb that a clitic lengthens.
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
    """The learned affixes, and the model that chooses among them. All text is in lower case."""

    def __init__(
        self,
        prefixes: Sequence[Sequence],
        suffixes: Sequence[Sequence],
        model: Ranker,
        language: str,
    ) -> None:
        self.language = language
        self.prefixes, self.suffixes = _as_affixes(prefixes), _as_affixes(suffixes)
        self.model = model
        self._by_start, self._by_end = _by_text(self.prefixes), _by_text(self.suffixes)
        self._starts, self._ends = tuple(self._by_start), tuple(self._by_end)

    @classmethod
    def learn(
        cls, folds: Sequence[tuple[Vocabulary, set[tuple[str, Pieces]]]], language: str
    ) -> "AffixSplitter":
        """A fold is the vocabulary of the other folds, and its own tokens with their words."""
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
        """The words that the token stands for. A plain word gives only itself."""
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
            [
                *_treebank_features(reading, vocabulary),
                *_dictionary_features(token, reading, dictionary),
            ]
            for reading in readings
        ]

    def _readings(self, token: str) -> Iterator[_Reading]:
        """Every way to take known affixes off the token. The first leaves it whole."""
        sizes = range(1, min(len(token), _LONGEST_AFFIX + 1))
        prefixes = [affix for size in sizes for affix in self._by_start.get(token[:size], ())]
        suffixes = [affix for size in sizes for affix in self._by_end.get(token[-size:], ())]
        for prefix in (Affix(), *prefixes):
            for suffix in (Affix(), *suffixes):
                if len(prefix.text) + len(suffix.text) < len(token):
                    stem = token[len(prefix.text) : len(token) - len(suffix.text)]
                    stem = without_acute(stem) if suffix.drops_accent else stem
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
    """Read a multiword token of the treebank as a prefix, a host and a suffix.

    The host is the first word if the last is a clitic such as `'s` or `n't`, and else the longest.
    """
    place = 0 if words[-1].startswith(("'", "n'")) else words.index(max(words, key=len))
    host, before = words[place], "".join(words[:place])
    start = len(before) if token.startswith(before) else max(token.find(host[:3]), 0)
    rest, plain_rest = token[start:], without_acute(token[start:])
    drops_accent = not rest.startswith(host) and plain_rest.startswith(host)
    kept = len(os.path.commonprefix([plain_rest if drops_accent else rest, host]))
    suffix = Affix(rest[kept:], words[place + 1 :], host[kept:], drops_accent)
    return _Reading(Affix(token[:start], words[:place]), host, suffix)


def _dictionary_features(token: str, reading: _Reading, dictionary: Dictionary) -> Features:
    if not dictionary:
        return []
    host, kind = reading.host, f"{bool(reading.prefix.words)} {bool(reading.suffix.words)}"
    whole, own = (
        "lemma" if dictionary.headwords(word) else word in dictionary for word in (token, host)
    )
    is_akin = bool(set(dictionary.lemmas(token)) & set(dictionary.lemmas(host)))
    kinship = f"{own} {whole} {is_akin}"
    return [
        f"{_LISTED} {own} {kind}",
        f"{_LISTED_AND_LENGTH} {own} {min(len(host), 7)} {kind}",
        f"{_KINSHIP} {kinship} {kind}",
        f"{_KINSHIP_AND_AFFIXES} {kinship} {reading.prefix.text} {reading.suffix.text}",
    ]


def _treebank_features(reading: _Reading, vocabulary: Vocabulary) -> Features:
    host = reading.host
    prefix, suffix = " ".join(reading.prefix.words), str(tuple(reading.suffix))
    known, size = host in vocabulary, min(len(host), 7)
    symbols = "".join(character for character in host if not character.isalnum())
    features = [
        f"{_KNOWN_AND_SIDES} {known} {bool(prefix)} {bool(reading.suffix.words)}",
        f"{_KNOWN_AND_LENGTH} {known} {size}",
        f"{_HOST} {host}",
        f"{_HOST_FIRST_2} {host[:2]}",
        f"{_HOST_FIRST_3} {host[:3]}",
        f"{_HOST_LAST_2} {host[-2:]}",
        f"{_HOST_LAST_3} {host[-3:]}",
        f"{_HOST_OUTLINE} {host[:1]} {size} {host[-2:]}",
        f"{_KNOWN_STEMS} {host[:-2] in vocabulary} {host[:-1] in vocabulary} {known} {size}",
        f"{_HOST_SYMBOL} {symbols[-1:]}",
    ]
    if prefix:
        views = "", known, size, host[:1], host[:2], host[-2:]
        features += [f"{_PREFIX_VIEW}{number} {prefix} {view}" for number, view in enumerate(views)]
    if reading.suffix.words:
        views = "", known, size, host[-1:], host[-2:], host[-3:]
        features += [f"{_SUFFIX_VIEW}{number} {suffix} {view}" for number, view in enumerate(views)]
    return features
