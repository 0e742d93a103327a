"""Hits, which are a corpus's matches with their sentences, and the records made of them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..files.parquet_reading import SENTENCE_COLUMNS, fields_at, sentences_at
from ..treebank.documents import spell
from ..treebank.sentence import Sentence, unblank
from .part import DOCUMENT, Coded, Part
from .part_matching import MISSING, Matches
from .pattern import Pattern

HIT_COLUMNS = (*SENTENCE_COLUMNS, DOCUMENT, "fields")  # the file's columns that a Hit needs
_COLUMNS = ("document", "sentence", "left", "match", "right", "ids")
_OF_NAMED_WORDS = ("form", "lemma")


class Hit(NamedTuple):
    document: str | None
    fields: dict[str, Any]
    sentence: Sentence
    ids: list[int | None]  # of the matched words, in the pattern's order; None for a missing one
    labels: dict[str, str | None]  # of the named edges

    def pieces(self) -> list[str]:
        """The sentence's text cut at the matched words: context, word, context, and so on.

        A word such as the `de` of French `du` takes its whole token as its piece.
        """
        [(_, text, offsets)] = spell([self.sentence])
        spans = sorted({offsets[word - 1] for word in self.ids if word})
        cuts = [0, *(cut for span in spans for cut in span), len(text)]
        pieces = [text[start:end] for start, end in pairwise(cuts)]
        return [pieces[0].lstrip(), *pieces[1:-1], pieces[-1].rstrip()]


def hits_of(part: Part, pattern: Pattern, matches: Matches) -> Iterator[Hit]:
    """A hit for each match, in the order of the corpus. The part must have HIT_COLUMNS."""
    firsts = part.start[matches.rows[0]]
    rows = np.column_stack([matches.rows[place] for place in pattern.places])
    ids = np.where(rows == MISSING, 0, rows - firsts[:, None] + 1).tolist()
    labels = {
        name: Coded(part.edges.labels.values, matches.labels[id(link)]).at(slice(None))
        for name, link in pattern.label_names.items()
    }
    numbers, starts = np.unique(part.sentence[firsts], return_index=True)
    documents = part.column(DOCUMENT).at(firsts[starts])
    sentences = zip(sentences_at(part.words, numbers), documents, strict=True)
    spans = pairwise([*starts.tolist(), len(ids)])
    for (sentence, document), (start, end) in zip(sentences, spans, strict=True):
        fields = fields_at(part.words, int(firsts[start]))
        for match in sorted(range(start, end), key=ids.__getitem__):
            named = {name: own[match] for name, own in labels.items()}
            yield Hit(document, fields, sentence, [word or None for word in ids[match]], named)


def record_columns(pattern: Pattern, fields: Iterable[str]) -> list[str]:
    """The keys of a hit's record, in order."""
    of_words = (f"{name}.{column}" for name in pattern.names for column in _OF_NAMED_WORDS)
    of_edges = (f"{name}.label" for name in pattern.label_names)
    return [*_COLUMNS, *of_words, *of_edges, *(f"document.{field}" for field in fields)]


def to_record(hit: Hit, pattern: Pattern, fields: Sequence[str]) -> dict[str, Any]:
    """The hit as a row of a table. Its `match` runs from the first matched word to the last."""
    left, *inside, right = hit.pieces()
    cells: list[Any] = [hit.document, hit.sentence.id, left, "".join(inside), right, hit.ids]
    ids = dict(zip(pattern.places, hit.ids, strict=True))
    for number in map(ids.get, pattern.names.values()):
        word = hit.sentence.words[number - 1] if number else None
        cells += [word.form, unblank(word.lemma)] if word else [None, None]
    cells += [*hit.labels.values(), *map(hit.fields.get, fields)]
    return dict(zip(record_columns(pattern, fields), cells, strict=True))
