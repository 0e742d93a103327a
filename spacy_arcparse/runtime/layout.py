"""Index arrays that say where the words of a batch of sentences lie.

A network holds a batch as flat words [words, ...], sentence after sentence. Layers that compare the
words of a sentence need them padded [batch, longest, ...], and convert with these indices.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array, Indices

# How many hashes an encoder reads of each word: of the whole form, and of its affixes and shape.
# They count the strings of `encoders.inputs._parts`.
WORD_HASHES, PART_HASHES = 2, 7
# spaCy's part-of-speech IDs are numbered from 1, and 0 is an unknown tag.
UPOS_IDS = 21
# One bucket for a distance of zero, and 15 in each direction.
DISTANCE_BUCKETS = 31
# Longer distances are clipped to this one, which lies in the last bucket already.
_FARTHEST = 128
_LONGEST_KEPT = 64  # in words; see `layout_of`


class Padding(NamedTuple):
    """The indices that take flat words to padded sentences, and back."""

    slots: Array  # [batch, longest]: the word in each place. Padding repeats a sentence's last.
    places: Array  # [words]: each word's index in the flattened slots
    lengths: Array  # [batch]


class ArcIndex(NamedTuple):
    """Each word's possible heads, by their position in its sentence, with the root at 0.

    A node numbers a head across the whole batch: it is 0 for the root, and a flat word's index plus
    1.
    """

    nodes: Array  # [words, head]
    buckets: Array  # [words, head]: how far the head lies. The root has its own bucket.
    illegal: Array  # [words, head]: true for padding and for the word itself
    node_slots: Array  # [batch, head]: the node at each position of each sentence
    is_padding: Array  # [batch, longest]
    padding: Padding


class Layout:
    """Sentences laid end to end. Layers work on the flat words and pad only to compare them.

    The indices follow from the lengths alone, so they are made in NumPy, where that is quickest.
    """

    def __init__(self, lengths: Sequence[int]) -> None:
        self.lengths = list(lengths)
        self.longest = max(self.lengths)
        self.sizes = np.array(self.lengths)  # [batch]
        self.mask = np.arange(self.longest) < self.sizes[:, None]  # [batch, word]
        self.sentence, self.position = self.mask.nonzero()  # [words] each, from 0
        ends = self.sizes.cumsum()[:, None]
        slots = np.minimum(ends - self.sizes[:, None] + np.arange(self.longest), ends - 1)
        self.padding = Padding(slots, self.mask.ravel().nonzero()[0], self.sizes)
        self._arcs: dict[int, ArcIndex] = {}

    def arcs(self, least_heads: int = 0) -> ArcIndex:
        """The index of all possible arcs. The head axis is padded with illegal heads up to
        `least_heads`, so that a scorer can keep its top k however short the sentences are."""
        if least_heads not in self._arcs:
            self._arcs[least_heads] = self._arc_index(least_heads)
        return self._arcs[least_heads]

    def _arc_index(self, least_heads: int) -> ArcIndex:
        positions = np.arange(max(1 + self.longest, least_heads))
        node_slots = np.zeros((len(self.lengths), len(positions)), np.int64)
        node_slots[:, 1 : 1 + self.longest] = self.padding.slots + 1
        buckets = distance_bucket(positions - positions[1:, None])
        buckets[:, 0] = DISTANCE_BUCKETS
        return ArcIndex(
            node_slots.take(self.sentence, axis=0),
            buckets.take(self.position, axis=0),
            self.illegal_heads(len(positions)),
            node_slots,
            ~self.mask,
            self.padding,
        )

    def illegal_heads(self, count: int) -> NDArray[np.bool_]:
        """[words, count]: true for padding and for the word itself."""
        illegal = np.arange(count) > self.sizes[self.sentence, None]
        illegal[np.arange(len(illegal)), self.position + 1] = True
        return illegal


def layout_of(lengths: Sequence[int]) -> Layout:
    """The layout of sentences with these lengths. The caller must not change its arrays, since
    those of one short sentence are kept: they would take a twentieth of the time to parse it."""
    if len(lengths) == 1 and lengths[0] <= _LONGEST_KEPT:
        return _layout_of_one(lengths[0])
    return Layout(lengths)


@cache
def _layout_of_one(length: int) -> Layout:
    return Layout([length])


def distance_bucket(offsets: Indices) -> Indices:
    """Signed offsets -> buckets below DISTANCE_BUCKETS: exact up to 7, then ever coarser."""
    return _BUCKETS.take(offsets + _FARTHEST, mode="clip")


def _bucket(offset: int) -> int:
    half, size = DISTANCE_BUCKETS // 2, abs(offset)
    steps = size if size < 8 else min(int(2 * math.log2(size)) + 2, half)
    return half + (steps if offset > 0 else -steps)


_BUCKETS = np.array([_bucket(offset) for offset in range(-_FARTHEST, _FARTHEST + 1)])
