"""Noticing text that is plainly not in a pipeline's language."""

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

import regex

from ..files.text import Passage
from ..treebank.sentence import Sentence

if TYPE_CHECKING:
    from spacy.language import Language

_WORDS = regex.compile(r"(?<![\w@#/.-])\p{L}[\p{L}\p{M}]*(?![\w@/-]|\.\w)")  # not in an address
_SAMPLE_WORDS = 400
_LEAST_LETTERS = 10  # in words without a capital, since names may come from any language
# With this share of the language's stop words, the identifier is not loaded, which takes a second.
_STOP_WORD_SHARE = 0.4
# In log probability for each root of the sample's bytes, as the identifier scales its own scores.
_LEAST_MARGIN = 3.0
_IDENTIFIERS_CODES = {"nb": "no"}


def foreign_language(nlp: "Language", items: Iterable[Sentence | Passage]) -> str | None:
    """The code of the language that the items start in, if that is surely not the pipeline's."""
    words = list(islice((w for item in items for w in _WORDS.findall(_text(item))), _SAMPLE_WORDS))
    stop_words = sum(word.lower() in nlp.Defaults.stop_words for word in words)
    letters = sum(len(word) for word in words if not word[0].isupper())
    if letters < _LEAST_LETTERS or stop_words >= _STOP_WORD_SHARE * len(words):
        return None

    import py3langid

    sample = " ".join(words)
    scores = dict(py3langid.rank(sample))
    own, best = _IDENTIFIERS_CODES.get(nlp.lang, nlp.lang), max(scores, key=scores.__getitem__)
    margin = (scores[best] - scores.get(own, scores[best])) / len(sample.encode()) ** 0.5
    return best if margin >= _LEAST_MARGIN else None


def _text(item: Sentence | Passage) -> str:
    if isinstance(item, Passage):
        return item.text
    return " ".join(token.form for token, _ in item.tokens())
