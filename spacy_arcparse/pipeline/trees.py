"""Basic trees from and onto a Doc."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from spacy.attrs import DEP, HEAD, LEMMA, MORPH, SENT_START

from ..eud.tree import Tree
from ..layers.labels import ROOT, UNSPECIFIED
from ..layers.words import Indices
from ..treebank.sentence import case_of
from .sentences import local_heads
from .tokens import NO_HEAD, Tokens

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


def to_spacy_label(deprel: str) -> str:
    return ROOT if deprel == "root" else deprel


def to_file_label(dep: str) -> str:
    return "root" if dep == ROOT else dep


def write_trees(
    tokens: Tokens,
    sentences: Sequence[Indices],
    local: Sequence[int],
    names: Sequence[str],
    starts: Indices | None = None,
) -> None:
    """Set heads, labels and sentence starts. The sentences cover all words of their Docs.

    `local` and `names` are those words' heads, as CoNLL-U counts them or NO_HEAD, and labels.
    Whitespace hangs on the word before it, or on the next if `starts` begins a sentence with it.
    """
    if not sentences:
        return
    rows, numbers = np.concatenate(sentences), np.array(local)
    lengths = np.array([len(words) for words in sentences])
    firsts = lengths.cumsum() - lengths
    heads, flags = np.arange(len(tokens)), np.full(len(tokens), -1)
    heads[rows] = np.where(
        numbers > 0, rows[firsts.repeat(lengths) + np.maximum(numbers, 1) - 1], rows
    )
    flags[rows[firsts]] = 1
    add = tokens.docs[0].vocab.strings.add
    columns = np.full((len(tokens), 2), add(UNSPECIFIED), np.uint64)
    columns[rows, 1] = np.array(_mapped(add, names), np.uint64) * (numbers != NO_HEAD)
    columns[:, 0] = heads - np.arange(len(tokens))
    for doc, first, part in tokens.by_doc(rows):
        own = slice(first, first + len(doc))
        if part.start == part.stop:
            continue
        if part.stop - part.start < len(doc):
            given = None if starts is None else starts[own]
            _attach_whitespace(
                columns[own, 0].view(np.int64), flags[own], rows[part] - first, given
            )
        if max(local[part]) != NO_HEAD:
            doc.from_array([HEAD, DEP], columns[own])
        # spaCy derives starts from the roots' left edges, which some crossing arcs lead astray.
        if doc.to_array(SENT_START).tobytes() != flags[own].tobytes():
            doc.from_array([SENT_START], flags[own].astype(np.uint64))


def _attach_whitespace(
    head_offsets: Indices, flags: Indices, words: Indices, starts: Indices | None
) -> None:
    spaces = np.delete(np.arange(len(flags)), words)
    opening = False  # whether this run of whitespace has begun the next word's sentence
    for space, following in zip(
        spaces.tolist(), np.searchsorted(words, spaces).tolist(), strict=True
    ):
        if following and words[following - 1] == space - 1:
            opening = False
        if (
            not opening
            and following < len(words)
            and (not space or (starts is not None and starts[space] == 1))
        ):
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
    trees, start = [], 0
    for heads in local_heads(tokens.heads, sentences):
        own = slice(start, start := start + len(heads))
        trees.append(Tree(forms[own], lemmas[own], cases[own], heads, deprels[own]))
    return trees


def _mapped(convert: Callable[[_Key], _Value], keys: Sequence[_Key]) -> list[_Value]:
    """As `map`, converting each distinct key once."""
    converted = {key: convert(key) for key in set(keys)}
    return list(map(converted.__getitem__, keys))
