"""The multiword tokens that the treebank has, such as French `du`, and their words.

A token takes its reading from the treebank. Where it has several, as French `des` and Portuguese
`nos` do, a linear model chooses by the two tokens on each side and their likely word classes. It
also learns from commoner words that stand in the same places (`Likeness` in `lang/facts.py`).
"""

import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise

from ..doc.words import plain_typography
from ..lang import facts_of
from ..lang.facts import Pieces
from ..ranker import Choice, Features, Ranker
from .gold_tokens import GoldToken
from .v1.perceptron import DEFAULT_MARGIN
from .word_classes import WordClasses

_AS_IT_IS = ""  # the reading of a token as one plain word
_COMMONEST = "commonest"  # the feature of a token's first reading
# A reading marked Typo=Yes must occur this often to be learned, or else one "bakers" for "baker's"
# would cut every plural. The lower limit is for a token that is no word by itself.
_LEAST_TYPOS, _LEAST_TYPOS_OF_NO_WORD = 6, 2


@dataclass
class Expansions:
    # By lower-cased token, its readings, commonest first. A reading is forms with tabs between.
    readings: dict[str, list[str]]
    by_context: Ranker  # chooses among several
    classes: WordClasses

    def __contains__(self, surface: str) -> bool:
        return _key(surface) in self.readings

    @classmethod
    def learn(cls, texts: Sequence[Sequence[GoldToken]], language: str = "") -> "Expansions":
        """Count the readings, and train the model. With a `language`, it uses word classes."""
        readings, choices = _count_readings(texts), []
        has_choices = language and any(len(options) > 1 for options in readings.values())
        classes = WordClasses.learn(language, chain.from_iterable(texts) if has_choices else ())
        for text in texts:
            tokens = [token.pieces for token in text]
            for index in range(len(text)):
                for surface, reading in _lessons(text, index, language):
                    if len(options := readings.get(surface, [])) > 1 and reading in options:
                        features = _context_features(surface, tokens, index, classes)
                        choices.append(
                            Choice(_by_reading(features, options), options.index(reading))
                        )
        return cls(readings, Ranker.trained(choices), classes)

    @classmethod
    def stored(
        cls, readings: dict[str, list[str]], weights: dict, classes: WordClasses
    ) -> "Expansions":
        """Read stored expansions. Formats 1 and 2 have a perceptron's weights, by feature and then
        by reading.
        """
        if all(isinstance(weight, dict) for weight in weights.values()):
            weights = {_COMMONEST: DEFAULT_MARGIN} | {
                f"{feature}\t{reading}": weight
                for feature in weights
                for reading, weight in weights[feature].items()
            }
        return cls(readings, Ranker(weights), classes)

    def reading_of(self, tokens: Sequence[Pieces], index: int) -> Pieces:
        """The lower-cased words that the token at `index` stands for there, or () for itself."""
        surface = "".join(tokens[index])
        options = self.readings.get(_key(surface), [_AS_IT_IS])
        reading = options[0]
        if len(options) > 1:
            features = _context_features(_key(surface), tokens, index, self.classes)
            reading = options[self.by_context.best(_by_reading(features, options))]
        words = tuple(reading.split("\t"))
        return () if reading == _AS_IT_IS or len(words) > len(surface) else words


def recased(surface: str, words: Pieces) -> Pieces:
    """Give lower-cased words the case and the typography of the token that they stand for."""
    composed = unicodedata.normalize("NFC", surface)
    if "".join(words) == _key(composed):
        # İ is two characters in lower case.
        starts = [0, *accumulate(len(_key(character)) for character in composed)]
        bounds = (bisect_left(starts, at) for at in accumulate(map(len, words), initial=0))
        if all(pieces := tuple(composed[start:end] for start, end in pairwise(bounds))):
            return pieces
    if surface.isupper():
        return tuple(word.upper() for word in words)
    return (words[0].capitalize() if surface[0].isupper() else words[0], *words[1:])


def _key(text: str) -> str:
    return plain_typography(text).lower()


def _reading(token: GoldToken) -> str:
    return _key("\t".join(token.forms)) if len(token.forms) > 1 else _AS_IT_IS


def _lessons(text: Sequence[GoldToken], index: int, language: str) -> Iterator[tuple[str, str]]:
    """The tokens and readings that the context at `index` is a training example for."""
    token, following = text[index], text[min(index + 1, len(text) - 1)]
    surface = _key("".join(token.pieces))
    yield surface, _reading(token)
    for like in facts_of(language).likenesses:
        if (
            token.upos == like.upos
            and surface in like.others
            and like.next_upos in ("", following.upos)
        ):
            yield like.token, "\t".join(like.words)


def _count_readings(texts: Sequence[Sequence[GoldToken]]) -> dict[str, list[str]]:
    """The readings of each token that is ever split, commonest first."""
    tokens = (token for text in texts for token in text)
    seen = Counter(
        (_key("".join(token.pieces)), _reading(token), token.is_typo) for token in tokens
    )
    by_surface: dict[str, Counter[str]] = defaultdict(Counter)
    for (surface, reading, is_typo), count in seen.items():
        if is_typo and reading == _AS_IT_IS and "'" in surface:  # a stray `it's` for `its`
            continue
        is_word = (surface, _AS_IT_IS, False) in seen
        least = _LEAST_TYPOS if is_word else _LEAST_TYPOS_OF_NO_WORD
        by_surface[surface][_AS_IT_IS if is_typo and count < least else reading] += count
    return {
        surface: [reading for reading, _ in counts.most_common()]
        for surface, counts in by_surface.items()
        if any(counts)
    }


def _by_reading(features: list[str], readings: list[str]) -> list[Features]:
    """One candidate for each reading, whose features are paired with that reading."""
    candidates = [[f"{feature}\t{reading}" for feature in features] for reading in readings]
    candidates[0].append(_COMMONEST)
    return list(candidates)


def _context_features(
    token: str, tokens: Sequence[Pieces], index: int, classes: WordClasses
) -> list[str]:
    """The token, paired with views of the two tokens on each side of `index`.

    A view's number is its stored key, so a new view goes at the end.
    """
    earlier, before, _, after, later = (
        "".join(tokens[at]).lower() if 0 <= at < len(tokens) else ""
        for at in range(index - 2, index + 3)
    )
    to_the_left = before, before[-1:], before[-2:], before[-3:], earlier, f"{earlier} {before[-2:]}"
    (left, lemma), (right, _) = classes.describe(before), classes.describe(after)
    by_class = left, right, f"{left} {right}", lemma, f"{classes.describe(earlier)[0]} {left}"
    views = "", *to_the_left, after, after[-2:], later, *by_class, after[-1:]
    return [f"{number} {token} {view}" for number, view in enumerate(views)]
