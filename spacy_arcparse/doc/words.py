"""The words of a batch of Docs, which are its tokens less the whitespace, and their forms.

Each distinct form is listed once, so that an encoder does its work once for each. `normalize`
brings a form into the typography that the models were trained on.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDX, LENGTH, ORTH
from spacy.tokens import Doc

from ..arrays import Indices
from . import storage
from .multiword import StoredForm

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


def read_words(docs: Sequence[Doc]) -> Words:
    hashes = np.concatenate([form_hashes(doc) for doc in docs]).tolist()
    type_of = {key: number for number, key in enumerate(dict.fromkeys(hashes))}
    forms = list(map(docs[0].vocab.strings.__getitem__, type_of))
    types = np.fromiter(map(type_of.__getitem__, hashes), np.int64, len(hashes))
    rows, paragraph_edges = np.arange(len(types)), [0, *accumulate(map(len, docs))]
    if spaces := [number for number, form in enumerate(forms) if form.isspace()]:
        breaks = [number for number in spaces if is_paragraph_break(forms[number])]
        break_rows = np.flatnonzero(np.isin(types, breaks)).tolist()
        rows = np.flatnonzero(~np.isin(types, spaces))
        paragraph_edges = np.searchsorted(rows, paragraph_edges + break_rows).tolist()
    return Words(rows, types[rows], forms, list(pairwise(sorted(set(paragraph_edges)))))


def form_hashes(doc: Doc) -> FormHashes:
    """[tokens]: each token's form, which is its text unless it is a slice of a multiword token."""
    hashes = doc.to_array(ORTH).reshape(-1)
    if not (entries := storage.entries(doc, storage.FORM)):
        return hashes
    offsets, lengths = doc.to_array([IDX, LENGTH]).view(np.int64).T
    for index, (offset, entry) in zip(
        offsets.searchsorted(list(entries)).tolist(), entries.items(), strict=True
    ):
        stored = StoredForm(*entry)
        if index < len(hashes) and (offsets[index], lengths[index]) == (offset, stored.length):
            hashes[index] = doc.vocab.strings.add(stored.form)
    return hashes


def plain_typography(text: str) -> str:
    """The text with curly quotes and typeset hyphens as a keyboard has them. Offsets stay valid."""
    return text if text.isascii() or not _find_typeset(text) else text.translate(_PLAIN_TYPOGRAPHY)


def is_paragraph_break(whitespace: str) -> bool:
    """Whether the whitespace holds a blank line, or Unicode's paragraph separator."""
    return max(whitespace.count("\n"), whitespace.count("\r")) > 1 or "\u2029" in whitespace


def normalize(text: str) -> str:
    """The text as the models read it: with composed accents, and plain quotes and hyphens."""
    return text if text.isascii() else plain_typography(unicodedata.normalize("NFC", text))
