"""Search and count in stored parses."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, Self

from ..files.parquet import SENTENCE_COLUMNS, to_sentence
from ..files.streams import PathLike
from ..treebank.documents import load_json
from . import counting
from .database import Database
from .hits import Hit, to_record
from .pattern import Pattern, parse_pattern
from .sql import Matching


class Corpus:
    """A Parquet or CoNLL-U file, or a folder of them. CoNLL-U is converted once, to a scratch file.

    Patterns run on the enhanced graph, or with `tree` on the basic tree.
    """

    def __init__(self, path: PathLike, *, encoding: str | None = None) -> None:
        self._database = Database(path, encoding)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Remove the scratch files now, and not when the program ends."""
        self._database.close()

    def search(
        self, pattern: str, *, tree: bool = False, limit: int | None = None
    ) -> list[dict[str, Any]]:
        """A record for each match, in the order of the corpus."""
        parsed, fields = parse_pattern(pattern), self.field_names()
        hits = self.hits(parsed, tree=tree, limit=limit)
        return [to_record(hit, parsed.names, fields) for hit in hits]

    def count(
        self, pattern: str, by: Sequence[str] | str = (), *, tree: bool = False
    ) -> list[dict[str, Any]]:
        """A record for each group, the most frequent first. `by` has names such as "verb.lemma",
        "document", or that of a document's field."""
        by = [by] if isinstance(by, str) else list(dict.fromkeys(by))
        matching = Matching(self._database, tree=tree)
        return counting.count(self._database, matching, parse_pattern(pattern), by)

    def field_names(self) -> list[str]:
        """Those that any document has."""
        return list(self._database.field_names)

    def hits(self, pattern: Pattern, *, tree: bool, limit: int | None) -> Iterator[Hit]:
        """Each match with its whole sentence, as a stream."""
        if limit is not None and limit < 0:
            raise ValueError(f"limit must not be negative, and is {limit}.")
        ids = ", ".join(f"id{place}" for place in range(len(pattern.words)))
        matches = Matching(self._database, tree=tree).matches(pattern, {})
        if limit is not None:
            matches += f" ORDER BY ALL LIMIT {min(int(limit), 2**61)}"
        rows = self._database.rows(f"""
            SELECT sentence, document, fields, CASE WHEN id = 1 THEN found END,
                {", ".join(SENTENCE_COLUMNS)}
            FROM words JOIN (
                SELECT sentence, list([{ids}]) AS found FROM ({matches}) GROUP BY sentence
            ) USING (sentence)
            ORDER BY sentence, id""")
        for _, group in groupby(rows, itemgetter(0)):
            words = list(group)
            _, document, fields, found = words[0][:4]
            cells = [dict(zip(SENTENCE_COLUMNS, word[4:], strict=True)) for word in words]
            sentence, fields = to_sentence(cells), load_json(fields)
            yield from (Hit(document, fields, sentence, own) for own in sorted(found))
