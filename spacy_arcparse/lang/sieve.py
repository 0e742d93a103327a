"""A quick test that rules out nearly all strings which a large set lacks: a Bloom filter.

Most questions to a dictionary are about strings that are no words, such as the ends of a compound.
Its index takes ten times as long to say so.
"""

from collections.abc import Collection, Iterable
from zlib import crc32

import numpy as np

_BITS_PER_MEMBER = 16  # then about one stranger in 17 passes


class Sieve:
    """A bit for each value of a hash, which is set if a member has that hash."""

    def __init__(self, bits: bytes = b"\0") -> None:
        """The default lets nothing pass."""
        self.bits, self._size = bits, 8 * len(bits)

    @classmethod
    def of(cls, hashes: Collection[int]) -> "Sieve":
        """The sieve for the strings of which `hash_of` gave these hashes."""
        is_set = np.zeros(_BITS_PER_MEMBER * max(len(hashes), 1), bool)
        is_set[np.fromiter(hashes, np.int64, len(hashes)) % len(is_set)] = True
        return cls(np.packbits(is_set, bitorder="little").tobytes())

    def passing(self, texts: Iterable[str]) -> list[str]:
        """Those of the texts that may be members, in order. Every member is among them."""
        bits, size = self.bits, self._size
        return [
            text
            for text in texts
            if bits[(place := crc32(text.encode()) % size) >> 3] >> (place & 7) & 1
        ]

    def passes(self, text: str) -> bool:
        place = crc32(text.encode()) % self._size
        return self.bits[place >> 3] >> (place & 7) & 1 == 1


def hash_of(text: str) -> int:
    """The hash by which a sieve places a text. Its methods have it inline, which saves a call."""
    return crc32(text.encode())
