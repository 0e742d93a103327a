"""The language of the input: as a column gives it, or plainly not the pipeline's."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import attrgetter
from typing import TYPE_CHECKING

import regex

from ..errors import InputError
from ..files.text import Passage
from ..lang import facts_of
from ..pretrained.catalogue import LANGUAGES, language_code, why_unknown
from ..treebank.reader import OnInvalid, map_valid
from ..treebank.sentence import Sentence

if TYPE_CHECKING:
    from spacy.language import Language

LANGUAGE_COMMENT = "lang"
_WORDS = regex.compile(r"(?<![\w@#/.-])\p{L}[\p{L}\p{M}]*(?![\w@/-]|\.\w)")  # not in an address
_SAMPLE_WORDS = 400
_LEAST_LETTERS = 10  # in words without a capital, since names may come from any language
# The identifier takes a second and 100 MB. It is not loaded with this share of the language's stop
# words, or of words in the pipeline's dictionary.
_STOP_WORD_SHARE, _LISTED_SHARE = 0.4, 0.9
# In log probability for each root of the sample's bytes, as the identifier scales its own scores.
_LEAST_MARGIN = 3.0


def routed(
    passages: Iterable[Passage], source: str, of_model: str | None, on_invalid: OnInvalid | None
) -> Iterator[Passage]:
    """Each with the name of its language's pipeline, or with None for the chosen model. That
    takes the rows in its own language, `of_model`, and those that give none."""

    def route(row: list[Passage]) -> list[Passage]:
        if (written := row[0].language) is None:
            return row
        code = language_code(written) or of_model
        if code is None or code not in (*LANGUAGES, of_model):
            cause = why_unknown(code) if code else "it is blank; --model would parse such rows"
            raise InputError.at(source, row[0].line, f"the language {written[:40]!r}: {cause}")
        row[0] = row[0]._replace(comments=(*row[0].comments, f"# {LANGUAGE_COMMENT} = {code}"))
        return [passage._replace(language=None if code == of_model else code) for passage in row]

    rows = (list(row) for _, row in groupby(passages, attrgetter("line")))
    return (passage for row in map_valid(route, rows, on_invalid) for passage in row)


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
