"""A treebank's surface tokens, as a tokenizer learns from them."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from spacy.tokens import Doc, Token

from ..doc import storage
from ..doc.cells import tag_cells
from ..doc.multiword import StoredMultiword, form_of, multiword_at
from ..lang.facts import Pieces
from ..treebank.sentence import BLANK, Row


class GoldToken(NamedTuple):
    pieces: Pieces  # the text, as the Doc slices it
    forms: Pieces  # the words that it stands for
    ends_chunk: bool  # whether whitespace or the end follows
    is_typo: bool
    upos: str = ""  # of its first word


def gold_tokens(doc: Doc) -> list[GoldToken]:
    tokens = []
    index = 0
    while index < len(doc):
        words = list(multiword_at(doc[index]) or [doc[index]])
        index += len(words)
        if words[0].text.isspace():
            continue
        ends_chunk = bool(words[-1].whitespace_) or index == len(doc) or doc[index].text.isspace()
        pieces, forms = tuple(word.text for word in words), tuple(map(form_of, words))
        if len(words) > 1 and len(text := _written(words[0])) < len(words):
            pieces = (text,)
        is_typo = any("Typo=Yes" in word.morph for word in words)
        tokens.append(GoldToken(pieces, forms, ends_chunk, is_typo, words[0].pos_))
    return tokens


def fused_tokens(docs: Iterable[Doc]) -> dict[str, list[list[str]]]:
    """The tokens of one character that stand for two words, such as Portuguese `à`.

    A Doc cannot slice such a token, so it stays one Token. The result has the commonest CoNLL-U
    columns of its two words, from FORM on, so that both can be written out.
    """
    counts: Counter[tuple[str, tuple[Row, ...]]] = Counter()
    for doc in docs:
        for offset in storage.entries(doc, storage.MULTIWORD):
            first = storage.token_at(doc, offset)
            words = first and multiword_at(first)
            if (
                words
                and len(words) == 2
                and len(text := _written(words[0])) == 1
                and text.islower()
            ):
                rows = (
                    Row("", *tag_cells(word))._replace(deprel=word.dep_ or BLANK) for word in words
                )
                counts[text, tuple(rows)] += 1
    by_text = dict(pair for pair, _ in reversed(counts.most_common()))
    return {text: [list(row[1:]) for row in rows] for text, rows in by_text.items()}


def _written(first: Token) -> str:
    """The text of the multiword token that starts at `first`, as the treebank has it."""
    return Row("", *StoredMultiword(*storage.get(first, storage.MULTIWORD)).columns).form
