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

# A row for one word: its character offset when the block was made, its length, and the low 32 bits
# of its text's hash.
WORD = np.dtype(("<u4", 3))
_WORD_BYTES = WORD.itemsize
# A row for one edge: its dependent's place among the block's words, the distance in characters from
# the dependent to the head, and the edge's confidence.
EDGE = np.dtype([("word", "<i4"), ("head", "<i4"), ("confidence", "<f8")])
TO_ROOT = -(2**31)  # stands in the field `head` of an edge from the root
SEPARATOR = "#"  # between an entry's name and its checksum
_HEADER = struct.Struct("<cI")  # the kind of payload, and the number of words
# The kinds of payload: JSON; a little-endian double for each word; and what `edge_payload` gives.
_ANY_VALUES, FLOATS, EDGES = b"j", b"f", b"e"
_to_json = json.JSONEncoder(separators=(",", ":")).encode
_LOW_BITS = 2**32 - 1
Key = tuple[str, str, int, None]  # spaCy's key of a Token extension: "._.", name, offset, None
Entry = tuple[Key, bytes]
# A word's place in the block, a character offset within that word, and the value there. The offset
# is 0 unless the value belongs to a token that has been merged into this word.
Value = tuple[int, int, Any]


class Block(NamedTuple):
    """The values of one annotation on a run of words, together with a fingerprint of each word."""

    words: bytes  # rows of WORD
    kind: bytes
    payload: bytes

    @classmethod
    def of_values(cls, words: bytes, values: Sequence[Value]) -> "Block":
        """A block of any values that JSON can hold. A tuple comes back as a list."""
        return cls(words, _ANY_VALUES, _to_json(values).encode())

    @classmethod
    def unpack(cls, stored: bytes) -> "Block":
        kind, n_words = _HEADER.unpack_from(stored)
        end = _HEADER.size + n_words * _WORD_BYTES
        return cls(stored[_HEADER.size : end], kind, stored[end:])

    def values(self) -> list[Value]:
        """The decoded payload. A word's edges have the fields of `stored_graph.StoredEdge`."""
        if self.kind == _ANY_VALUES:
            return json.loads(self.payload)
        if self.kind == FLOATS:
            floats = np.frombuffer(self.payload, "<f8").tolist()
            return [(place, 0, value) for place, value in enumerate(floats)]
        labels, _, edges = self.payload.partition(b"\n")
        by_word: dict[int, list[tuple]] = {}
        rows = zip(np.frombuffer(edges, EDGE).tolist(), labels.decode().split("\t"), strict=False)
        for (word, head, confidence), label in rows:
            edge = None if head == TO_ROOT else head, 0, label, confidence
            by_word.setdefault(word, []).append(edge)
        return [(word, 0, own) for word, own in by_word.items()]


def block_entry(name: str, offset: int, words: bytes, kind: bytes, payload: bytes) -> Entry:
    """The key and value in `user_data` of the Block with the last three arguments as its fields,
    whose first word starts at `offset`."""
    stored = _HEADER.pack(kind, len(words) // _WORD_BYTES) + words + payload
    return ("._.", f"{name}{SEPARATOR}{zlib.crc32(stored):x}", offset, None), stored


def edge_payload(edges: bytes, labels: Sequence[str]) -> bytes:
    """The payload for enhanced edges. `edges` are rows of EDGE, and `labels` has one for each."""
    return "\t".join(labels).encode() + b"\n" + edges


def word_rows(columns: NDArray[np.uint64]) -> NDArray[np.uint32]:
    """Rows of WORD [tokens, 3], from the tokens' IDX, LENGTH and ORTH [tokens, 3]."""
    return columns.astype("<u4")


def word_rows_of(doc: Doc) -> NDArray[np.uint32]:
    return word_rows(doc.to_array([IDX, LENGTH, ORTH]))


class Found(NamedTuple):
    """What a block holds for one Doc."""

    share: float  # the fraction of the block's words that the Doc has
    values: dict[int, Any]  # by character offset in the Doc


class BlockReader:
    """Reads blocks for one Doc, and ignores their values on words that the Doc does not have."""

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
        """The places of those words of a block that stand in the Doc's text.

        This is the slow path, for a Doc that was cut out of another or has been retokenized. A
        single word that agrees is taken for chance, unless no other word of the block falls inside
        the Doc.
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
