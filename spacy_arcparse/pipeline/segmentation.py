"""Cutting Docs into the sentences to parse.

Each word has a flag, for what the Doc already settles, and a probability that a sentence starts
there. A sentence that comes out too long is cut again at its likeliest boundaries, with a warning.
Flags always win, even over a new paragraph or such a cut. The parser and the splitter both take
them from `binding_flags`, and the parser adds those that the user's fixed arcs imply.
"""

import warnings

import numpy as np
import regex
from numpy.typing import NDArray
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

from ..arrays import Indices
from ..doc import storage
from ..doc.multiword import StoredMultiword
from ..doc.sentences import cut, word_flags
from ..doc.tokens import Tokens
from ..errors import InputError
from ..lang import facts_of
from ..treebank.sentence import MAX_SENTENCE_WORDS

Probabilities = NDArray[np.floating]
_SENTENCIZER = Sentencizer()
# The stand-in probability after a comma or the like. It is too low to start a sentence, but a
# forced cut prefers such a place to any other.
_AFTER_PUNCTUATION = 0.25


class ForcedCutWarning(UserWarning):
    """A text without sentence boundaries was cut to a length that can be parsed."""

    doc: Doc


def binding_flags(tokens: Tokens) -> Indices:
    """A flag for each word: 1 where a sentence must start, -1 where none may, and 0 where the pipe
    decides. Unless the Doc says otherwise, none may start inside a multiword token."""
    flags = word_flags(tokens.flags, tokens.words.rows)
    if flags.all():
        return flags
    inner = []  # the rows that continue a multiword token
    for _, row, entry in tokens.stored(storage.MULTIWORD):
        end, last_row = tokens.offsets[row] + StoredMultiword(*entry).length, len(tokens) - 1
        # Offsets start again at 0 in the next Doc.
        while row < last_row and 0 < tokens.offsets[row + 1] < end:
            inner.append(row := row + 1)
    if inner:
        is_inner = np.zeros(len(tokens), bool)
        is_inner[inner] = True
        flags[is_inner[tokens.words.rows] & (flags == 0)] = -1
    return flags


def by_punctuation(tokens: Tokens) -> Probabilities:
    """Stand-ins [words] for a model's probabilities that a sentence starts, from spaCy's
    Sentencizer."""
    words = tokens.words.rows
    starts = [start for doc in tokens.docs for start in _SENTENCIZER.predict([doc])[0]]
    is_punctuation = np.array([token.is_punct for doc in tokens.docs for token in doc])
    after_punctuation = np.roll(is_punctuation[words], 1)
    at_starts = word_flags(np.array(starts, np.int64), words)
    return np.maximum(at_starts, _AFTER_PUNCTUATION * after_punctuation)


def after_final_marks(tokens: Tokens) -> list[int]:
    """The words that start a sentence because one of the language's `final_marks` precedes them."""
    facts = facts_of(tokens.docs[0].lang_)
    if not (marks := facts.final_marks.split()):
        return []
    forms, opens = tokens.words.form_of_each(), regex.compile(facts.after_final_mark).match
    return [
        word for word in range(1, len(forms)) if forms[word - 1] in marks and opens(forms[word])
    ]


def segment(
    tokens: Tokens,
    flags: Indices,
    probabilities: Probabilities,
    max_length: int,
    limit: int = MAX_SENTENCE_WORDS,
    threshold: float = 0.5,
) -> list[Indices]:
    """The rows of each sentence's words. `flags` and `probabilities` are [words].

    Where the flags leave it open, a sentence starts at each paragraph and wherever the probability
    is above `threshold`. A sentence over `max_length` is cut if the flags allow that, and one that
    stays over `limit` is refused.
    """
    is_likely = probabilities > threshold
    is_likely[[start for start, _ in tokens.words.paragraphs]] = True
    is_start = np.where(flags == 0, is_likely, flags == 1)
    sentences = cut(tokens.words.rows, is_start)
    if max(map(len, sentences), default=0) <= (max_length := min(max_length, limit)):
        return sentences
    _force_cuts(tokens, is_start, np.where(flags == 0, probabilities, -1), max_length)
    sentences = cut(tokens.words.rows, is_start)
    for sentence in sentences:
        if len(sentence) > limit:
            raise InputError(
                f"the sentence that starts with {_excerpt(tokens, sentence[0])} has "
                f"{len(sentence):,} words by its preset boundaries, and the limit is {limit:,}"
            )
    return sentences


def _force_cuts(
    tokens: Tokens, is_start: NDArray[np.bool_], merits: Probabilities, max_length: int
) -> None:
    """Cut overlong sentences by setting `is_start` in place, at the words with the best merits. A
    negative merit forbids a cut."""
    words, starts = tokens.words.rows, np.flatnonzero(is_start).tolist()
    for first, end in zip(starts, [*starts[1:], len(words)], strict=True):
        allowed = np.flatnonzero(merits[first:end] >= 0) + first
        start, cuts = first, 0
        while end - start > max_length:
            # The piece gets from a quarter of `max_length` to all of it. If no cut is allowed in
            # that range, the first one after it is taken.
            low, high = np.searchsorted(
                allowed, [start + max(max_length // 4, 1), start + max_length + 1]
            )
            if not len(candidates := allowed[low : max(high, low + 1)]):
                break
            # Among equally good cuts, the last one wins.
            start = candidates[::-1][merits[candidates][::-1].argmax()]
            is_start[start] = True
            cuts += 1
        if cuts:
            warning = ForcedCutWarning(
                f"the {end - first:,} words from {_excerpt(tokens, words[first])} have no sentence "
                f"boundary, and were cut into {cuts + 1} sentences"
            )
            warning.doc = tokens.docs[tokens.locate(words[first])[0]]
            warnings.warn(warning, stacklevel=1)


def _excerpt(tokens: Tokens, row: int) -> str:
    number, start = tokens.locate(row)
    return repr(tokens.docs[number][start : start + 6].text[:50])
