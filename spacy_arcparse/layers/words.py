"""What the networks read from Docs."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDX, LENGTH, ORTH, POS
from spacy.parts_of_speech import ADJ
from spacy.tokens import Doc

from ..errors import InputError
from ..nn.blocks import UPOS_IDS
from ..nn.layout import Indices as Indices

# The Token extension that holds [form, length of the token's text] where the two differ.
FORM_STORE = "arcparse_form"
_PLAIN_TYPOGRAPHY = str.maketrans("‘’ʼ“”„\u2010\u2011", "'''\"\"\"--")


class Words(NamedTuple):
    """The tokens of a batch that are not whitespace."""

    rows: Indices  # [words], among all the batch's tokens
    types: Indices  # [words], into `forms`
    forms: list[str]
    paragraphs: list[tuple[int, int]]  # ranges of words; each Doc and each blank line starts one


def read_words(docs: Sequence[Doc]) -> Words:
    hashes = np.concatenate([_form_hashes(doc) for doc in docs]).tolist()
    places = {key: place for place, key in enumerate(dict.fromkeys(hashes))}
    forms = list(map(docs[0].vocab.strings.__getitem__, places))
    types = np.fromiter(map(places.__getitem__, hashes), np.int64, len(hashes))
    rows, edges = np.arange(len(types)), [0, *accumulate(map(len, docs))]
    if spaces := [place for place, form in enumerate(forms) if form.isspace()]:
        breaks = [place for place in spaces if _is_paragraph_break(forms[place])]
        rows = np.flatnonzero(~np.isin(types, spaces))
        edges = np.searchsorted(
            rows, edges + np.flatnonzero(np.isin(types, breaks)).tolist()
        ).tolist()
    return Words(rows, types[rows], forms, list(pairwise(sorted(set(edges)))))


def stored_entries(doc: Doc, name: str) -> dict[int, Any]:
    """The values of one Token extension, by character offset."""
    return {
        key[2]: value
        for key, value in doc.user_data.items()
        if type(key) is tuple and name in key and key[:2] == ("._.", name) and value is not None
    }


def _form_hashes(doc: Doc) -> NDArray[np.uint64]:
    """Each token's form: its text, unless it is a slice of a multiword token."""
    hashes = doc.to_array(ORTH).reshape(-1)
    if stored := stored_entries(doc, FORM_STORE):
        for index, (offset, length) in enumerate(doc.to_array([IDX, LENGTH]).tolist()):
            if offset in stored and stored[offset][1] == length:
                hashes[index] = doc.vocab.strings.add(stored[offset][0])
    return hashes


def plain_typography(text: str) -> str:
    """Curly quotes and typeset hyphens as a keyboard has them, character for character."""
    return text if text.isascii() else text.translate(_PLAIN_TYPOGRAPHY)


def _is_paragraph_break(text: str) -> bool:
    return max(text.count("\n"), text.count("\r")) > 1 or "\u2029" in text


def upos_ids(docs: Sequence[Doc]) -> Indices:
    """[tokens], for a network that was told to read UPOS."""
    for doc in docs:
        if not doc.has_annotation("POS") and doc.text.strip():
            raise InputError(
                "This model reads UPOS tags, and the input has none. Give it tagged words, or put "
                "a morphologizer before it (in training, also in annotating_components)."
            )
    tags = np.concatenate([doc.to_array(POS).reshape(-1) for doc in docs]).astype(np.int64)
    return (tags - ADJ + 1).clip(0, UPOS_IDS - 1)
