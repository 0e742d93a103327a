"""Basic trees from and onto a Doc."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from spacy.attrs import DEP, HEAD, LEMMA, MORPH, SENT_START

from ..arrays import Indices, slices
from ..eud.tree import Tree
from ..treebank.sentence import case_of
from .sentences import local_heads
from .tokens import NO_HEAD, Tokens

ROOT = "ROOT"
UNSPECIFIED = "dep"
_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


def to_spacy_label(deprel: str) -> str:
    return ROOT if deprel == "root" else deprel


def to_file_label(dep: str) -> str:
    return "root" if dep == ROOT else dep


def write_trees(
    tokens: Tokens,
    sentences: Sequence[Indices],
    heads: Sequence[int],
    labels: Sequence[str],
    given_flags: Indices | None = None,
) -> None:
    """Set heads, labels and sentence starts. The sentences cover all words of their Docs.

    The heads are those words', as CoNLL-U counts them, or NO_HEAD. Whitespace hangs on the word
    before it, or on the next if `given_flags` begins a sentence with it.
    """
    if not sentences:
        return
    rows, head_ids = np.concatenate(sentences), np.array(heads)
    lengths = np.array([len(words) for words in sentences])
    firsts = lengths.cumsum() - lengths
    head_rows = rows[firsts.repeat(lengths) + np.maximum(head_ids, 1) - 1]
    head_offsets, flags = np.zeros(len(tokens), np.int64), np.full(len(tokens), -1)
    head_offsets[rows] = np.where(head_ids > 0, head_rows - rows, 0)
    flags[rows[firsts]] = 1
    add = tokens.docs[0].vocab.strings.add
    deps = np.full(len(tokens), add(UNSPECIFIED), np.uint64)
    deps[rows] = np.array(_mapped(add, labels), np.uint64) * (head_ids != NO_HEAD)
    for doc, first, words in tokens.by_doc(rows):
        if words.start == words.stop:
            continue
        span = slice(first, first + len(doc))
        if words.stop - words.start < len(doc):
            given = None if given_flags is None else given_flags[span]
            _attach_whitespace(head_offsets[span], flags[span], rows[words] - first, given)
        if max(heads[words]) != NO_HEAD:
            columns = np.array([head_offsets[span].view(np.uint64), deps[span]])
            doc.from_array([HEAD, DEP], columns.T)
        # spaCy derives starts from the roots' left edges, which some crossing arcs lead astray.
        if doc.to_array(SENT_START).tobytes() != flags[span].tobytes():
            doc.from_array([SENT_START], flags[span].astype(np.uint64))


def _attach_whitespace(
    head_offsets: Indices, flags: Indices, words: Indices, given_flags: Indices | None
) -> None:
    """Fill in the head offsets and flags [tokens] of one Doc's whitespace."""
    spaces = np.delete(np.arange(len(flags)), words)
    opening = False  # whether this run of whitespace has begun the next word's sentence
    for space, following in zip(
        spaces.tolist(), np.searchsorted(words, spaces).tolist(), strict=True
    ):
        if following and words[following - 1] == space - 1:
            opening = False
        is_start = not space or (given_flags is not None and given_flags[space] == 1)
        if is_start and not opening and following < len(words):
            opening = True
            flags[words[following]], flags[space] = -1, 1
        head_offsets[space] = (words[following] if opening else words[following - 1]) - space


def read_trees(tokens: Tokens, sentences: Sequence[Indices]) -> list[Tree]:
    """Each sentence's words with their syntax. A head that the Doc does not give is NO_HEAD."""
    if not sentences:
        return []
    strings, words, rows = tokens.docs[0].vocab.strings, tokens.words, np.concatenate(sentences)
    lemmas, morphs, deps = tokens.read([LEMMA, MORPH, DEP])[rows].T.tolist()
    forms = [words.forms[form] for form in words.types[words.rows.searchsorted(rows)].tolist()]
    lemmas = _mapped(strings.__getitem__, lemmas)
    cases = _mapped(lambda morph: case_of(strings[morph]), morphs)
    deprels = _mapped(lambda dep: to_file_label(strings[dep]), deps)
    spans = zip(slices(map(len, sentences)), local_heads(tokens.heads, sentences), strict=True)
    return [
        Tree(forms[span], lemmas[span], cases[span], heads, deprels[span]) for span, heads in spans
    ]


def _mapped(convert: Callable[[_Key], _Value], keys: Sequence[_Key]) -> list[_Value]:
    """As `map`, converting each distinct key once."""
    converted = {key: convert(key) for key in set(keys)}
    return list(map(converted.__getitem__, keys))
