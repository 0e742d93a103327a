"""The words of a batch of Docs, which are its tokens less the whitespace, and their forms.

Each distinct form is listed once, so that an encoder does its work once for each. `normalize`
brings a form into the typography that the models were trained on.
"""

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.strings import StringStore

from ..arrays import Indices, number_distinct

FormHashes = NDArray[np.uint64]
_TYPESET = "‘’ʼ“”„\u2010\u2011"
_PLAIN_TYPOGRAPHY = str.maketrans(_TYPESET, "'''\"\"\"--")
_find_typeset = re.compile(f"[{_TYPESET}]").search  # far quicker than `translate` is


class Words(NamedTuple):
    """A batch's words. A type is a distinct form, given by its index in `forms`."""

    rows: Indices  # [words], among all the batch's tokens
    types: Indices  # [words], into `forms`
    forms: list[str]
    paragraphs: list[tuple[int, int]]  # ranges of words; each Doc and each blank line starts one

    def form_of_each(self) -> list[str]:
        return list(map(self.forms.__getitem__, self.types.tolist()))

    def places(self, rows: Indices) -> Indices:
        """The numbers among the words of the tokens in these rows, which must be words."""
        is_each_token_a_word = self.rows[-1] == len(self.rows) - 1
        return rows if is_each_token_a_word else self.rows.searchsorted(rows)


def read_words(form_hashes: FormHashes, bounds: list[int], strings: StringStore) -> Words:
    """The words of a batch, from the form of each token [tokens]. `bounds` has the first token of
    each Doc, and then the number of tokens."""
    hashes, types = number_distinct(form_hashes.tolist())
    forms = list(map(strings.__getitem__, hashes))
    rows, paragraph_edges = np.arange(len(types)), bounds
    if any(map(str.isspace, forms)):
        spaces = [number for number, form in enumerate(forms) if form.isspace()]
        breaks = [number for number in spaces if is_paragraph_break(forms[number])]
        break_rows = np.flatnonzero(np.isin(types, breaks)).tolist()
        rows = np.flatnonzero(~np.isin(types, spaces))
        paragraph_edges = np.searchsorted(rows, paragraph_edges + break_rows).tolist()
    return Words(rows, types[rows], forms, list(pairwise(sorted(set(paragraph_edges)))))


def plain_typography(text: str) -> str:
    """The text with curly quotes and typeset hyphens as a keyboard has them. Offsets stay valid."""
    return text if text.isascii() or not _find_typeset(text) else text.translate(_PLAIN_TYPOGRAPHY)


def is_paragraph_break(whitespace: str) -> bool:
    """Whether the whitespace holds a blank line, or Unicode's paragraph separator."""
    return max(whitespace.count("\n"), whitespace.count("\r")) > 1 or "\u2029" in whitespace


def normalize(text: str) -> str:
    """The text as the models read it: with composed accents, and plain quotes and hyphens."""
    return text if text.isascii() else plain_typography(unicodedata.normalize("NFC", text))
