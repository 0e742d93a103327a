"""The layout features by which the boundary classifier judges the gap between two words.

They are what a reader sees there: capitals and stops, line breaks, the marks of lists and headings,
and open quotes and brackets. The network's weights are stored in the order of these features, so
that order must not change. The features only inform the classifier: the rules on where a sentence
must or may not start are in pipeline/segmentation.py.
"""

import re
from bisect import bisect_left
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Indices, slices
from ...caches import cached_by_word
from ...doc.tokens import Tokens
from ...doc.words import plain_typography

Features = NDArray[np.float32]
_LINE_BREAK = re.compile("[\n\r\v\f\x85\u2028]")
_LIST_MARK = re.compile(r"([-*+•◦▪‣·●–—]|\(?(\d{1,3}|[a-z]|[ivx]{2,4})[.)])(?= \S)")
_HEADING_MARK = re.compile(r"#{1,6}(?= \S)")
_MARK_WORDS = 3  # the most words that a list mark has, as in "(", "1" and ")"
# In characters: the lengths below and above which a line has the feature of that name. Trained
# weights depend on both.
_SHORT_LINE, _LONG_LINE = 30, 60


class _WordKind(NamedTuple):
    is_capitalized: bool
    is_lower_case: bool
    is_abbreviation: bool
    is_initial: bool
    is_stop: bool
    is_quote: bool
    opens_bracket: bool
    closes_bracket: bool


class _Line(NamedTuple):
    start: int  # its first word
    length: int  # in characters
    first_word_length: int  # in characters, up to the first space
    list_mark: int  # the words that the mark takes up, or 0
    heading_mark: int  # the words that the `#` signs take up, or 0
    is_indented: bool


class _LineBreak(NamedTuple):
    is_break: bool
    fullness: float  # of the line before it, against the paragraph's longest
    has_room: bool  # whether the next word would have fitted on that line
    is_short: bool
    is_long: bool
    next_fullness: float
    is_next_indented: bool
    ends_item: bool
    starts_item: bool
    ends_heading: bool
    starts_heading: bool


# The columns: the kinds of both words; the line break; whether a mark, and whether no space, stands
# before the second word; and five features of quotes and brackets.
_KINDS_BEFORE, _KINDS_AFTER, _BREAKS = slices(
    map(len, [_WordKind._fields, _WordKind._fields, _LineBreak._fields])
)
_AFTER_MARK, _IS_GLUED = _BREAKS.stop, _BREAKS.stop + 1
_ENCLOSURE = slice(_IS_GLUED + 1, _IS_GLUED + 6)
N_FEATURES = _ENCLOSURE.stop


def layout_features(tokens: Tokens) -> Features:
    """The features [words, N_FEATURES] of the gap before each word.

    The line breaks of hard-wrapped prose are left out, so that it parses as if it were unwrapped.
    """
    words = tokens.words
    by_form = np.frombuffer(b"".join(map(_kind_of, words.forms)), bool)
    by_form = by_form.reshape(len(words.forms), -1)
    kinds = by_form.take(words.types, axis=0)
    starts = tokens.offsets[words.rows]
    is_glued = starts == _previous(starts + tokens.lengths[words.rows])
    is_first = np.zeros(len(starts), bool)
    is_first[[start for start, _ in words.paragraphs]] = True
    is_glued &= ~is_first
    features = np.zeros((len(starts), N_FEATURES), np.float32)
    features[:, _KINDS_BEFORE], features[:, _KINDS_AFTER] = _previous(kinds), kinds
    _fill_in_lines(features[:, _BREAKS], features[:, _AFTER_MARK], tokens, is_glued, is_first)
    features[:, _IS_GLUED] = is_glued
    if np.count_nonzero(by_form[:, _WordKind._fields.index("is_quote") :]):
        features.T[_ENCLOSURE] = _enclosure_features(_WordKind(*kinds.T), is_glued, is_first)
    return features


def line_starts(tokens: Tokens) -> dict[int, bool]:
    """The words that follow a line break in their Doc, and whether each is indented."""
    rows, starts = tokens.words.rows, {}
    if len(rows) == len(tokens):  # there is no whitespace but single spaces
        return {}
    for word in (np.flatnonzero(np.diff(rows) > 1) + 1).tolist():
        number, index = tokens.locate(int(rows[word]))
        whitespace = tokens.docs[number][max(index - rows[word] + rows[word - 1] + 1, 0) : index]
        *earlier, indent = _LINE_BREAK.split(whitespace.text_with_ws)
        if earlier:
            starts[word] = bool(indent)
    return starts


@cached_by_word(20_000)
def _kind_of(form: str) -> bytes:
    """A byte for each field of _WordKind."""
    if form.isalpha():  # as most are, and then only the first two fields can hold
        return bytes([form[0].isupper(), form[0].islower()]).ljust(len(_WordKind._fields), b"\0")
    kind = _WordKind(
        is_capitalized=form[:1].isupper(),
        is_lower_case=form[:1].islower(),
        is_abbreviation=form.endswith(".") and form[:1].isalpha(),
        is_initial=len(form) == 2 and form[0].isupper() and form[1] == ".",
        is_stop=not form.strip(".!?…。！？؟"),
        is_quote=plain_typography(form) in ('"', "«", "»", "``", "''"),
        opens_bracket=form in ("(", "[", "{", "（"),
        closes_bracket=form in (")", "]", "}", "）"),
    )
    return bytes(kind)


