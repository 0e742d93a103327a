"""The XPOS of curly quotes, which is looked up and not predicted.

A treebank may tag opening and closing quotes differently. A curly quote shows which it is, but the
encoders read it as a straight one, so the network cannot see that.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from spacy.attrs import TAG
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ...doc.words import Words
from .tags import COLUMNS, Columns

_CURLY_QUOTES = ("“", "”", "„", "‘", "’")
# A quote's XPOS is looked up if it has that XPOS this often, and in this share of its uses.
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
    """Give each curly quote that has no XPOS its usual one, in place in `given` [words, column]."""
    if not quote_tags:
        return
    xpos = given[:, COLUMNS.index(TAG)]
    for quote in quote_tags.keys() & words.forms:
        is_untagged = (words.types == words.forms.index(quote)) & (xpos == 0)
        xpos[is_untagged] = get_string_id(quote_tags[quote])
