"""Bounded caches for functions of one word, such as its shape or its dictionary entries."""

from collections.abc import Callable
from typing import Generic, TypeVar

# No language has longer words. A longer token is data, such as base64, and does not come again.
LONGEST_WORD = 100
_Value = TypeVar("_Value")


class WordCache(dict[str, _Value], Generic[_Value]):
    """A dict in which `cache[word]` computes and keeps a value that is missing.

    It holds at most `size` words and none that is longer than `LONGEST_WORD`, so its memory is
    bounded. A full cache is emptied, and the common words are soon back. A hit costs no more than a
    dict's, and values that are strings or plain tuples cost the garbage collector nothing.
    """

    def __init__(self, compute: Callable[[str], _Value], size: int) -> None:
        self._compute, self._size = compute, size

    def __missing__(self, word: str) -> _Value:
        value = self._compute(word)
        if len(word) <= LONGEST_WORD:
            if len(self) >= self._size:
                self.clear()
            self[word] = value
        return value


def cached_by_word(size: int) -> Callable[[Callable[[str], _Value]], Callable[[str], _Value]]:
    """A decorator that puts a WordCache before a function of one string."""
    return lambda compute: WordCache(compute, size).__getitem__
