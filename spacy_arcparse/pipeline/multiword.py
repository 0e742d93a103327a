"""Multiword tokens as slices, one a word, so that `doc.text` stays the user's text."""

from collections.abc import Sequence

from spacy.tokens import Doc, Span, Token

from ..treebank.sentence import Row
from . import storage


def slice_token(surface: str, forms: Sequence[str]) -> list[str]:
    """`du` is `d` + `u`. A token that cannot give each word a character gives the forms."""
    slices = []
    rest = surface
    for later in range(len(forms) - 1, 0, -1):
        size = max(min(len(forms[-later - 1]), len(rest) - later), 0)
        slices.append(rest[:size])
        rest = rest[size:]
    slices.append(rest)
    return slices if all(piece.strip() for piece in slices) else list(forms)


def mark_multiword(doc: Doc, start: int, forms: Sequence[str], row: Row) -> None:
    """Record that the tokens from `start` are the words `forms` of the token in `row`."""
    span = doc[start : start + len(forms)]
    storage.put(span[0], storage.MULTIWORD, [span.end_char - span.start_char, list(row[1:])])
    for token, form in zip(span, forms, strict=True):
        if form != token.text:
            set_form(token, form)


def form_of(token: Token) -> str:
    stored = storage.get(token, storage.FORM)
    # After retokenization the entry describes a token that no longer exists.
    return stored[0] if stored and stored[1] == len(token) else token.text


def set_form(token: Token, form: str) -> None:
    storage.put(token, storage.FORM, [form, len(token)])
    token.norm_ = form.lower()


def multiword_at(token: Token) -> Span | None:
    """The multiword token that starts at this word."""
    stored = storage.get(token, storage.MULTIWORD)
    span = token.doc.char_span(token.idx, token.idx + stored[0]) if stored else None
    return span if span and len(span) > 1 else None


def multiword_of(token: Token) -> Span | None:
    """The multiword token that this word is part of."""
    # No language joins anywhere near this many words.
    for index in range(token.i, max(token.i - 32, -1), -1):
        if span := multiword_at(token.doc[index]):
            return span if token.i < span.end else None
    return None
