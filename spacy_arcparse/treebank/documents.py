"""Sentences in documents, as `# newdoc` parts them."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from .sentence import Sentence, comment_value
from .spacing import read_spacing

NEW_PARAGRAPH = "# newpar"
_NEW_DOCUMENT = "# newdoc"
_FIELDS = "fields"  # a comment with the other fields of a JSON record


class Document(NamedTuple):
    id: str | None
    fields: dict[str, Any]
    sentences: list[Sentence]


class Spelled(NamedTuple):
    text: str
    # For each sentence, where each word starts and ends. A multiword token's words have its place.
    offsets: list[list[tuple[int, int]]]


def opening_comments(name: object, fields: Mapping[str, Any] | None = None) -> tuple[str, ...]:
    """An ID that a comment cannot hold as it is, such as a number, also stands among the fields."""
    plain = "" if name is None else " ".join(str(name).split()).encode(errors="replace").decode()
    comments = [f"{_NEW_DOCUMENT} id = {plain}" if plain else _NEW_DOCUMENT]
    if fields is not None and (
        fields := {**fields, **({} if name in (plain, None) else {"id": name})}
    ):
        comments.append(f"# {_FIELDS} = {json.dumps(fields)}")
    return tuple(comments)


def starts_document(sentence: Sentence) -> bool:
    return any(line.startswith(_NEW_DOCUMENT) for line in sentence.comments)


def documents(sentences: Iterable[Sentence]) -> Iterator[Document]:
    """Until a `# newdoc`, each sentence is one. A sentence without rows marks an empty document."""
    document = None
    for sentence in sentences:
        if starts_document(sentence):
            if document:
                yield document
            document = Document(
                comment_value(sentence.comments, "newdoc id"), _fields(sentence), []
            )
        if document is None:
            yield Document(sentence.id, {}, [sentence])
        elif sentence.rows:
            document.sentences.append(sentence)
    if document:
        yield document


def spell(sentences: Iterable[Sentence]) -> Spelled:
    """The text, with all its whitespace."""
    pieces, offsets, position = [], [], 0
    for sentence in sentences:
        places = []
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
        offsets.append(places)
    return Spelled("".join(pieces), offsets)


def _fields(sentence: Sentence) -> dict[str, Any]:
    try:
        fields = json.loads(comment_value(sentence.comments, _FIELDS) or "{}")
    except ValueError:  # someone else's comment of that name
        return {}
    return fields if isinstance(fields, dict) else {}
