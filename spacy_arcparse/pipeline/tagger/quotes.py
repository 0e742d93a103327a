"""Encoders read curly quotes as straight ones, so the XPOS that a quote's shape tells is fixed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from spacy.attrs import TAG
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ...doc.words import Words
from .tags import COLUMNS, Columns

_CURLY_QUOTES = ("“", "”", "„", "‘", "’")
_LEAST_USES, _LEAST_SHARE = 3, 0.9


def learn_quote_tags(references: Iterable[Doc]) -> dict[str, str]:
    """The XPOS of each curly quote that nearly always has the same one."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for token in (token for doc in references for token in doc if token.text in _CURLY_QUOTES):
        counts[token.text][token.tag_] += 1
    return {
        quote: xpos
        for quote, of_quote in counts.items()
        for xpos, count in of_quote.items()
        if xpos and count >= max(_LEAST_USES, _LEAST_SHARE * of_quote.total())
    }


def fill_in_quote_tags(given: Columns, words: Words, quote_tags: Mapping[str, str]) -> None:
    """given [words, column], in place."""
    xpos = given[:, COLUMNS.index(TAG)]
    for quote in quote_tags.keys() & words.forms if quote_tags else ():
        is_open = (words.types == words.forms.index(quote)) & (xpos == 0)
        xpos[is_open] = get_string_id(quote_tags[quote])
