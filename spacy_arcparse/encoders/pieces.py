"""Cutting words into a transformer's wordpieces, and laying those out in windows.

Each word is cut by itself, so the pieces always line up with our words.
"""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from ..arrays import Indices, slices
from .inputs import clip

# The most pieces in a window, without the special ones, and how many of them are context on each
# side.
_WINDOW, _MARGIN = 254, 24
_MAX_WORD_PIECES = 8  # of a longer word, only the first and the last pieces are read


class PieceWindow(NamedTuple):
    ids: list[int]  # with the special pieces at both ends
    first: int  # where the words' pieces start
    counts: list[int]  # how many pieces each word has


class Context(NamedTuple):
    """The pieces that stand on each side of a short window, and give no vectors."""

    before: Sequence[int] = ()
    after: Sequence[int] = ()

    @classmethod
    def of(cls, tokenizer: Tokenizer, sentences: Sequence[str]) -> "Context":
        """The context made of two `sentences`, the one before and the one after, or of none."""
        encodings = (tokenizer.encode(" " + text, add_special_tokens=False) for text in sentences)
        return cls(*(encoding.ids for encoding in encodings))


class Pieces:
    """The pieces of a batch's distinct forms. Each form has at least one piece."""

    def __init__(self, tokenizer: Tokenizer, forms: Sequence[str], positions: int) -> None:
        """`positions` is the most pieces that the transformer takes at a time."""
        sample = tokenizer.encode("a")
        is_special = sample.special_tokens_mask
        self.opening = sample.ids[: is_special.index(0)]
        self.closing = sample.ids[len(is_special) - is_special[::-1].index(0) :]
        self.limit = min(_WINDOW, positions - len(self.opening) - len(self.closing))
        self.margin = min(_MARGIN, self.limit // 4)
        unknown = tokenizer.token_to_id("<unk>") or tokenizer.token_to_id("[UNK]") or 0
        half = _MAX_WORD_PIECES // 2
        # The space makes byte-level tokenizers see the start of a word.
        split = (tokenizer.encode(" " + clip(form), add_special_tokens=False).ids for form in forms)
        self.by_type = [ids[:half] + ids[half:][-half:] or [unknown] for ids in split]

    def costs(self, types: Indices) -> Indices:
        """The number of pieces [words] of each word, given the index of its form [words]."""
        return np.array(list(map(len, self.by_type)))[types]

    def windows(
        self, types: Indices, lengths: Sequence[int], contexts: Sequence[Context] = ()
    ) -> list[PieceWindow]:
        """Lay out words, given as indices of forms [words], in windows of these `lengths`.

        `contexts` may hold a context for each window. Only a window that is shorter than the margin
        gets it, and one that is cut from a long paragraph is never so short.
        """
        windows = []
        for span, context in zip_longest(slices(lengths), contexts, fillvalue=Context()):
            words = [self.by_type[word] for word in types[span].tolist()]
            own = [piece for word in words for piece in word]
            before, after = context if len(own) < self.margin else Context()
            opening = [*self.opening, *before[-self.margin :]]
            ids = [*opening, *own, *after[: self.margin], *self.closing]
            windows.append(PieceWindow(ids, len(opening), list(map(len, words))))
        return windows


def plain_tokenizer(serialized: str) -> Tokenizer:
    """Load a tokenizer that neither pads nor truncates, and reads `<s>` in a text as text."""
    tokenizer = Tokenizer.from_str(serialized)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    return tokenizer


def ids_and_positions(windows: Sequence[PieceWindow]) -> tuple[Indices, Indices]:
    """The ID of each piece and its position in its window, [pieces] each, window after window."""
    ids = np.array([piece for window in windows for piece in window.ids])
    return ids, np.concatenate([np.arange(len(window.ids)) for window in windows])


def word_pieces(windows: Sequence[PieceWindow]) -> tuple[Indices, Indices]:
    """Which of the windows' pieces belong to words, and how many each word has."""
    spans = zip(windows, slices(len(window.ids) for window in windows), strict=True)
    rows = [span.start + window.first + np.arange(sum(window.counts)) for window, span in spans]
    return np.concatenate(rows), np.array([count for window in windows for count in window.counts])
