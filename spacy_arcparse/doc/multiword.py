"""Multiword tokens as slices, one a word, so that `doc.text` stays the user's text."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeGuard

import regex
from spacy.tokens import Doc, Span, Token

from ..errors import check_unicode
from . import storage

# No language joins anywhere near this many words.
_MAX_WORDS = 32
_SEAMS = frozenset("'’-")


class StoredForm(NamedTuple):
    form: str
    length: int  # of the token's text then, to notice a retokenization


class StoredMultiword(NamedTuple):
    length: int  # in characters
    columns: Sequence[str]  # FORM to MISC


class Multiword(NamedTuple):
    start: int  # the index of its first word in the Doc
    forms: Sequence[str]  # of its words
    columns: Sequence[str]  # its own, from FORM to MISC


def slice_token(surface: str, forms: Sequence[str]) -> list[str]:
    """`du` is `d` + `u`. A token that cannot give each word a character gives the forms."""
    slices = _at_hyphens(surface, forms) or _by_length(surface, forms)
    return slices if all(piece.strip() for piece in slices) else list(forms)


def _at_hyphens(surface: str, forms: Sequence[str]) -> list[str]:
    """Those that join the words and belong to none, as in Portuguese `dar-lhe-ei`."""
    if "-" not in surface or "-" in "".join(forms):
        return []
    slices = regex.split("(?<=.)(?=-)", surface, maxsplit=len(forms) - 1)
    return slices if len(slices) == len(forms) else []


def _by_length(surface: str, forms: Sequence[str]) -> list[str]:
    """The last word keeps its spelling if it can, so `della` is `del` + `la`."""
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
    """As they are seen: a letter keeps its accents and vowel signs."""
    return list(text) if text.isascii() else regex.findall(r"\X", text)


def mark_multiwords(doc: Doc, multiwords: Iterable[Multiword]) -> None:
    """Record that some tokens are the words of a multiword token."""
    stored_tokens, stored_forms = {}, {}
    for start, forms, columns in multiwords:
        words = list(map(doc.__getitem__, range(start, start + len(forms))))
        offset = words[0].idx
        stored_tokens[offset] = words[-1].idx + len(words[-1]) - offset, columns
        for word, form in zip(words, forms, strict=True):
            if form != word.text:
                stored_forms[word.idx], word.norm_ = (form, len(word)), form.lower()
    storage.put_all(doc, {storage.MULTIWORD: stored_tokens, storage.FORM: stored_forms})


def form_of(token: Token) -> str:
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
    """The tokens that read as one word with this one. `I'm` shows its parts; `du` does not."""
    span = multiword_of(token)
    return range(span.start, span.end) if _is_seamless(span) else range(token.i, token.i + 1)


def seamless_words(doc: Doc) -> dict[int, range]:
    """The `written_word` of each token of the Doc that is only a part of one, by its index."""
    found: dict[int, range] = {}
    for offset, (length, _) in storage.entries(doc, storage.MULTIWORD).items():
        if _is_seamless(span := doc.char_span(offset, offset + length)):
            words = range(span.start, span.end)
            found |= dict.fromkeys(words, words)
    return found


def _is_seamless(multiword: Span | None) -> TypeGuard[Span]:
    return multiword is not None and _SEAMS.isdisjoint(multiword.text[1:-1])
