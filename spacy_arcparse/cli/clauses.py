"""Write who did what to whom, a clause a line, as JSON Lines or CSV."""

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import statements
from .statements import add_arguments

if TYPE_CHECKING:
    from spacy.tokens import Doc

__all__ = ["add_arguments", "run"]

_SPANS = ("subject", "copula", "predicate", "object", "indirect_object")
_LAYOUT = statements.Layout(
    columns=(
        *("document", "sentence", *_SPANS, "obliques", "negated", "lemma", "text"),
        *("modal", "mood", "person", "number", "parent", "clause", "parent_clause"),
    ),
    marked="obliques",
    in_terminal=("subject", "lemma", "object", "indirect_object", "obliques", "negated", "mood"),
)


def run(arguments: argparse.Namespace) -> None:
    statements.write(arguments, _LAYOUT, _records)


def _records(doc: "Doc", _: int) -> Iterator[dict[str, Any]]:
    """The clauses of one sentence. They are numbered, so that a clause can name its parent."""
    from ..meaning.clauses import clauses

    found = clauses(doc)
    numbers = {id(clause): number for number, clause in enumerate(found, 1)}
    for clause in found:
        plain = clause.to_dict()
        yield {
            **plain,
            **{name: plain[name] and plain[name]["text"] for name in (*_SPANS, "modal", "parent")},
            "obliques": [{"marker": marker, "text": span.text} for marker, span in clause.obliques],
            "clause": numbers[id(clause)],
            "parent_clause": numbers.get(id(clause.parent)),
        }
