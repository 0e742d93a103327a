"""The public extensions of Token, Span and Doc, such as `token._.enhanced_heads`.

None of them holds a value itself. Each has a getter, and some a setter, that goes to `storage`.
"""

from functools import partial
from typing import Any

from spacy.tokens import Doc, Span, Token

from ..treebank.documents import fields_in, id_in, opening_of
from ..treebank.sentence import comment_value
from . import storage
from .graph import children_of, heads_of, read_graph, set_heads
from .multiword import form_of, multiword_of, set_form


def register_extensions() -> None:
    of_tokens: dict[str, dict[str, Any]] = {
        "enhanced_heads": {"getter": heads_of, "setter": set_heads},
        "enhanced_children": {"getter": children_of},
        "form": {"getter": form_of, "setter": set_form},
        "multiword": {"getter": multiword_of},
        "fixed_head": {"getter": _fixed_head, "setter": _fix_head},
        storage.FIXED_DEP: _stored_value(storage.FIXED_DEP, str),
        storage.HEAD_CONFIDENCE: _stored_value(storage.HEAD_CONFIDENCE, float),
        storage.DEP_CONFIDENCE: _stored_value(storage.DEP_CONFIDENCE, float),
    }
    of_sentences: dict[str, dict[str, Any]] = {
        "sent_id": {"getter": _sentence_id},
        "comments": {"getter": _comments},
        "document_id": {"getter": _document_id},
        "document_fields": {"getter": _document_fields},
    }
    of_docs: dict[str, dict[str, Any]] = {
        "enhanced_graph": {"getter": read_graph},
        "arcparse": {"getter": storage.to_json, "setter": storage.from_json},
    }
    for owner, found in ((Token, of_tokens), (Span, of_sentences), (Doc, of_docs | of_sentences)):
        for name, definition in found.items():
            if not owner.has_extension(name):  # another package's of the same name is left alone
                owner.set_extension(name, **definition)


def _stored_value(name: str, kind: type) -> dict[str, Any]:
    """The getter and setter of an extension that is stored as a plain value of this type."""
    return {"getter": partial(storage.get, name=name), "setter": partial(_store, name, kind)}


def _store(name: str, kind: type, token: Token, value: Any) -> None:
    storage.put(token, name, None if value is None else kind(value))


def _comments(sentence: Doc | Span) -> list[str]:
    """The comment lines, with their `#`, of the file's sentence that starts at the first word."""
    first = next((token for token in sentence if not token.text.isspace()), None)
    return [] if first is None else list(storage.get(first, storage.COMMENTS) or ())


def _sentence_id(sentence: Doc | Span) -> str | None:
    return comment_value(_comments(sentence), "sent_id")


def _document_id(sentence: Doc | Span) -> str | None:
    return id_in(_opening(sentence))


def _document_fields(sentence: Doc | Span) -> dict[str, Any]:
    return fields_in(_opening(sentence))


def _opening(sentence: Doc | Span) -> list[str]:
    """The comments that opened the document in which the first word stands."""
    first = next((token for token in sentence if not token.text.isspace()), None)
    for index in range(-1 if first is None else first.i, -1, -1):
        token = sentence.doc[index]
        own = opening_of(storage.get(token, storage.COMMENTS) or ())
        if opening := own or storage.get(token, storage.DOCUMENT):
            return list(opening)
    return []


def _fixed_head(token: Token) -> Token | None:
    offset = storage.get(token, storage.FIXED_HEAD)
    return None if offset is None else storage.token_at(token.doc, token.idx + offset)


def _fix_head(token: Token, head: Token | int | None) -> None:
    """Prescribe the token's head: a Token of the same Doc or its index, or None for any.

    A root is its own head.
    """
    if head is None:
        storage.put(token, storage.FIXED_HEAD, None)
        return
    word: Token = head if isinstance(head, Token) else token.doc[head]
    if word.doc is not token.doc:
        raise ValueError(f"The fixed head of {token.text!r} must be a token of the same Doc.")
    storage.put(token, storage.FIXED_HEAD, word.idx - token.idx)
