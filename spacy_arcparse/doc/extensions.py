"""The public Doc and Token extensions."""

from typing import Any

from spacy.tokens import Doc, Token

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
        storage.FIXED_DEP: {"default": None},
        storage.HEAD_CONFIDENCE: {"default": None},
        storage.DEP_CONFIDENCE: {"default": None},
    }
    # Another package's extension of the same name is left alone.
    for name, definition in of_tokens.items():
        if not Token.has_extension(name):
            Token.set_extension(name, **definition)
    if not Doc.has_extension("enhanced_graph"):
        Doc.set_extension("enhanced_graph", getter=read_graph)


def _fixed_head(token: Token) -> Token | None:
    offset = storage.get(token, storage.FIXED_HEAD)
    return None if offset is None else storage.token_at(token.doc, token.idx + offset)


def _fix_head(token: Token, head: Token | int | None) -> None:
    """The head is a Token of the same Doc or its index; a root is its own head."""
    if head is None:
        storage.put(token, storage.FIXED_HEAD, None)
        return
    word: Token = head if isinstance(head, Token) else token.doc[head]
    if word.doc is not token.doc:
        raise ValueError(f"The fixed head of {token.text!r} must be a token of the same Doc.")
    storage.put(token, storage.FIXED_HEAD, word.idx - token.idx)
