"""Reading basic dependency trees from a batch of Docs, and writing them onto it."""

from collections.abc import Callable, Sequence
from itertools import chain
from operator import itemgetter
from typing import TypeVar

import numpy as np
from spacy.attrs import DEP, HEAD, LEMMA, MORPH, SENT_START

from ..arrays import Indices, slices
from ..eud.tree import Tree
from ..treebank.sentence import case_of
from .sentences import local_heads
from .tokens import NO_HEAD, Tokens

ROOT = "ROOT"  # spaCy's label for UD's `root`
UNSPECIFIED = "dep"  # the label of whitespace tokens
_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


def to_spacy_label(deprel: str) -> str:
    return ROOT if deprel == "root" else deprel


def to_file_label(dep: str) -> str:
    return "root" if dep == ROOT else dep


def write_trees(
    tokens: Tokens,
    sentences: Sequence[Indices],
    heads: Sequence[int] | Indices,
    labels: Sequence[str],
    given_flags: Indices | None = None,
) -> Indices:
    """Set the Docs' heads, labels and sentence starts.

    The sentences must cover all words of their Docs. `heads` and `labels` have an item for each of
    those words, and a head is counted as in CoNLL-U or is NO_HEAD. Whitespace hangs on the word
    before it, or on the next word if it begins a Doc or `given_flags` begins a sentence with it.

    Returns what `Tokens.syntax` would now be for the Docs that have words.
    """
    if not sentences:
        return tokens.syntax
    rows, head_ids = np.concatenate(sentences), np.asarray(heads)
    lengths = np.array([len(words) for words in sentences])
    firsts = lengths.cumsum() - lengths
    head_rows = rows[firsts.repeat(lengths) + np.maximum(head_ids, 1) - 1]
    head_offsets, flags = np.zeros(len(tokens), np.int64), np.full(len(tokens), -1)
    head_offsets[rows] = np.where(head_ids > 0, head_rows - rows, 0)
    flags[rows[firsts]] = 1
    add = tokens.docs[0].vocab.strings.add
    deps = np.full(len(tokens), add(UNSPECIFIED), np.uint64)
    deps[rows] = np.array(_mapped(add, labels), np.uint64) * (head_ids != NO_HEAD)
    has_all_heads = head_ids.min() != NO_HEAD
    for doc, first, words in tokens.by_doc(rows):
        if words.start == words.stop:
            continue
        span = slice(first, first + len(doc))
        if words.stop - words.start < len(doc):
            given = None if given_flags is None else given_flags[span]
            _attach_whitespace(head_offsets[span], flags[span], rows[words] - first, given)
        if has_all_heads or head_ids[words].max() != NO_HEAD:
            columns = np.array([head_offsets[span].view(np.uint64), deps[span]])
            doc.from_array([HEAD, DEP], columns.T)
        # spaCy derives starts from the roots' left edges, which some crossing arcs lead astray.
        if doc.to_array(SENT_START).tobytes() != flags[span].tobytes():
            doc.from_array([SENT_START], flags[span].astype(np.uint64))
    return np.column_stack([flags, head_offsets, deps.view(np.int64)])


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
    strings, rows = tokens.docs[0].vocab.strings, np.concatenate(sentences)
    deprels = _mapped(lambda dep: to_file_label(strings[dep]), tokens.read([DEP])[rows, 0].tolist())
    heads = list(chain.from_iterable(local_heads(tokens.heads, sentences)))
    return trees_of(tokens, sentences, heads, deprels)


def trees_of(
    tokens: Tokens, sentences: Sequence[Indices], heads: list[int], deprels: list[str]
) -> list[Tree]:
    """A Tree for each sentence. `heads` and `deprels` run through all the sentences' words."""
    strings, words, rows = tokens.docs[0].vocab.strings, tokens.words, np.concatenate(sentences)
    lemmas, morphs = tokens.read([LEMMA, MORPH])[rows].T.tolist()
    types = (
        words.types if len(rows) == len(words.rows) else words.types[words.rows.searchsorted(rows)]
    )
    # The columns live as long as the batch. They are tuples, because the garbage collector stops
    # watching a tuple of strings or numbers.
    columns = (
        tuple(map(words.forms.__getitem__, types.tolist())),
        tuple(map(strings.__getitem__, lemmas)),
        tuple(_mapped(lambda morph: case_of(strings[morph]), morphs)),
        tuple(heads),
        tuple(deprels),
    )
    return [Tree(*map(itemgetter(span), columns)) for span in slices(map(len, sentences))]


def _mapped(convert: Callable[[_Key], _Value], keys: Sequence[_Key]) -> list[_Value]:
    """The keys converted, with one call of `convert` for each distinct key."""
    converted = {key: convert(key) for key in set(keys)}
    return list(map(converted.__getitem__, keys))
