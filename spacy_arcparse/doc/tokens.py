"""A batch of Docs as one run of tokens, so that array code pays its overhead once for all."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import DEP, HEAD, IDX, LEMMA, LENGTH, MORPH, ORTH, POS, SENT_START, SPACY, TAG
from spacy.tokens import Doc

from ..arrays import Indices
from . import storage
from .blocks import word_rows
from .words import FormHashes, Words, read_words

NO_HEAD = -1
# The order matters: `Tokens` takes the first seven columns by their positions.
_ATTRIBUTES = [IDX, LENGTH, ORTH, POS, SENT_START, HEAD, DEP, TAG, MORPH, LEMMA, SPACY]


class Tokens:
    """The attributes of a batch's tokens. A row is a token's index in the whole batch.

    Each Doc is read once, when this is made, with all the attributes that any of our pipes needs.
    Later changes to those attributes do not show here. There must be at least one Doc. A caller
    that has the `words` of these Docs already may set them, so that they are not listed again.
    """

    def __init__(self, docs: Sequence[Doc], *, only_forms: bool = False) -> None:
        """With `only_forms`, no more is read than `words` and `form_hashes` need, and the POS."""
        self.docs = docs
        self.bounds = [0, *accumulate(map(len, docs))]
        attributes = _ATTRIBUTES[:4] if only_forms else _ATTRIBUTES
        arrays = [doc.to_array(attributes) for doc in docs]
        self._table = np.concatenate(arrays) if len(docs) > 1 else arrays[0]  # [rows, attribute]
        columns = self._table.view(np.int64)
        self.offsets, self.lengths = columns[:, 0], columns[:, 1]
        self.syntax = columns[:, 4:7]  # [rows, 3]: SENT_START, HEAD and DEP

    def __len__(self) -> int:
        return self.bounds[-1]

    def read(self, attributes: list[int]) -> NDArray[np.uint64]:
        """The values [rows, attributes] of these attributes, which must be in _ATTRIBUTES."""
        return self._table.take(list(map(_ATTRIBUTES.index, attributes)), axis=1)

    def block_words(self) -> bytes:
        """A row of `blocks.WORD` for each word."""
        return word_rows(self._table[:, :3]).take(self.words.rows, axis=0).tobytes()

    def locate(self, row: int) -> tuple[int, int]:
        """The number of the row's Doc, and the token's index in it."""
        number = bisect_right(self.bounds, row) - 1
        return number, row - self.bounds[number]

    def by_doc(self, rows: Indices) -> Iterator[tuple[Doc, int, slice]]:
        """Each Doc, its first row, and the slice of the ascending `rows` that lies in it."""
        parts = (slice(*pair) for pair in pairwise(rows.searchsorted(self.bounds).tolist()))
        return zip(self.docs, self.bounds, parts, strict=False)

    @cached_property
    def words(self) -> Words:
        return read_words(self.form_hashes, self.bounds, self.docs[0].vocab.strings)

    @cached_property
    def form_hashes(self) -> FormHashes:
        """[rows]: each token's form. That is its text, except for a slice of a multiword token."""
        hashes = self._table[:, 2].copy()
        for doc, row, (form, length) in self.stored(storage.FORM):
            if self.lengths[row] == length:  # another length shows a retokenization
                hashes[row] = doc.vocab.strings.add(form)
        return hashes

    @cached_property
    def docs_by_name(self) -> dict[str, list[int]]:
        """For each name in `storage`, the numbers of the Docs that may have values under it."""
        return storage.docs_by_name(self.docs)

    def stored(self, name: str) -> Iterator[tuple[Doc, int, Any]]:
        """The Doc, row and value of each value of this name that stands at the start of a token."""
        numbers = self.docs_by_name.get(name, ())
        offsets = self.offsets.tolist() if numbers else []
        for number in numbers:
            doc, first, end = self.docs[number], self.bounds[number], self.bounds[number + 1]
            for offset, value in storage.entries(doc, name).items():
                row = bisect_left(offsets, offset, first, end)
                if row < end and offsets[row] == offset:
                    yield doc, row, value

    @cached_property
    def heads(self) -> Indices:
        """[rows]: each token's head, itself for a root, or NO_HEAD."""
        _, head_offsets, deps = self.syntax.T
        return np.where(deps != 0, np.arange(len(self)) + head_offsets, NO_HEAD)

    @cached_property
    def flags(self) -> Indices:
        """[rows]: 1 where a sentence starts, -1 where none does, and 0 where that is open.

        In a parsed Doc the flags are worked out from the arcs, because spaCy's own are wrong for
        some trees with crossing arcs, and for most trees that lack heads.
        """
        given_flags, head_offsets, deps = self.syntax.T
        flags = given_flags.copy()
        if len(attached := deps.nonzero()[0]):
            by_arcs = np.where(spanned(attached, self.heads[attached], len(self)), -1, 1)
            for doc, first, part in self.by_doc(attached):
                rows = slice(first, first + len(doc))
                if part.stop - part.start == len(doc):
                    flags[rows] = by_arcs[rows]
                elif part.stop > part.start:
                    is_root = (head_offsets[rows] == 0) & (deps[rows] != 0)
                    flags[rows] = _partly_parsed_flags(doc, flags[rows], by_arcs[rows], is_root)
        flags[self.bounds[: bisect_left(self.bounds, self.bounds[-1])]] = 1
        return flags


def spanned(dependents: Indices, heads: Indices, length: int) -> NDArray[np.bool_]:
    """[length]: whether one of the arcs runs over the gap before each position."""
    opened = np.bincount(np.minimum(dependents, heads) + 1, minlength=length + 1)
    closed = np.bincount(np.maximum(dependents, heads) + 1, minlength=length + 1)
    return (opened - closed).cumsum()[:-1] > 0


def _partly_parsed_flags(
    doc: Doc, given: Indices, by_arcs: Indices, is_root: NDArray[np.bool_]
) -> Indices:
    """The flags [tokens] of a Doc in which only some tokens have heads.

    A Doc that was read from a file has that file's sentences. In any other Doc, a given start
    counts only if it comes after the first root and no arc runs over it.
    """
    if starts := storage.Stored(doc).by_token(storage.COMMENTS):
        flags = np.full(len(doc), -1)
        flags[list(starts)] = 1
        flags[: next(token.i for token in doc if not token.text.isspace()) + 1] = -1
        return flags
    return np.where(by_arcs < 0, -1, (given == 1) & (np.arange(len(doc)) > is_root.argmax()))
