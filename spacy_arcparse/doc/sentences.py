"""The words and sentences that a Doc has already, as arrays of token indices.

A word is a token that is not whitespace, and a sentence is the array of its words. Sentence starts
are given as flags, which `Tokens.flags` explains.
"""

from collections.abc import Sequence

import numpy as np
from spacy.attrs import ORTH
from spacy.tokens import Doc

from ..arrays import Indices, slices
from .tokens import NO_HEAD, Tokens


def word_indices(doc: Doc) -> Indices:
    """The indices of the tokens that are not whitespace."""
    strings = doc.vocab.strings
    keys = doc.to_array(ORTH).reshape(-1).tolist()
    return np.array([i for i, key in enumerate(keys) if not strings[key].isspace()], np.int64)


def word_flags(flags: Indices, words: Indices) -> Indices:
    """The flags [words] of the words, from the `flags` [tokens] of all tokens.

    A sentence that starts on whitespace is taken to start at the next word.
    """
    if len(words) == len(flags):
        return flags.copy()
    starts_so_far = np.cumsum(flags == 1)[words]
    return np.where(np.diff(starts_so_far, prepend=0) > 0, 1, flags[words])


def given_sentences(tokens: Tokens) -> list[Indices]:
    """The words of each sentence. A Doc without boundaries is one sentence."""
    words = tokens.words.rows
    return cut(words, word_flags(tokens.flags, words) == 1)


def cut(words: Indices, is_start: np.ndarray) -> list[Indices]:
    """Split the words into sentences, before each word for which `is_start` [words] holds."""
    starts = is_start.nonzero()[0].tolist()
    return [words[start:end] for start, end in zip(starts, [*starts[1:], len(words)], strict=False)]


def local_heads(heads: Indices, sentences: Sequence[Indices]) -> list[list[int]]:
    """Each sentence's heads as CoNLL-U counts them, from the batch's `heads` [tokens].

    Words count from 1, and the root is 0. A head that is no word of the sentence is NO_HEAD.
    """
    if not sentences:
        return []
    rows = np.concatenate(sentences)
    lengths = np.array([len(words) for words in sentences])
    ends = lengths.cumsum()
    places = np.full(len(heads) + 1, -1)  # the last is NO_HEAD's
    places[rows] = np.arange(len(rows))
    numbers = places[heads[rows]] + 1 - (ends - lengths).repeat(lengths)
    numbers[(numbers < 1) | (numbers > lengths.repeat(lengths))] = NO_HEAD
    numbers[heads[rows] == rows] = 0
    flat = numbers.tolist()
    return [flat[span] for span in slices(lengths.tolist())]
