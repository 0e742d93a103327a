"""A quick test that rules out nearly all strings which a large set lacks: a Bloom filter.

Most questions to a dictionary are about strings that are no words, such as the ends of a compound.
Its index takes ten times as long to say so.
"""

from collections.abc import Collection, Iterable
from itertools import combinations, cycle, islice
from zlib import crc32

import numpy as np

_BYTES_PER_MEMBER = 2  # then about one stranger in 40 passes
# A hash chooses a byte by its remainder, and two bits in it by its first eight bits.
_MASKS = list(islice(cycle(2**low + 2**high for low, high in combinations(range(8), 2)), 256))


class Sieve:
    """Bytes in which each member has set two bits."""

    def __init__(self, bits: bytes = b"\0") -> None:
        """The default lets nothing pass."""
        self.bits = bits

    @classmethod
    def of(cls, hashes: Collection[int]) -> "Sieve":
        """The sieve for the strings of which `hash_of` gave these hashes."""
        bits = np.zeros(_BYTES_PER_MEMBER * len(hashes) + 1, np.uint8)
        codes = np.fromiter(hashes, np.uint32, len(hashes))
        np.bitwise_or.at(bits, codes % len(bits), np.array(_MASKS, np.uint8)[codes >> 24])
        return cls(bits.tobytes())

    def passing(self, texts: Iterable[str]) -> list[str]:
        """Those of the texts that may be members, in order. Every member is among them."""
        bits, size = self.bits, len(self.bits)
        return [
            text
            for text in texts
            if (byte := bits[(code := crc32(text.encode())) % size])
            and not _MASKS[code >> 24] & ~byte
        ]

    def passes(self, text: str) -> bool:
        code = crc32(text.encode())
        return not _MASKS[code >> 24] & ~self.bits[code % len(self.bits)]


def hash_of(text: str) -> int:
    """The hash by which a sieve places a text. Its methods have it inline, which saves a call."""
    return crc32(text.encode())
