"""The words, heads and sentence boundaries that a Doc has already."""

import numpy as np
from spacy.attrs import DEP, HEAD, ORTH, SENT_START
from spacy.tokens import Doc

from ..layers.words import Indices
from . import storage

NO_HEAD = -1


def word_indices(doc: Doc) -> Indices:
    """The tokens that are not whitespace."""
    strings = doc.vocab.strings
    keys = doc.to_array(ORTH).reshape(-1).tolist()
    return np.array([i for i, key in enumerate(keys) if not strings[key].isspace()], np.int64)


def head_indices(doc: Doc) -> Indices:
    """[tokens]: each token's head, itself for a root, or NO_HEAD."""
    offsets, labels = doc.to_array([HEAD, DEP]).astype(np.int64).reshape(-1, 2).T
    return np.where(labels != 0, np.arange(len(doc)) + offsets, NO_HEAD)


def spanned(dependents: Indices, heads: Indices, length: int) -> np.ndarray:
    """[length]: whether one of the arcs runs over the gap before each position."""
    depth = np.zeros(length + 1, np.int64)
    np.add.at(depth, np.minimum(dependents, heads) + 1, 1)
    np.add.at(depth, np.maximum(dependents, heads) + 1, -1)
    return depth.cumsum()[:-1] > 0


def sentence_flags(doc: Doc) -> Indices:
    """[tokens]: 1 where a sentence starts, -1 where none does, and 0 where that is open.

    In a parsed Doc they follow from the arcs: spaCy's own are wrong for some trees with crossing
    arcs, and for most that lack heads.
    """
    flags = doc.to_array(SENT_START).reshape(-1).astype(np.int64)
    heads = head_indices(doc)
    attached = np.flatnonzero(heads != NO_HEAD)
    if len(attached):
        inside = spanned(attached, heads[attached], len(doc))
        if len(attached) == len(doc):
            flags = np.where(inside, -1, 1)
        elif starts := storage.Stored(doc).by_token(storage.COMMENTS):
            flags = np.full(len(doc), -1)
            flags[list(starts)] = 1
            flags[: word_indices(doc)[0] + 1] = -1
        else:
            first_root = np.flatnonzero(heads == np.arange(len(doc)))[:1].sum()
            flags = np.where(inside, -1, (flags == 1) & (np.arange(len(doc)) > first_root))
    flags[:1] = 1
    return flags


def word_flags(flags: Indices, words: Indices) -> Indices:
    """[words]: the flags of the tokens. A start on whitespace passes to the next word."""
    starts_so_far = np.cumsum(flags == 1)[words]
    return np.where(np.diff(starts_so_far, prepend=0) > 0, 1, flags[words])


def given_sentences(doc: Doc) -> list[Indices]:
    """The words of each sentence. A Doc without boundaries is one sentence."""
    words = word_indices(doc)
    return cut(words, word_flags(sentence_flags(doc), words) == 1)


def cut(words: Indices, is_start: np.ndarray) -> list[Indices]:
    starts = np.flatnonzero(is_start).tolist()
    return [words[start:end] for start, end in zip(starts, [*starts[1:], len(words)], strict=False)]


def local_heads(heads: Indices, words: Indices) -> list[int]:
    """A sentence's heads as CoNLL-U counts them. A head that is none of its words is NO_HEAD."""
    ids = {index: word for word, index in enumerate(words.tolist(), 1)}
    return [
        0 if head == index else ids.get(head, NO_HEAD)
        for index, head in zip(ids, heads[words].tolist(), strict=True)
    ]
