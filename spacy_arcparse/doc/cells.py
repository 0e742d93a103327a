"""What spaCy's own attributes give for the cells of CoNLL-U, read once for a batch of Docs.

`to_treebank` adds what we have stored on a Doc, and makes the rows.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from spacy.attrs import DEP, LEMMA, MORPH, POS, SPACY, TAG
from spacy.tokens import Doc, Token

from ..arrays import Indices, map_distinct
from ..treebank.sentence import BLANK
from .features import in_ud_order
from .multiword import form_of
from .sentences import given_sentences, local_heads
from .tokens import Tokens

_BREAKS_ROW = re.compile(r"[\t\r\n]+")
TagCells = tuple[str, ...]  # FORM, LEMMA, UPOS, XPOS and FEATS


class DocCells(NamedTuple):
    """The sentences of one Doc, and the values of its tokens by their indices in that Doc."""

    doc: Doc
    sentences: list[Indices]  # the tokens that are each sentence's words
    heads: list[list[int]]  # for each sentence, as `local_heads` gives them
    tags: list[TagCells]  # [tokens]
    labels: list[str]  # [tokens]: `Token.dep_`
    is_word: list[bool]  # [tokens]: false for whitespace
    has_space: list[int]  # [tokens]: whether a plain space follows


def read_cells(docs: Sequence[Doc]) -> list[DocCells]:
    """The cells of each Doc. There must be at least one Doc, and all must share a Vocab."""
    tokens, strings = Tokens(docs), docs[0].vocab.strings
    sentences = given_sentences(tokens)
    heads = local_heads(tokens.heads, sentences)
    *tag_keys, label_keys, has_space = tokens.read([LEMMA, POS, TAG, MORPH, DEP, SPACY]).T.tolist()
    tags = map_distinct(
        lambda keys: _tag_cells(*map(strings.__getitem__, keys)),
        list(zip(tokens.form_hashes.tolist(), *tag_keys, strict=True)),
    )
    labels = map_distinct(strings.__getitem__, label_keys)
    is_word = np.zeros(len(tokens), bool)
    is_word[tokens.words.rows] = True
    starts = [int(words[0]) for words in sentences]
    cells = []
    for doc, (first, end) in zip(docs, pairwise(tokens.bounds), strict=True):
        own, rows = slice(bisect_left(starts, first), bisect_left(starts, end)), slice(first, end)
        cells.append(
            DocCells(
                doc=doc,
                sentences=[words - first for words in sentences[own]],
                heads=heads[own],
                tags=tags[rows],
                labels=labels[rows],
                is_word=is_word[rows].tolist(),
                has_space=has_space[rows],
            )
        )
    return cells


def tag_cells(token: Token) -> TagCells:
    """The token's cells for FORM, LEMMA, UPOS, XPOS and FEATS."""
    return _tag_cells(form_of(token), token.lemma_, token.pos_, token.tag_, str(token.morph))


def _tag_cells(form: str, lemma: str, upos: str, xpos: str, feats: str) -> TagCells:
    if not (form + lemma).isprintable():
        form, lemma = _BREAKS_ROW.sub(" ", form), _BREAKS_ROW.sub(" ", lemma)
    return form or BLANK, lemma or BLANK, upos or BLANK, xpos or BLANK, in_ud_order(feats)