def _previous(values: NDArray) -> NDArray:
    """For each word, the value of the word before it. The first word keeps its own."""
    return np.concatenate([values[:1], values[:-1]])


def _enclosure_features(kinds: _WordKind, is_glued: NDArray, is_first: NDArray) -> list[NDArray]:
    """Five features, [words] each: whether the gap lies in a quote, lies in a bracket, follows a
    closing quote, precedes an opening quote, and precedes a closing quote.

    A quotation mark closes if it is glued to the word before it, and otherwise opens. Nesting is
    not counted: any closing bracket ends all open brackets, and so does a new paragraph. The same
    holds for quotes.
    """
    closes_quote = kinds.is_quote & is_glued
    opens_quote = kinds.is_quote & ~is_glued

    def is_open_before(opens: NDArray, closes: NDArray) -> NDArray:
        is_event = opens | closes | is_first
        latest_event = np.maximum.accumulate(np.arange(len(opens)) * is_event)
        return _previous(opens[latest_event])

    in_quote = is_open_before(opens_quote, closes_quote)
    in_bracket = is_open_before(np.asarray(kinds.opens_bracket), np.asarray(kinds.closes_bracket))
    return [in_quote, in_bracket, _previous(closes_quote), opens_quote, closes_quote]


def _fill_in_lines(
    breaks: Features, after_mark: Features, tokens: Tokens, is_glued: NDArray, is_first: NDArray
) -> None:
    """Set, in arrays of zeros, the line break before each word [words, the fields of _LineBreak],
    and whether each word [words] follows a word of a list's or a heading's mark."""
    indents = line_starts(tokens)
    inner_starts = [word for word in indents if not is_first[word]]
    words, reader = tokens.words, None
    for start, end in words.paragraphs:
        inner = inner_starts[bisect_left(inner_starts, start) : bisect_left(inner_starts, end)]
        if not inner and words.forms[words.types[start]][0].isupper():
            continue  # one line, and no mark starts with a capital
        reader = reader or _LineReader(tokens, is_glued, indents)
        lines = [reader.line(*bounds) for bounds in pairwise([start, *inner, end])]
        lines = _without_chance_marks(lines)
        for line in lines:
            marks = line.list_mark or line.heading_mark
            after_mark[line.start + 1 : line.start + 1 + marks] = True
        if inner and not _is_wrapped_prose(found := _breaks_between(lines)):
            breaks[inner] = found


class _LineReader:
    def __init__(self, tokens: Tokens, is_glued: NDArray, indents: dict[int, bool]) -> None:
        rows = tokens.words.rows
        self._forms, self._indents = tokens.words.form_of_each(), indents
        self._is_glued: list[bool] = is_glued.tolist()
        self._starts: Indices = tokens.offsets[rows]
        self._ends: Indices = self._starts + tokens.lengths[rows]

    def line(self, start: int, end: int) -> _Line:
        """Describe the line that holds the words from `start` up to `end`."""
        second = next((word for word in range(start + 1, end) if not self._is_glued[word]), end)
        opening = ""
        if second < end and second - start <= _MARK_WORDS:
            opening = "".join(self._forms[start:second]) + " " + self._forms[second]
        return _Line(
            start=start,
            length=int(self._ends[end - 1] - self._starts[start]),
            first_word_length=int(self._ends[second - 1] - self._starts[start]),
            list_mark=second - start if _LIST_MARK.match(opening) else 0,
            heading_mark=second - start if _HEADING_MARK.match(opening) else 0,
            is_indented=self._indents.get(start, False),
        )


def _without_chance_marks(lines: list[_Line]) -> list[_Line]:
    """Wrapping may put a dash or a number at the start of a line. One such line is no list."""
    marked = [line for line in lines if line.list_mark]
    if len(marked) != 1 or marked[0] is lines[0]:
        return lines
    return [line._replace(list_mark=0) for line in lines]


def _breaks_between(lines: list[_Line]) -> list[_LineBreak]:
    # A single long word, such as an address, overruns any width.
    width = max((line.length for line in lines if line.first_word_length < line.length), default=1)
    return [
        _LineBreak(
            is_break=True,
            fullness=min(line.length / width, 1),
            has_room=line.length + 1 + following.first_word_length <= width,
            is_short=line.length < _SHORT_LINE,
            is_long=line.length > _LONG_LINE,
            next_fullness=min(following.length / width, 1),
            is_next_indented=following.is_indented,
            ends_item=bool(line.list_mark),
            starts_item=bool(following.list_mark),
            ends_heading=bool(line.heading_mark),
            starts_heading=bool(following.heading_mark),
        )
        for line, following in pairwise(lines)
    ]


def _is_wrapped_prose(breaks: list[_LineBreak]) -> bool:
    """Whether every line is full, and no break starts a list item or borders on a heading."""
    return not any(
        gap.has_room or gap.starts_item or gap.starts_heading or gap.ends_heading for gap in breaks
    )
