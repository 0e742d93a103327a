"""Noticing that an input is plainly in another language than the pipeline's.

Cheap signs of the right language are tried first. Only without them is py3langid asked.
"""

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

import regex

from ..files.text import Passage
from ..lang import facts_of
from ..treebank.sentence import Sentence

if TYPE_CHECKING:
    from spacy.language import Language

_WORDS = regex.compile(r"(?<![\w@#/.-])\p{L}[\p{L}\p{M}]*(?![\w@/-]|\.\w)")  # not in an address
_SAMPLE_WORDS = 400  # only so many words from the start of an input are judged
_LEAST_LETTERS = 10  # in words without a capital, since names may come from any language
# The language identifier takes a second and 100 MB to load. It is not needed if these shares of the
# words are the pipeline's stop words, or are in its dictionary.
_STOP_WORD_SHARE, _LISTED_SHARE = 0.4, 0.9
# By how much another language must beat the pipeline's. The unit is log probability divided by the
# square root of the sample's bytes, which is how the identifier scales its own scores.
_LEAST_MARGIN = 3.0


def foreign_language(nlp: "Language", items: Iterable[Sentence | Passage]) -> str | None:
    """The code of the language that the items start in, if that is surely not the pipeline's."""
    words = list(islice((w for item in items for w in _WORDS.findall(_text(item))), _SAMPLE_WORDS))
    stop_words = sum(word.lower() in nlp.Defaults.stop_words for word in words)
    plain = [word for word in words if not word[0].isupper()]
    if sum(map(len, plain)) < _LEAST_LETTERS or stop_words >= _STOP_WORD_SHARE * len(words):
        return None
    for pipe in (pipe for _, pipe in nlp.pipeline if hasattr(pipe, "dictionary")):
        if sum(word in pipe.dictionary for word in plain) >= _LISTED_SHARE * len(plain):
            return None

    import py3langid

    sample = " ".join(words)
    scores = dict(py3langid.rank(sample))
    own, best = facts_of(nlp.lang).identifier_code or nlp.lang, max(scores, key=scores.__getitem__)
    margin = (scores[best] - scores.get(own, scores[best])) / len(sample.encode()) ** 0.5
    return best if margin >= _LEAST_MARGIN else None


def _text(item: Sentence | Passage) -> str:
    if isinstance(item, Passage):
        return item.text
    return " ".join(token.form for token, _ in item.tokens())
