"""A treebank's surface tokens, as a tokenizer learns from them."""

from typing import NamedTuple

from spacy.tokens import Doc

from ..doc.multiword import form_of, multiword_at

Pieces = tuple[str, ...]  # a surface token, in one piece for each of its words


class GoldToken(NamedTuple):
    pieces: Pieces
    forms: Pieces
    ends_chunk: bool  # whether whitespace or the end follows
    is_typo: bool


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
        is_typo = any("Typo=Yes" in word.morph for word in words)
        tokens.append(GoldToken(pieces, forms, ends_chunk, is_typo))
    return tokens
