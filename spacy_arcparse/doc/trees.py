"""Reading basic dependency trees from a batch of Docs, and writing them onto it."""

from collections.abc import Sequence
from itertools import accumulate, chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from spacy.attrs import DEP, HEAD, LEMMA, MORPH, SENT_START

from ..arrays import Indices, map_distinct, number_distinct, slices
from ..eud.tree import Tree
from ..treebank.sentence import case_of
from .sentences import local_heads
from .tokens import NO_HEAD, Tokens

ROOT = "ROOT"  # spaCy's label for UD's `root`
UNSPECIFIED = "dep"  # the label of whitespace tokens


class Trees(NamedTuple):
    """The labelled trees of some sentences of a batch, end to end."""

    sentences: Sequence[Indices]  # the rows of each sentence's words
    heads: Indices  # [words]: counted as in CoNLL-U, or NO_HEAD
    labels: Indices  # [words], into `names`
    names: Sequence[str]  # as spaCy spells them

    @classmethod
    def of(cls, sentences: Sequence[Indices], heads: Sequence[int], labels: list[str]) -> "Trees":
        names, ids = number_distinct(labels)
        return cls(sentences, np.array(heads, np.int64), ids, names)


def to_spacy_label(deprel: str) -> str:
    return ROOT if deprel == "root" else deprel


def to_file_label(dep: str) -> str:
    return "root" if dep == ROOT else dep


def write_trees(tokens: Tokens, trees: Trees, given_flags: Indices | None = None) -> Indices:
    """Set the Docs' heads, labels and sentence starts.

    The sentences must cover all words of their Docs. Whitespace hangs on the word before it, or on
    the next word if it begins a Doc or `given_flags` begins a sentence with it.

    Returns what `Tokens.syntax` would now be for the Docs that have words.
    """
    if not (sentences := trees.sentences):
        return tokens.syntax
    rows, head_ids = np.concatenate(sentences), trees.heads
    lengths = list(map(len, sentences))
    firsts = np.array([0, *accumulate(lengths[:-1])])
    head_rows = rows.take(firsts.repeat(lengths) + head_ids - 1, mode="clip")  # of all but roots
    syntax = np.zeros((len(tokens), 3), np.int64)
    flags, head_offsets, deps = syntax.T
    flags[:] = -1
    flags[rows[firsts]] = 1
    head_offsets[rows] = (head_rows - rows) * (head_ids > 0)
    add, keys = tokens.docs[0].vocab.strings.add, np.zeros(len(trees.names), np.uint64)
    for label in set(trees.labels.tolist()):
        keys[label] = add(trees.names[label])
    deps = deps.view(np.uint64)
    if len(rows) < len(tokens):
        deps[:] = add(UNSPECIFIED)
    deps[rows] = keys[trees.labels]
    deps[headless := rows[head_ids == NO_HEAD]] = 0
    has_all_heads, columns = not len(headless), syntax.view(np.uint64)
    for doc, first, words in tokens.by_doc(rows):
        if words.start == words.stop:
            continue
        span = slice(first, first + len(doc))
        if words.stop - words.start < len(doc):
            given = None if given_flags is None else given_flags[span]
            _attach_whitespace(head_offsets[span], flags[span], rows[words] - first, given)
        if has_all_heads or head_ids[words].max() != NO_HEAD:
            doc.from_array([HEAD, DEP], columns[span, 1:])
        # spaCy derives starts from the roots' left edges, which some crossing arcs lead astray.
        if doc.to_array(SENT_START).tobytes() != flags[span].tobytes():
            doc.from_array([SENT_START], flags[span].astype(np.uint64))
    return syntax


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
    lemmas, deps = tokens.read([LEMMA, DEP])[rows].T.tolist()
    columns = (
        list(map(words.forms.__getitem__, words.types[words.places(rows)].tolist())),
        list(map(strings.__getitem__, lemmas)),
        read_cases(tokens, rows),
        list(chain.from_iterable(local_heads(tokens.heads, sentences))),
        map_distinct(lambda dep: to_file_label(strings[dep]), deps),
    )
    return [Tree(*map(itemgetter(span), columns)) for span in slices(map(len, sentences))]


def read_cases(tokens: Tokens, rows: Indices) -> list[str]:
    """The Case feature of the tokens in these rows, in lower case, or ""."""
    strings = tokens.docs[0].vocab.strings
    return map_distinct(
        lambda morph: case_of(strings[morph]), tokens.read([MORPH])[rows, 0].tolist()
    )
