"""Write facts as triples of a subject, a relation and an object, as JSON Lines or CSV."""

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import statements
from .statements import add_arguments

if TYPE_CHECKING:
    from spacy.tokens import Doc

__all__ = ["add_arguments", "run"]

_PLACED = ("subject", "object")  # the Spans whose character offsets get columns of their own
_LAYOUT = statements.Layout(
    columns=(
        *("document", "sentence", "subject", "relation", "object", "lemma", "context"),
        *("negated", "modal", "source", "asserted", "confidence"),
        *(f"{name}_{side}" for name in _PLACED for side in ("start", "end")),
        "text",
    ),
    marked="context",
    in_terminal=("subject", "relation", "object", "context", "asserted", "source", "confidence"),
)


def run(arguments: argparse.Namespace) -> None:
    statements.write(arguments, _LAYOUT, _records)


def _records(doc: "Doc", offset: int) -> Iterator[dict[str, Any]]:
    """The triples of one sentence, which starts at this character of its document."""
    from ..meaning.triples import triples

    for triple in triples(doc):
        plain = triple.to_dict()
        for placed in (*(plain[name] for name in _PLACED), *plain["context"]):
            placed["start"] += offset
            placed["end"] += offset
        yield {
            **plain,
            **{
                f"{name}_{side}": plain[name][side] for name in _PLACED for side in ("start", "end")
            },
            **{name: plain[name] and plain[name]["text"] for name in (*_PLACED, "modal", "source")},
            "confidence": round(triple.confidence, 4),
        }
