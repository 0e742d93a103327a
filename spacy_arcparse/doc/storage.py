"""Where our annotations lie in a Doc.

Everything is a Token extension holding plain lists, and refers to other tokens by character
offsets from its own. That is the one form that survives bytes, DocBin, pickle, `Doc.from_docs`
and retokenization. Lists and tuples stand for each other. The record named beside an entry gives
its fields.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from operator import itemgetter
from typing import Any

from spacy.attrs import IDX
from spacy.tokens import Doc, Token

from ..errors import InputError

_DOC_FORMAT = 1
_NAME_IN_KEY = itemgetter(1)

FORMAT = "arcparse_format"  # on the first token
COMMENTS = "arcparse_comments"  # on the first word of each sentence that came from a file
DOCUMENT = "arcparse_document"  # the comments that opened it, where an earlier Doc has those
FORM = "arcparse_form"  # multiword.StoredForm
MULTIWORD = "arcparse_multiword"  # multiword.StoredMultiword, on the first word
FUSED = "arcparse_fused"  # fused.Fused
MISC = "arcparse_misc"
VERBATIM = "arcparse_verbatim"  # a list of to_treebank.Spelling
EDGES = "arcparse_edges"  # a list of stored_graph.StoredEdge
EMPTY_NODES = "arcparse_empty_nodes"  # a list of stored_graph.StoredEmptyNode
FIXED_HEAD = "arcparse_fixed_head"  # offset of the head
FIXED_DEP = "fixed_dep"
HEAD_CONFIDENCE = "head_confidence"
DEP_CONFIDENCE = "dep_confidence"
# What a sentence's rows are written from.
ANNOTATIONS = (COMMENTS, FORM, MULTIWORD, FUSED, MISC, VERBATIM, EDGES, EMPTY_NODES)
_ALL = (FORMAT, DOCUMENT, *ANNOTATIONS, FIXED_HEAD, FIXED_DEP, HEAD_CONFIDENCE, DEP_CONFIDENCE)


def key(name: str, offset: int) -> tuple[str, str, int, None]:
    """spaCy's key in `Doc.user_data` for an extension of the token at this character."""
    return ("._.", name, offset, None)


def stamp(doc: Doc) -> None:
    doc.user_data[key(FORMAT, 0)] = _DOC_FORMAT


def check_format(doc: Doc) -> None:
    if (stored := doc.user_data.get(key(FORMAT, 0), _DOC_FORMAT)) > _DOC_FORMAT:
        raise InputError(
            f"the Doc has format {stored}, and this spacy_arcparse reads formats up to "
            f"{_DOC_FORMAT}; upgrade spacy_arcparse"
        )


def get(token: Token, name: str) -> Any:
    return token.doc.user_data.get(key(name, token.idx))


def put(token: Token, name: str, value: Any) -> None:
    """Store the value, or for None forget it."""
    if value is None:
        token.doc.user_data.pop(key(name, token.idx), None)
    else:
        token.doc.user_data[key(name, token.idx)] = value
        stamp(token.doc)


def put_all(doc: Doc, name: str, offsets: Sequence[int], values: Sequence[Any]) -> None:
    """Store a value for each of the tokens that start at `offsets`."""
    if offsets:
        doc.user_data.update(zip(keys(name, offsets), values, strict=True))
        stamp(doc)


def remove_all(doc: Doc, name: str, offsets: Iterable[int]) -> None:
    for stored in keys(name, offsets):
        doc.user_data.pop(stored, None)


def to_json(doc: Doc) -> dict[str, list[list[Any]]]:
    """All our entries: by name, a list of each token's offset and value."""
    stored = Stored(doc)
    return {name: list(map(list, stored[name].items())) for name in _ALL if stored[name]}


def from_json(doc: Doc, stored: Mapping[str, Iterable[Sequence[Any]]]) -> None:
    forget(doc, *_ALL)
    for name in _ALL:
        doc.user_data.update((key(name, offset), value) for offset, value in stored.get(name, ()))
    check_format(doc)


def names_in(doc: Doc) -> list[Any]:
    """The name of each of its entries."""
    try:
        return list(map(_NAME_IN_KEY, doc.user_data))
    except (LookupError, TypeError):  # a user's own key need not be a tuple
        return [key[1] for key in doc.user_data if isinstance(key, tuple) and key[1:]]


def entries(doc: Doc, name: str) -> dict[int, Any]:
    """The values of one Token extension, by character offset."""
    if name not in names_in(doc):  # as for most Docs and names
        return {}
    return {
        key[2]: value
        for key, value in doc.user_data.items()
        if type(key) is tuple and name in key and key[:2] == ("._.", name) and value is not None
    }


def within(token: Token, name: str) -> list[tuple[int, Any]]:
    """The (offset, value) entries of the token, and of the tokens that were merged into it."""
    get, start = token.doc.user_data.get, token.idx
    return [
        (offset, value)
        for offset in range(start, start + len(token))
        if (value := get(("._.", name, offset, None))) is not None
    ]


def token_at(doc: Doc, offset: int) -> Token | None:
    span = doc.char_span(offset, offset + 1, alignment_mode="expand") if offset >= 0 else None
    return span[0] if span else None


def keys(name: str, offsets: Iterable[int]) -> Iterator[tuple[str, str, int, None]]:
    return zip(repeat("._."), repeat(name), offsets, repeat(None))


def forget(doc: Doc, *names: str) -> None:
    for name in names:
        remove_all(doc, name, entries(doc, name))


def forget_outside(doc: Doc) -> None:
    """Drop our entries for tokens that the Doc does not have. Nothing reads them."""
    end = len(doc.text)
    for name in _ALL:
        remove_all(doc, name, [offset for offset in entries(doc, name) if not 0 <= offset < end])


class Stored:
    """All of a Doc's entries by name and offset, for code that reads many of them."""

    def __init__(self, doc: Doc) -> None:
        check_format(doc)
        self.doc = doc
        self.offsets: list[int] = doc.to_array(IDX).reshape(-1).tolist()
        self._end = doc[-1].idx + len(doc[-1]) if len(doc) else 0
        self._entries: dict[str, dict[int, Any]] = defaultdict(dict)
        for stored, value in doc.user_data.items():
            if isinstance(stored, tuple) and len(stored) == 4 and value is not None:
                prefix, name, start, end = stored
                is_of_token = prefix == "._." and start is not None and end is None
                # Span.as_doc also copies the entries that lie outside the span.
                if is_of_token and 0 <= start < self._end:
                    self._entries[name][start] = value

    def __getitem__(self, name: str) -> dict[int, Any]:
        return self._entries[name]

    def index_at(self, offset: int) -> int | None:
        """The token that holds this character."""
        return bisect_right(self.offsets, offset) - 1 if 0 <= offset < self._end else None

    def by_token(self, name: str) -> dict[int, Any]:
        """The entries that stand at the start of a token, by its index."""
        found = ((self.index_at(offset), offset, value) for offset, value in self[name].items())
        return {
            i: value for i, offset, value in found if i is not None and self.offsets[i] == offset
        }
