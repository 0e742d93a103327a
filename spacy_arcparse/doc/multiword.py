"""Multiword tokens, such as French `du` for `de le`, in a Doc that keeps the user's text.

Each word is a Token that holds a slice of the written token: `d` and `u`. Where a word's form
differs from its slice, the form is stored beside it and is also its norm. The multiword token's own
row is stored on its first word.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeGuard

import regex
from spacy.tokens import Doc, Span, Token

from ..errors import check_unicode
from . import storage

# How far back `multiword_of` looks for a token's start. No language joins nearly this many words.
_MAX_WORDS = 32
_SEAMS = frozenset("'’-")  # characters that show a reader where the words of a token meet


class StoredForm(NamedTuple):
    """The form of a word whose Token has other text."""

    form: str
    length: int  # of the Token when this was stored; another length shows a retokenization


class StoredMultiword(NamedTuple):
    """A multiword token as it is stored on its first word."""

    length: int  # in characters
    columns: Sequence[str]  # FORM to MISC


class Multiword(NamedTuple):
    """A multiword token that `mark_multiwords` is to record."""

    start: int  # the index of its first word in the Doc
    forms: Sequence[str]  # of its words
    columns: Sequence[str]  # its own, from FORM to MISC


def slice_token(surface: str, forms: Sequence[str]) -> list[str]:
    """Cut a written token into a slice for each of its words: `du` gives `d` and `u`.

    If the token is too short to give each word a character, the result is the forms themselves.
    """
    if surface.isascii() and "".join(forms) == surface and all(map(str.strip, forms)):
        return list(forms)
    slices = _at_hyphens(surface, forms) or _by_length(surface, forms)
    return slices if all(piece.strip() for piece in slices) else list(forms)


def _at_hyphens(surface: str, forms: Sequence[str]) -> list[str]:
    """The slices, cut at hyphens that belong to no word, as in Portuguese `dar-lhe-ei`.

    The list is empty if the token cannot be cut that way.
    """
    if "-" not in surface or "-" in "".join(forms):
        return []
    slices = regex.split("(?<=.)(?=-)", surface, maxsplit=len(forms) - 1)
    return slices if len(slices) == len(forms) else []


def _by_length(surface: str, forms: Sequence[str]) -> list[str]:
    """The slices, each as long as its word's form where the token has enough characters.

    The last word keeps its spelling if the token ends with it, so `della` gives `del` and `la`.
    """
    characters = _characters(surface)
    if len(characters) < len(forms):
        characters = list(surface)
    start = len(characters) - len(_characters(forms[-1]))
    if start >= len(forms) - 1 > 0 and "".join(characters[start:]).lower() == forms[-1].lower():
        return [*_by_length("".join(characters[:start]), forms[:-1]), "".join(characters[start:])]
    slices = []
    for number, form in enumerate(forms[:-1], start=1):
        words_left = len(forms) - number
        size = max(min(len(_characters(form)), len(characters) - words_left), 0)
        slices.append("".join(characters[:size]))
        characters = characters[size:]
    return [*slices, "".join(characters)]


def _characters(text: str) -> list[str]:
    """The text's grapheme clusters, in which a letter keeps its accents and vowel signs."""
    return list(text) if text.isascii() else regex.findall(r"\X", text)


def mark_multiwords(doc: Doc, multiwords: Iterable[Multiword]) -> None:
    """Record that some tokens are the words of a multiword token."""
    stored_tokens, stored_forms = {}, {}
    for start, forms, columns in multiwords:
        offset = doc[start].idx
        for index, form in enumerate(forms, start):
            word = doc[index]
            if form != word.text:
                stored_forms[word.idx], word.norm_ = (form, len(word)), form.lower()
        stored_tokens[offset] = word.idx + len(word) - offset, columns
    storage.put_all(doc, {storage.MULTIWORD: stored_tokens, storage.FORM: stored_forms})


def form_of(token: Token) -> str:
    """The word as a treebank spells it: its stored form, or else the Token's text."""
    entry = storage.get(token, storage.FORM)
    if entry and (stored := StoredForm(*entry)).length == len(token):
        return stored.form
    return token.text


def set_form(token: Token, form: str) -> None:
    check_unicode(form)
    storage.put(token, storage.FORM, list(StoredForm(form, len(token))))
    token.norm_ = form.lower()


def multiword_at(token: Token) -> Span | None:
    """The multiword token that starts at this word."""
    if not (entry := storage.get(token, storage.MULTIWORD)):
        return None
    span = token.doc.char_span(token.idx, token.idx + StoredMultiword(*entry).length)
    return span if span and len(span) > 1 else None


def multiword_of(token: Token) -> Span | None:
    """The multiword token that this word is part of."""
    if not (starts := storage.entries(token.doc, storage.MULTIWORD)):
        return None
    for index in range(token.i, max(token.i - _MAX_WORDS, -1), -1):
        if (first := token.doc[index]).idx in starts and (span := multiword_at(first)):
            return span if token.i < span.end else None
    return None


def written_word(token: Token) -> range:
    """The indices of the tokens that a reader sees as one word with this token.

    Both words of `du` are one written word. Those of `I'm` are two, as the apostrophe parts them.
    """
    span = multiword_of(token)
    return range(span.start, span.end) if _is_seamless(span) else range(token.i, token.i + 1)


def seamless_words(doc: Doc) -> dict[int, range]:
    """By token index, the `written_word` of each token that is only a part of one."""
    found: dict[int, range] = {}
    for offset, (length, _) in storage.entries(doc, storage.MULTIWORD).items():
        if _is_seamless(span := doc.char_span(offset, offset + length)):
            words = range(span.start, span.end)
            found |= dict.fromkeys(words, words)
    return found


def _is_seamless(multiword: Span | None) -> TypeGuard[Span]:
    return multiword is not None and _SEAMS.isdisjoint(multiword.text[1:-1])
