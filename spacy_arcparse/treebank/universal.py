"""A sentence without what is particular to its language's annotation."""

from collections.abc import Collection
from dataclasses import replace

from ..eud.templates import parts_in
from ..eud.tree import universal
from .metrics import universal_features
from .sentence import BLANK, Row, Sentence

# Subtypes that only enhanced graphs have. Any other such part of a label is a marker or a case.
_ENHANCED_SUBTYPES = ("xsubj", "relsubj", "relobj")


def as_universal(sentence: Sentence, subtypes: Collection[str]) -> Sentence:
    """The sentence without XPOS, without language-specific features, and without subtypes in its
    basic relations. Its enhanced labels lose the `subtypes`, and keep their markers and cases."""

    def edge(entry: str) -> str:
        head, relation, *parts = entry.split(":")
        kept = (part for part in parts if part not in subtypes and part not in _ENHANCED_SUBTYPES)
        return ":".join([head, relation, *kept])

    def change(row: Row) -> Row:
        edges = [] if row.deps == BLANK else dict.fromkeys(map(edge, row.deps.split("|")))
        return row._replace(
            xpos=BLANK,
            feats="|".join(universal_features(row)) or BLANK,
            deprel=universal(row.deprel),
            deps="|".join(edges) or BLANK,
        )

    return replace(sentence, rows=list(map(change, sentence.rows)))


def subtypes_in(sentences: Collection[Sentence]) -> set[str]:
    """The subtypes of the sentences' basic relations, such as `pass` from `nsubj:pass`."""
    return parts_in({word.deprel for sentence in sentences for word in sentence.words})
