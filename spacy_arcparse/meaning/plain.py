"""Spans as plain JSON values, for the `to_dict` of clauses and triples."""

from collections.abc import Iterable
from typing import Any

from spacy.tokens import Span


def span_as_dict(span: Span) -> dict[str, Any]:
    return {"text": span.text, "start": span.start_char, "end": span.end_char}


def marked_as_dicts(marked: Iterable[tuple[str, Span]]) -> list[dict[str, Any]]:
    return [{"marker": marker, **span_as_dict(span)} for marker, span in marked]
