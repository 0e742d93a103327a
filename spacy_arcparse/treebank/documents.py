"""Grouping sentences into documents by their `# newdoc` comments.

A document's ID stands in `# newdoc id = ...`. Its other fields, such as those of the JSON record
that it came from, stand in a comment of our own, `# fields = {...}`.
"""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby
from typing import Any, NamedTuple

from .sentence import Sentence, comment_value
from .spacing import read_spacing

NEW_PARAGRAPH = "# newpar"
_NEW_DOCUMENT = "# newdoc"
_FIELDS = "fields"  # a comment with the other fields of a JSON record


class Document(NamedTuple):
    id: str | None
    fields: dict[str, Any]
    sentences: Iterator[Sentence]


class Spelled(NamedTuple):
    """A sentence with its text, and with the places of its words in the document's text."""

    sentence: Sentence
    text: str
    # Where each word starts and ends in the document. If a multiword token is not simply its words
    # end to end, each of them has the place of the whole token.
    offsets: list[tuple[int, int]]


def opening_comments(name: object, fields: Mapping[str, Any] | None = None) -> tuple[str, ...]:
    """The comments that open a document with this ID and these fields.

    If `fields` is given, an ID that a comment cannot hold as it is, such as a number, also stands
    among them.
    """
    plain = "" if name is None else " ".join(str(name).split()).encode(errors="replace").decode()
    comments = [f"{_NEW_DOCUMENT} id = {plain}" if plain else _NEW_DOCUMENT]
    if fields is not None and (
        fields := {**fields, **({} if name in (plain, None) else {"id": name})}
    ):
        comments.append(fields_comment(fields))
    return tuple(comments)


def starts_document(sentence: Sentence) -> bool:
    return any(line.startswith(_NEW_DOCUMENT) for line in sentence.comments)


def opening_of(comments: Iterable[str]) -> list[str]:
    """The comments by which a sentence opens its document, or [] if it opens none."""
    lines = [
        line
        for line in _of_last_document(comments)
        if line.startswith((_NEW_DOCUMENT, f"# {_FIELDS}"))
    ]
    return lines if any(line.startswith(_NEW_DOCUMENT) for line in lines) else []


def id_in(comments: Iterable[str]) -> str | None:
    """The ID of the document that these comments open, if they give one."""
    return comment_value(_of_last_document(comments), "newdoc id")


def fields_in(comments: Iterable[str]) -> dict[str, Any]:
    """The fields of the document that these comments open."""
    return load_fields(comment_value(_of_last_document(comments), _FIELDS) or "{}")


def load_fields(text: str) -> dict[str, Any]:
    """The fields in a `# fields` comment's value. A value that is no JSON object belongs to someone
    else's comment of that name, and gives no fields."""
    try:
        fields = load_json(text)
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def fields_comment(fields: Mapping[str, Any]) -> str:
    return f"# {_FIELDS} = {json.dumps(fields)}"


def _of_last_document(comments: Iterable[str]) -> list[str]:
    """A sentence's comments, without those of any empty documents before it."""
    lines = list(comments)
    starts = [place for place, line in enumerate(lines) if line.startswith(_NEW_DOCUMENT)]
    return lines[starts[-1] :] if len(starts) > 1 else lines


def documents(sentences: Iterable[Sentence]) -> Iterator[Document]:
    """Group the sentences into documents. Before the first `# newdoc`, each sentence is a document
    of its own. A sentence without rows marks an empty document.

    A document's sentences are a stream, which ends when the next document is asked for.
    """
    number, is_marked = 0, False

    def number_of(sentence: Sentence) -> int:
        nonlocal number, is_marked
        is_marked |= starts_document(sentence)
        number += starts_document(sentence) or not is_marked
        return number

    for _, group in groupby(sentences, number_of):
        first = next(group)
        name = id_in(first.comments) if is_marked else first.id
        whole = (sentence for sentence in chain([first], group) if sentence.rows)  # noqa: B031
        yield Document(name, fields_in(first.comments) if is_marked else {}, whole)


def spell(sentences: Iterable[Sentence]) -> Iterator[Spelled]:
    """Each sentence with its part of the text, all whitespace included."""
    position = 0
    for sentence in sentences:
        pieces, places = [], []
        for token, words in sentence.tokens():
            before, after = read_spacing(token.misc)
            start = position + len(before)
            position = start + len(token.form) + len(after)
            pieces += [before, token.form, after]
            if "".join(word.form for word in words) != token.form:
                places += [(start, start + len(token.form))] * len(words)
                continue
            for word in words:
                places.append((start, start := start + len(word.form)))
        yield Spelled(sentence, "".join(pieces), places)


def load_json(text: str) -> Any:
    """Parse JSON into values that can be written as strict JSON again.

    NaN and the infinities, which Python writes though JSON lacks them, become None. A number that
    is too large for a float stays a string.
    """
    return json.loads(text, strict=False, parse_constant=lambda _: None, parse_float=_finite)


def _finite(number: str) -> float | str:
    return float(number) if math.isfinite(float(number)) else number
