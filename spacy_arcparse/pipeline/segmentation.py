"""Cutting a Doc into the sentences to parse."""

import warnings

import numpy as np
from numpy.typing import NDArray
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

from ..errors import InputError
from ..layers.words import Indices, is_paragraph_break
from ..treebank.sentence import MAX_SENTENCE_WORDS
from . import storage
from .multiword import multiword_at
from .sentences import cut, sentence_flags, word_flags

Probabilities = NDArray[np.floating]
_SENTENCIZER = Sentencizer()


class ForcedCutWarning(UserWarning):
    """A text without sentence boundaries was cut to a length that can be parsed."""

    doc: Doc


def binding_flags(doc: Doc, words: Indices) -> Indices:
    """[words]: 1 where a sentence must start, -1 where none may, and 0 where the pipe decides."""
    flags = word_flags(sentence_flags(doc), words)
    if doc.user_data and not flags.all():
        for index in storage.Stored(doc).by_token(storage.MULTIWORD):
            if span := multiword_at(doc[index]):
                inner = slice(*np.searchsorted(words, [span.start + 1, span.end]))
                flags[inner] = np.where(flags[inner] == 1, 1, -1)
    return flags


def by_punctuation(doc: Doc, words: Indices) -> Probabilities:
    """[words]: stand-ins for a model's probabilities that a sentence starts."""
    starts = word_flags(np.array(_SENTENCIZER.predict([doc])[0], np.int64), words)
    after_punctuation = [False] + [doc[index].is_punct for index in words[:-1].tolist()]
    return np.maximum(starts, 0.25 * np.array(after_punctuation))


def segment(
    doc: Doc,
    words: Indices,
    flags: Indices,
    probabilities: Probabilities,
    max_length: int,
    limit: int = MAX_SENTENCE_WORDS,
) -> list[Indices]:
    """The words of each sentence. A blank line ends one too, where the flags leave that open."""
    is_start = np.where(flags == 0, probabilities > 0.5, flags == 1)
    for word in (np.flatnonzero(np.diff(words) > 1) + 1).tolist():
        if not flags[word] and is_paragraph_break(doc[words[word - 1] + 1 : words[word]].text):
            is_start[word] = True
    if len(words) > (max_length := min(max_length, limit)):
        _force_cuts(doc, words, is_start, np.where(flags == 0, probabilities, -1), max_length)
    sentences = cut(words, is_start)
    for sentence in sentences:
        if len(sentence) > limit:
            raise InputError(
                f"the sentence that starts with {_excerpt(doc, sentence[0])} has {len(sentence):,} "
                f"words by its preset boundaries, and the limit is {limit:,}"
            )
    return sentences


def _force_cuts(
    doc: Doc, words: Indices, is_start: NDArray[np.bool_], merits: Probabilities, max_length: int
) -> None:
    """Cut overlong sentences, in place, where the merit is best. A negative one forbids a cut."""
    starts = np.flatnonzero(is_start).tolist()
    for first, end in zip(starts, [*starts[1:], len(words)], strict=True):
        allowed = np.flatnonzero(merits[first:end] >= 0) + first
        start, cuts = first, 0
        while end - start > max_length:
            low, high = np.searchsorted(
                allowed, [start + max(max_length // 4, 1), start + max_length + 1]
            )
            if not len(candidates := allowed[low : max(high, low + 1)]):
                break
            # Of equally good points, the last.
            start = candidates[::-1][merits[candidates][::-1].argmax()]
            is_start[start] = True
            cuts += 1
        if cuts:
            message = (
                f"the {end - first:,} words from {_excerpt(doc, words[first])} have no sentence "
                f"boundary, and were cut into {cuts + 1} sentences"
            )
            warning = ForcedCutWarning(message)
            warning.doc = doc
            warnings.warn(warning, stacklevel=1)


def _excerpt(doc: Doc, start: int) -> str:
    return repr(doc[start : start + 6].text[:50])
