"""The stored form of our annotations: a block of bytes for a run of words, often a sentence.

A block lies in `Doc.user_data` under the key of a Token extension of its first word. That is the
one kind of entry that survives bytes, DocBin, pickle, `Span.as_doc` and `Doc.from_docs`.

`as_doc` also copies the entries that lie outside the span, and `from_docs` then moves those onto
the neighbouring Docs. Two things make such a stray block harmless. Its name holds a checksum of its
content, so it replaces no other. And it lists its words, so it counts only where the Doc has them.

A block is a header, a row of `WORD` for each word, and a payload of one of three kinds.
"""

import json
import struct
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDX, LENGTH, ORTH
from spacy.strings import get_string_id
from spacy.tokens import Doc

# A word's offset when the block was made, its length, and the low bits of its text's hash.
WORD = np.dtype(("<u4", 3))
# An edge's dependent among the block's words, the offset from there to its head, its confidence.
EDGE = np.dtype([("word", "<i4"), ("head", "<i4"), ("confidence", "<f8")])
TO_ROOT = -(2**31)  # in place of a head's offset
SEPARATOR = "#"  # between an entry's name and its checksum
_HEADER = struct.Struct("<cI")  # the kind of payload, and the number of words
_ANY_VALUES, _FLOATS, _EDGES = b"j", b"f", b"e"
_LOW_BITS = 2**32 - 1
Key = tuple[str, str, int, None]
Value = tuple[int, int, Any]  # a word's place in the block, the offset from its start, the value


class Block(NamedTuple):
    words: bytes  # rows of WORD
    kind: bytes
    payload: bytes

    @classmethod
    def of_values(cls, words: bytes, values: Sequence[Value]) -> "Block":
        """They are plain values of JSON, in which a tuple becomes a list."""
        return cls(words, _ANY_VALUES, json.dumps(values, separators=(",", ":")).encode())

    @classmethod
    def of_floats(cls, words: bytes, floats: bytes) -> "Block":
        """A little-endian double for each word."""
        return cls(words, _FLOATS, floats)

    @classmethod
    def of_edges(cls, words: bytes, edges: bytes, labels: Sequence[str]) -> "Block":
        """`edges` are rows of EDGE."""
        return cls(words, _EDGES, "\t".join(labels).encode() + b"\n" + edges)

    @classmethod
    def unpack(cls, stored: bytes) -> "Block":
        kind, n_words = _HEADER.unpack_from(stored)
        end = _HEADER.size + n_words * WORD.itemsize
        return cls(stored[_HEADER.size : end], kind, stored[end:])

    def entry(self, name: str, offset: int) -> tuple[Key, bytes]:
        """Its key and value in `user_data`, if its first word starts at the offset."""
        words, kind, payload = self
        stored = _HEADER.pack(kind, len(words) // WORD.itemsize) + words + payload
        return ("._.", f"{name}{SEPARATOR}{zlib.crc32(stored):x}", offset, None), stored

    def values(self) -> list[Value]:
        if self.kind == _ANY_VALUES:
            return json.loads(self.payload)
        if self.kind == _FLOATS:
            floats = np.frombuffer(self.payload, "<f8").tolist()
            return [(place, 0, value) for place, value in enumerate(floats)]
        labels, _, edges = self.payload.partition(b"\n")
        by_word: dict[int, list[tuple]] = {}
        rows = zip(np.frombuffer(edges, EDGE).tolist(), labels.decode().split("\t"), strict=False)
        for (word, head, confidence), label in rows:
            edge = None if head == TO_ROOT else head, 0, label, confidence
            by_word.setdefault(word, []).append(edge)
        return [(word, 0, own) for word, own in by_word.items()]


def word_rows(columns: NDArray[np.uint64]) -> NDArray[np.uint32]:
    """The tokens' IDX, LENGTH and ORTH [tokens, 3] as rows of WORD."""
    return columns.astype("<u4")


def word_rows_of(doc: Doc) -> NDArray[np.uint32]:
    return word_rows(doc.to_array([IDX, LENGTH, ORTH]))


class Found(NamedTuple):
    share: float  # of the block's words that the Doc has
    values: dict[int, Any]  # by offset in the Doc


class BlockReader:
    """It finds the words of blocks in one Doc."""

    def __init__(self, doc: Doc) -> None:
        self._doc = doc
        offsets, lengths, hashes = word_rows_of(doc).T.tolist()
        self._hashes = dict(zip(offsets, hashes, strict=True))
        self._end = offsets[-1] + lengths[-1] if offsets else 0

    def read(self, key: Key, stored: bytes) -> Found:
        """The block's values on those of its words that the Doc has."""
        if key[2] >= self._end:
            return Found(0, {})
        block = Block.unpack(stored)
        offsets, lengths, hashes = np.frombuffer(block.words, WORD).T.tolist()
        if shift := key[2] - offsets[0]:
            offsets = [offset + shift for offset in offsets]
        if list(map(self._hashes.get, offsets)) == hashes:
            return Found(1, {offsets[at] + inside: own for at, inside, own in block.values()})
        if offsets[-1] < 0:
            return Found(0, {})
        places = set(self._places_in_text(offsets, lengths, hashes))
        values = (value for value in block.values() if value[0] in places) if places else ()
        found = {offsets[place] + inside: value for place, inside, value in values}
        return Found(len(places) / len(offsets), found)

    def _places_in_text(
        self, offsets: list[int], lengths: list[int], hashes: list[int]
    ) -> Iterator[int]:
        """The words that a Doc has which is cut out of another, or has other tokens by now.

        Where the Doc has other words too, a single word that agrees is taken for chance.
        """
        words = zip(offsets, lengths, hashes, strict=True)
        agrees = {
            place: get_string_id(self._text[offset : offset + length]) & _LOW_BITS == own
            for place, (offset, length, own) in enumerate(words)
            if 0 <= offset <= self._end - length
        }
        for is_same, run in groupby(agrees, agrees.get):
            if len(places := list(run)) >= min(2, len(agrees)) and is_same:
                yield from places

    @cached_property
    def _text(self) -> str:
        return self._doc.text
