"""Reading and writing our annotations of a Doc, each by its name and a token's character offset.

A value refers to another token by the distance in characters from its own, so it survives
retokenization. Values are plain data, in which a list and a tuple stand for each other. The comment
beside each name below says which record gives their fields.

The values are stored in blocks (`blocks.py`), and all those of a name are decoded when that name is
first asked for. In format 1, each value was an item of `user_data` by itself. Such items are still
read.

A new annotation needs a name below and a place in `_ALL`. A pipe writes it for a whole batch with
`sentence_blocks.py`, and `extensions.py` shows it to users.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from operator import itemgetter
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from spacy.attrs import IDX, SENT_START
from spacy.tokens import Doc, Token

from ..errors import InputError
from .blocks import (
    SEPARATOR,
    WORD,
    Block,
    BlockReader,
    Entry,
    Key,
    block_entry,
    word_rows,
    word_rows_of,
)
from .strays import refuse_strays

_DOC_FORMAT = 2
# A block that is not a sentence's lists this many more tokens on each side of its values. They tell
# its own place in the text from another place that has the same word.
_MARGIN = 2
# The values of such a block lie within this many tokens. That bounds the work of changing one
# value, for which the whole block is written again.
_MOST_BLOCK_TOKENS = 64

FORMAT = "arcparse_format"  # the Doc's format version, on the first token
COMMENTS = "arcparse_comments"  # on the first word of each sentence that came from a file
# The comments that opened the document, on the first token of a Doc that only continues it.
DOCUMENT = "arcparse_document"
FORM = "arcparse_form"  # multiword.StoredForm
MULTIWORD = "arcparse_multiword"  # multiword.StoredMultiword, on the first word
FUSED = "arcparse_fused"  # fused.Fused
MISC = "arcparse_misc"  # the MISC cell of a word that came from a file
VERBATIM = "arcparse_verbatim"  # a list of to_treebank.VerbatimCell
EDGES = "arcparse_edges"  # a list of stored_graph.StoredEdge
EMPTY_NODES = "arcparse_empty_nodes"  # a list of stored_graph.StoredEmptyNode
FIXED_HEAD = "arcparse_fixed_head"  # the distance in characters to the prescribed head
# These three hold a label or a probability, and are also the names of their Token extensions.
FIXED_DEP = "fixed_dep"
HEAD_CONFIDENCE = "head_confidence"
DEP_CONFIDENCE = "dep_confidence"
# What an excerpt copies: all that its CoNLL-U is written from, except the words' confidences.
ANNOTATIONS = (COMMENTS, FORM, MULTIWORD, FUSED, MISC, VERBATIM, EDGES, EMPTY_NODES)
# What `to_json` and `from_json` carry. A name that is missing here is silently left out of JSON.
_ALL = (DOCUMENT, *ANNOTATIONS, FIXED_HEAD, FIXED_DEP, HEAD_CONFIDENCE, DEP_CONFIDENCE)


class _Index:
    """Our keys in one Doc's `user_data`, and the decoded values of the names that were asked for.

    The index is kept outside the Doc, because `user_data` must stay plain data. It is made anew
    when other code has replaced `user_data` or changed its size.
    """

    __slots__ = ("data", "size", "keys", "values", "holders")

    def __init__(self, data: dict[Any, Any]) -> None:
        self.data, self.size = data, len(data)
        self.keys: dict[str, dict[Key, None]] = {}  # by name, in order
        self.values: dict[str, dict[int, Any]] = {}  # by name and offset
        self.holders: dict[str, dict[int, Key]] = {}  # the key that each value came from
        for own in _token_keys(data):
            self.keys.setdefault(str(own[1]).partition(SEPARATOR)[0], {})[own] = None

    def add(self, name: str, new: dict[Key, bytes]) -> None:
        self.data.update(new)
        self.data[_FORMAT_KEY] = _DOC_FORMAT
        self.keys.setdefault(name, {}).update(dict.fromkeys(new))
        self.size = len(self.data)

    def remove(self, name: str, old: Key) -> Any:
        del self.keys[name][old]
        self.size -= 1
        return self.data.pop(old)


_INDICES: WeakKeyDictionary[Doc, _Index] = WeakKeyDictionary()
_NONE: Mapping[int, Any] = {}


def _token_keys(data: dict[Any, Any]) -> list[Key]:
    """The keys of all Token extensions in a Doc's `user_data`, ours and others'."""
    return [
        own
        for own in data
        if type(own) is tuple and len(own) == 4 and own[0] == "._." and own[2] is not None
    ]


def docs_by_name(docs: Sequence[Doc]) -> dict[str, list[int]]:
    """For each name, the numbers of the Docs that may have values under it.

    Most Docs of a batch lack most names, and this spares them an index.
    """
    numbers: dict[str, list[int]] = defaultdict(list)
    for number, doc in enumerate(docs):
        if data := doc.user_data:
            for name in {str(own[1]).partition(SEPARATOR)[0] for own in _token_keys(data)}:
                numbers[name].append(number)
    return numbers


def _index_of(doc: Doc) -> _Index:
    index, data = _INDICES.get(doc), doc.user_data
    if index is None or index.data is not data or index.size != len(data):
        index = _INDICES[doc] = _Index(data)
    return index


def key(name: str, offset: int) -> Key:
    """spaCy's key in `Doc.user_data` for an extension of the token at this character."""
    return ("._.", name, offset, None)


