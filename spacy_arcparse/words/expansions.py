"""The tokens that stand for several words, such as French `du`."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..arrays import slices
from ..doc.words import plain_typography
from .gold_tokens import GoldToken, Pieces
from .perceptron import Perceptron, Sample

_AS_IT_IS = ""
# A rarer misspelling teaches no expansion: one "bakers" for "baker's" would cut the plural.
_LEAST_TYPOS, _LEAST_TYPOS_OF_NO_WORD = 6, 2


@dataclass
class Expansions:
    # By lower-cased token, its readings, commonest first. A reading is forms with tabs between.
    readings: dict[str, list[str]]
    by_context: Perceptron  # chooses among several

    def __contains__(self, surface: str) -> bool:
        return _key(surface) in self.readings

    @classmethod
    def learn(cls, texts: Sequence[Sequence[GoldToken]]) -> "Expansions":
        readings, samples = _count_readings(texts), []
        for text in texts:
            tokens = [token.pieces for token in text]
            for index, token in enumerate(text):
                options = readings.get(_key("".join(token.pieces)), [])
                if len(options) > 1 and _reading(token) in options:
                    features = _context_features(tokens, index)
                    samples.append(Sample(features, options, options[0], _reading(token)))
        return cls(readings, Perceptron.trained(samples))

    def reading_of(self, tokens: Sequence[Pieces], index: int) -> Pieces:
        """The lower-cased words that the token at `index` stands for there, or () for itself."""
        surface = "".join(tokens[index])
        options = self.readings.get(_key(surface), [_AS_IT_IS])
        reading = options[0]
        if len(options) > 1:
            reading = self.by_context.choose(_context_features(tokens, index), options, reading)
        words = tuple(reading.split("\t"))
        return () if reading == _AS_IT_IS or len(words) > len(surface) else words


def recased(surface: str, words: Pieces) -> Pieces:
    """Lower-cased words in the case and the spelling of their token."""
    composed = unicodedata.normalize("NFC", surface)
    if "".join(words) == _key(composed) and len(_key(composed)) == len(composed):
        return tuple(composed[span] for span in slices(map(len, words)))
    if surface.isupper():
        return tuple(word.upper() for word in words)
    return (words[0].capitalize() if surface[0].isupper() else words[0], *words[1:])


def _key(text: str) -> str:
    return plain_typography(text).lower()


def _reading(token: GoldToken) -> str:
    return _key("\t".join(token.forms)) if len(token.forms) > 1 else _AS_IT_IS


def _count_readings(texts: Sequence[Sequence[GoldToken]]) -> dict[str, list[str]]:
    tokens = (token for text in texts for token in text)
    seen = Counter(
        (_key("".join(token.pieces)), _reading(token), token.is_typo) for token in tokens
    )
    by_surface: dict[str, Counter[str]] = defaultdict(Counter)
    for (surface, reading, is_typo), count in seen.items():
        is_word = (surface, _AS_IT_IS, False) in seen
        least = _LEAST_TYPOS if is_word else _LEAST_TYPOS_OF_NO_WORD
        by_surface[surface][_AS_IT_IS if is_typo and count < least else reading] += count
    return {
        surface: [reading for reading, _ in counts.most_common()]
        for surface, counts in by_surface.items()
        if any(counts)
    }


def _context_features(tokens: Sequence[Pieces], index: int) -> list[str]:
    """The token at `index`, paired with views of the two tokens on each side."""
    earlier, before, token, after, later = (
        "".join(tokens[at]).lower() if 0 <= at < len(tokens) else ""
        for at in range(index - 2, index + 3)
    )
    to_the_left = before, before[-1:], before[-2:], before[-3:], earlier, f"{earlier} {before[-2:]}"
    views = "", *to_the_left, after, after[-2:], later
    return [f"{number} {token} {view}" for number, view in enumerate(views)]
