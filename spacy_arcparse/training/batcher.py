"""Batches of Docs of like length, in random order."""

import random
from collections.abc import Callable, Iterable, Iterator, Sized
from functools import partial
from typing import TypeVar

from spacy import registry
from spacy.util import minibatch

_Item = TypeVar("_Item", bound=Sized)
_SORTED_TOGETHER = 4096  # items are sorted in buffers of this size, so that a corpus can stream


@registry.batchers("spacy_arcparse.batch_by_length.v1")
def create_length_batcher(words: int = 450) -> Callable:
    if words < 1:
        raise ValueError(f"words must be at least 1, not {words}.")
    return partial(batch_by_length, words=words)


def batch_by_length(items: Iterable[_Item], words: int) -> Iterator[list[_Item]]:
    """Batches of about this many `words`, each with items of like length, so little is padded.

    The batches are shuffled. With spaCy's own sorting batcher, the lengths would rise in waves.
    """
    for buffer in minibatch(items, _SORTED_TOGETHER):
        batches: list[list[_Item]] = []
        filled = words
        for item in sorted(buffer, key=len, reverse=True):
            if filled >= words:
                batches.append([])
                filled = 0
            batches[-1].append(item)
            filled += len(item)
        random.shuffle(batches)
        yield from batches