_FORMAT_KEY = key(FORMAT, 0)


def check_format(doc: Doc) -> None:
    """Raise InputError if the Doc was stored by a release with a newer format."""
    _check(doc.user_data.get(_FORMAT_KEY, _DOC_FORMAT))


def _check(stored: int) -> None:
    if stored > _DOC_FORMAT:
        raise InputError(
            f"the Doc has format {stored}, and this spacy_arcparse reads formats up to "
            f"{_DOC_FORMAT}; upgrade spacy_arcparse"
        )


def entries(doc: Doc, name: str) -> Mapping[int, Any]:
    """The values of one name, by character offset. The caller must not change them."""
    if not doc.user_data or not (index := _index_of(doc)).keys.get(name):
        return _NONE
    if name not in index.values:
        _decode(doc, index, name)
    return index.values[name]


def _decode(doc: Doc, index: _Index, name: str) -> None:
    """Read all values of one name into the index.

    Where two blocks have a value for the same word, the block that fits the Doc better wins.
    """
    check_format(doc)
    if name == EDGES and len(index.keys.get(FORMAT, ())) > 1:
        edges = [own[2] for own in index.keys[EDGES] if own[1] == EDGES]
        multiwords = entries(doc, MULTIWORD)
        refuse_strays(doc, edges, [own[2] for own in index.keys[FORMAT]], multiwords)
    reader, end, found = BlockReader(doc), doc[-1].idx + len(doc[-1]) if len(doc) else 0, []
    for own in index.keys[name]:
        if own[1] != name:  # a block, whose name ends with its checksum
            found.append((*reader.read(own, index.data[own]), own))
        elif 0 <= own[2] < end and index.data[own] is not None:  # a value of format 1
            found.append((0, {own[2]: index.data[own]}, own))
    values: dict[int, Any] = {}
    holders: dict[int, Key] = {}
    for _, of_block, own in sorted(found, key=itemgetter(0)):
        values |= of_block
        holders |= dict.fromkeys(of_block, own)
    index.values[name], index.holders[name] = values, holders


def get(token: Token, name: str) -> Any:
    """The value of this name at the token's start, or None."""
    return entries(token.doc, name).get(token.idx)


def within(token: Token, name: str) -> list[tuple[int, Any]]:
    """The (offset, value) entries of the token, and of the tokens that were merged into it."""
    if not (values := entries(token.doc, name)):
        return []
    inside = range(token.idx, token.idx + len(token))
    return [(offset, values[offset]) for offset in filter(values.__contains__, inside)]


def put(token: Token, name: str, value: Any) -> None:
    """Store the token's value, or forget it if it is None. The time does not grow with the Doc."""
    remove(token.doc, name, [token.idx])
    if value is not None:
        near = token.doc[max(token.i - _MARGIN, 0) : token.i + _MARGIN + 1]
        rows = word_rows(np.array([(own.idx, len(own), own.orth) for own in near], np.uint64))
        _add_values(token.doc, name, rows, {token.idx: value})


def put_all(
    doc: Doc, values: Mapping[str, Mapping[int, Any]], sentences: Iterable[Sequence[int]] = ()
) -> None:
    """Store many values, which are given by name and then by character offset.

    If `sentences` gives each sentence's token indices, every value must stand at the start of one
    of those tokens, and each sentence gets blocks of its own.
    """
    if not any(values.values()):
        return
    rows = word_rows_of(doc)
    by_sentence = [rows[words] for words in sentences]
    for name, of_name in values.items():
        if not of_name:
            continue
        remove(doc, name, of_name)
        if by_sentence:
            for words in by_sentence:
                held = {own: of_name[own] for own in words[:, 0].tolist() if own in of_name}
                _add_values(doc, name, words, held)
        else:
            _add_scattered(doc, name, rows, of_name)


def _add_scattered(doc: Doc, name: str, rows: np.ndarray, values: Mapping[int, Any]) -> None:
    """Store values in blocks of neighbouring tokens. `rows` has a row of WORD for every token."""
    offsets, starts = sorted(values), rows[:, 0].tolist()
    tokens = [bisect_right(starts, offset) - 1 for offset in offsets]
    start = 0
    while start < len(offsets):
        end = bisect_right(tokens, tokens[start] + _MOST_BLOCK_TOKENS)
        near = rows[max(tokens[start] - _MARGIN, 0) : tokens[end - 1] + _MARGIN + 1]
        _add_values(doc, name, near, {offset: values[offset] for offset in offsets[start:end]})
        start = end


