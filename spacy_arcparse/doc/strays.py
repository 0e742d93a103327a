"""Noticing a Doc that was joined from cuts of Docs in format 1.

`Span.as_doc` also copies the entries that lie outside the span, and `Doc.from_docs` moves those
onto the neighbouring Docs. In format 1 an entry is known only by its offset, so such a stray takes
the place of a word's own entry, which is then lost. spaCy has no hook by which that could be
prevented. But other strays land where no entry can have been written, and so give the Doc away.
"""

from collections.abc import Collection, Sequence

from spacy.tokens import Doc

from ..errors import InputError


def refuse_strays(
    doc: Doc, edges: Sequence[int], beginnings: Sequence[int], multiwords: Collection[int]
) -> None:
    """Raise InputError if the Doc has stray entries.

    The other arguments are character offsets: of its edges in format 1, of the marks with which
    each Doc that it was made from began, and of its multiword tokens.
    """
    if not edges:
        return
    text, tokens = doc.text, {token.idx: token for token in doc}
    # If words were merged, their entries may stand between two letters of a multiword token.
    merged = {
        token.idx + at for token in doc if token.idx in multiwords for at in range(len(token))
    }

    def is_inside_word(offset: int) -> bool:
        before, own = text[offset - 1], text[offset]
        return own == " " or (before.islower() and own.islower() and offset not in merged)

    inner = (offset for offset in [*edges, *beginnings] if 0 < offset < len(text))
    has_strays = any(offset not in tokens and is_inside_word(offset) for offset in inner)
    first_words = (tokens[offset] for offset in beginnings if offset in tokens)
    if has_strays or any(token.is_sent_start is False for token in first_words):
        raise InputError(
            "the Doc was joined from parts of Docs that a release before 0.3.0 stored, and their "
            "edges have overwritten each other. Parse it again, or run "
            "`doc._.arcparse = doc._.arcparse` on each stored Doc before you cut it"
        )
