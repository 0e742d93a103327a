"""Basic trees from and onto a Doc."""

from collections.abc import Iterable, Sequence

import numpy as np
from spacy.attrs import DEP, HEAD, LEMMA, MORPH, SENT_START
from spacy.tokens import Doc

from ..eud.tree import Tree, Word
from ..layers.labels import ROOT, UNSPECIFIED
from ..layers.words import Indices, form_hashes
from ..treebank.sentence import case_of
from .sentences import NO_HEAD, head_indices, local_heads, sentence_flags

# The tokens of a sentence's words, their heads as CoNLL-U counts them or NO_HEAD, and their labels.
LabelledTree = tuple[Indices, Sequence[int], Sequence[str]]


def to_spacy_label(deprel: str) -> str:
    return ROOT if deprel == "root" else deprel


def to_file_label(dep: str) -> str:
    return "root" if dep == ROOT else dep


def write_trees(doc: Doc, trees: Iterable[LabelledTree], starts: Indices | None = None) -> None:
    """Set heads, labels and sentence starts. The trees cover every token but whitespace.

    Whitespace hangs on the word before it, or on the next if `starts` begins a sentence with it.
    """
    add = doc.vocab.strings.add
    heads = np.arange(len(doc))
    labels = np.full(len(doc), add(UNSPECIFIED), np.uint64)
    is_word = np.zeros(len(doc), bool)
    flags = np.full(len(doc), -1)
    for words, local, names in trees:
        numbers = np.asarray(local)
        heads[words] = np.where(numbers > 0, words[numbers.clip(1) - 1], words)
        labels[words] = [
            add(name) if head != NO_HEAD else 0 for head, name in zip(local, names, strict=True)
        ]
        is_word[words] = True
        flags[words[0]] = 1
    if not is_word.any():
        return
    if not is_word.all():
        _attach_whitespace(heads, flags, np.flatnonzero(is_word), starts)
    if labels[is_word].any():
        offsets = (heads - np.arange(len(doc))).astype(np.uint64)
        doc.from_array([HEAD, DEP], np.stack([offsets, labels], axis=1))
    # spaCy derives starts from the roots' left edges, which it gets wrong for some crossing arcs.
    if not np.array_equal(doc.to_array(SENT_START).reshape(-1).astype(np.int64), flags):
        doc.from_array([SENT_START], flags.astype(np.uint64))


def _attach_whitespace(
    heads: Indices, flags: Indices, words: Indices, starts: Indices | None
) -> None:
    spaces = np.setdiff1d(np.arange(len(heads)), words, assume_unique=True)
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
        heads[space] = words[following] if opening else words[following - 1]


def read_trees(doc: Doc, sentences: Iterable[Indices]) -> list[Tree]:
    """Each sentence's words with their syntax. A head that the Doc does not give is NO_HEAD."""
    strings = doc.vocab.strings
    heads = head_indices(doc)
    forms = form_hashes(doc).tolist()
    columns = doc.to_array([LEMMA, MORPH, DEP]).reshape(-1, 3).tolist()
    cases = {morph: case_of(strings[morph]) for morph in {row[1] for row in columns}}
    deprels = {dep: to_file_label(strings[dep]) for dep in {row[2] for row in columns}}
    return [
        Tree(
            Word(
                strings[forms[i]],
                strings[columns[i][0]],
                cases[columns[i][1]],
                head,
                deprels[columns[i][2]],
            )
            for i, head in zip(words.tolist(), local_heads(heads, words), strict=True)
        )
        for words in sentences
    ]


def write_keeping_boundaries(doc: Doc, trees: Iterable[LabelledTree]) -> None:
    """As `write_trees`, with the Doc's own say on which sentence a whitespace token begins."""
    write_trees(doc, trees, sentence_flags(doc))