def _add_values(doc: Doc, name: str, words: np.ndarray, values: dict[int, Any]) -> None:
    """Store one block over `words`, which are rows of WORD.

    The offsets of the `values` must lie within those words, and must have no value yet.
    """
    if not values:
        return
    starts, index = words[:, 0].tolist(), _index_of(doc)
    places = (bisect_right(starts, offset) - 1 for offset in values)
    held = [(at, own - starts[at], values[own]) for at, own in zip(places, values, strict=True)]
    own, stored = block_entry(name, starts[0], *Block.of_values(words.tobytes(), held))
    if not index.keys.get(name):
        index.values[name], index.holders[name] = {}, {}
    index.add(name, {own: stored})
    if name in index.values:
        index.values[name] |= values
        index.holders[name] |= dict.fromkeys(values, own)


def add_blocks(doc: Doc, name: str, blocks: Iterable[Entry]) -> None:
    """Store these results of `block_entry`. The Doc must have nothing under this name yet."""
    if doc in _INDICES:
        index = _index_of(doc)
        index.values.pop(name, None)
        index.add(name, dict(blocks))
    else:
        doc.user_data.update(blocks)
        doc.user_data[_FORMAT_KEY] = _DOC_FORMAT


def remove(doc: Doc, name: str, offsets: Iterable[int]) -> None:
    """Forget the values at these offsets."""
    if not (values := entries(doc, name)):
        return
    index, by_holder = _index_of(doc), defaultdict(set)
    for offset in list(filter(values.__contains__, offsets)):
        del index.values[name][offset]
        by_holder[index.holders[name].pop(offset)].add(offset)
    for holder, gone in by_holder.items():
        stored = index.remove(name, holder)
        if holder[1] != name:
            _store_rest(index, name, holder[2], Block.unpack(stored), gone)


def _store_rest(index: _Index, name: str, start: int, block: Block, gone: set[int]) -> None:
    """Store the block again at the offset `start`, without its values at the offsets `gone`."""
    offsets = np.frombuffer(block.words, WORD)[:, 0].tolist()
    placed = {start + offsets[own[0]] - offsets[0] + own[1]: own for own in block.values()}
    if kept := {offset: own for offset, own in placed.items() if offset not in gone}:
        holder, stored = block_entry(
            name, start, *Block.of_values(block.words, list(kept.values()))
        )
        index.add(name, {holder: stored})
        holders = index.holders[name]
        holders |= {
            own: holder for own in kept if own in holders and holders[own] not in index.data
        }


def forget(doc: Doc, *names: str) -> None:
    """Remove all that the Doc has under these names."""
    index = _index_of(doc)
    for name in names:
        for own in list(index.keys.get(name, ())):
            index.remove(name, own)
        index.values.pop(name, None)


def to_json(doc: Doc) -> dict[str, list[list[Any]]]:
    """All our annotations as JSON values: by name, a list of [offset, value] pairs."""
    found = {name: list(map(list, entries(doc, name).items())) for name in _ALL}
    found = {name: deepcopy(pairs) for name, pairs in found.items() if pairs}
    return found and {FORMAT: [[0, _DOC_FORMAT]], **found}


def from_json(doc: Doc, stored: Mapping[str, Iterable[Sequence[Any]]]) -> None:
    """Replace all our annotations of the Doc by those that `to_json` gave."""
    for _, version in stored.get(FORMAT, ()):
        _check(version)
    forget(doc, *_ALL)
    rows = word_rows_of(doc)
    # A block that reached into the next sentence could be taken for that of a look-alike.
    sentences = np.split(rows, np.flatnonzero(doc.to_array(SENT_START).reshape(-1)[1:] == 1) + 1)
    starts = [int(words[0, 0]) for words in sentences if len(words)]
    for name in _ALL:
        by_sentence: dict[int, dict[int, Any]] = defaultdict(dict)
        for offset, value in stored.get(name, ()):
            by_sentence[bisect_right(starts, offset) - 1][offset] = value
        for sentence, values in by_sentence.items():
            _add_scattered(doc, name, sentences[sentence], values)


def token_at(doc: Doc, offset: int) -> Token | None:
    """The token that holds the character at this offset, if there is one."""
    span = doc.char_span(offset, offset + 1, alignment_mode="expand") if offset >= 0 else None
    return span[0] if span else None


class Stored:
    """A Doc's entries with the offsets of its tokens, for code that reads many of them."""

    def __init__(self, doc: Doc) -> None:
        check_format(doc)
        self.doc = doc
        self.offsets: list[int] = doc.to_array(IDX).reshape(-1).tolist()
        self._end = doc[-1].idx + len(doc[-1]) if len(doc) else 0
        self._entries: dict[str, Mapping[int, Any]] = {}

    def __getitem__(self, name: str) -> Mapping[int, Any]:
        if name not in self._entries:
            self._entries[name] = entries(self.doc, name)
        return self._entries[name]

    def index_at(self, offset: int) -> int | None:
        """The index of the token that holds this character, or None outside the Doc."""
        return bisect_right(self.offsets, offset) - 1 if 0 <= offset < self._end else None

    def by_token(self, name: str) -> dict[int, Any]:
        """The values of this name that stand at the start of a token, by that token's index."""
        found = ((self.index_at(offset), offset, value) for offset, value in self[name].items())
        return {
            i: value for i, offset, value in found if i is not None and self.offsets[i] == offset
        }
