"""Search and count in stored parses.

No pattern leaves its sentence, so a corpus is read a part at a time, in bounded memory.
"""

import os
import sys
import weakref
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from typing import Any, Self

import numpy as np

from ..errors import InputError
from ..extras import require_corpus_extra
from ..files.parquet import write_parquet
from ..files.parquet_reading import read_tables
from ..files.reading import TREEBANK_FORMATS, Reading
from ..files.streams import PathLike, extension_of
from ..parse_files import parse_files_in
from ..parses import read_treebank
from . import counting
from .advice import Advice
from .hits import HIT_COLUMNS, Hit, hits_of, record_columns, to_record
from .ordering import sort_key
from .part import Part, columns_for
from .part_matching import Matches, find_matches
from .pattern import Pattern
from .selection import Selection, Where
from .syntax import parse_pattern


class Corpus:
    """A file of parses, or a folder of them, to search and count in.

    A file that is not Parquet is converted once, to a scratch file. Patterns run on the enhanced
    graph, or with `tree` on the basic tree. `where` chooses documents by their fields, as in
    `{"genre": "news"}`, where a list stands for any of its values.
    """

    def __init__(self, path: PathLike, *, encoding: str | None = None) -> None:
        require_corpus_extra("A search")
        scratch = mkdtemp(prefix="arcparse-")
        self._remove_scratch = weakref.finalize(self, rmtree, scratch, ignore_errors=True)
        reading = Reading(encoding=encoding)
        self._files = [
            _as_parquet(file, reading, Path(scratch, f"{number}.parquet"))
            for number, file in enumerate(parse_files_in(path, reading))
        ]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Remove the scratch files now, and not when the program ends."""
        self._remove_scratch()

    def search(
        self,
        pattern: str,
        *,
        tree: bool = False,
        limit: int | None = None,
        where: Where | None = None,
        sample: int | None = None,
        seed: int = 0,
        sort: str | None = None,
    ) -> list[dict[str, Any]]:
        """A record for each match, in the order of the corpus or of the column `sort`.

        `sample` keeps that many matches at random. `limit` keeps the first ones, after sorting.
        """
        parsed = parse_pattern(pattern)
        hits = self.hits(
            parsed, tree=tree, limit=limit, where=where, sample=sample, seed=seed, sort=sort
        )
        return [to_record(hit, parsed, self._field_names) for hit in hits]

    def count(
        self,
        pattern: str,
        by: Sequence[str] | str = (),
        *,
        tree: bool = False,
        where: Where | None = None,
        compare: Where | None = None,
        against: Where | None = None,
        min_count: int = 0,
        sort: str = "count",
    ) -> list[dict[str, Any]]:
        """A record with the count and the other figures for each group of matches.

        `by` names what to group by: a named word's attribute such as "verb.lemma", a named edge,
        "document", or a field of the documents. `compare` chooses the documents that are counted,
        and sets them against those of `against`, or else against the rest. `min_count` then
        applies to the sum of both sides.
        """
        parsed = parse_pattern(pattern)
        names = [by] if isinstance(by, str) else [*dict.fromkeys(by)]
        if against and not compare:
            raise InputError("the other part of a comparison needs the first: give compare too")
        figures = (*counting.FIGURES, *(counting.COMPARED_FIGURES if compare else ()))
        key = sort_key(sort, [*names, *figures])
        groupings = [counting.grouping_of(name, parsed) for name in names]
        if "fields" in (columns := counting.columns_of(groupings)):
            counting.check_fields(groupings, parsed, self._field_names)
        columns |= columns_for(
            parsed, [own.attribute for own in groupings if own.attribute], tree=tree
        )
        chosen, first, second = selections = [Selection(own) for own in (where, compare, against)]
        own, other = counting.Counts(parsed, groupings), counting.Counts(parsed, groupings)
        for part in self._parts_for(parsed, columns, selections, tree):
            is_chosen, is_first = chosen.words_in(part), first.words_in(part)
            own.add(part, is_chosen & is_first)
            if compare:
                other.add(part, is_chosen & ~is_first & second.words_in(part))
        records = counting.count_records(names, own, other if compare else None)
        kept = (row for row in records if row["count"] + row.get("other_count", 0) >= min_count)
        return sorted(kept, key=key)

    def field_names(self) -> list[str]:
        """The names of the fields that any document has."""
        return list(self._field_names)

    def hits(
        self,
        pattern: Pattern,
        *,
        tree: bool = False,
        limit: int | None = None,
        where: Where | None = None,
        sample: int | None = None,
        seed: int = 0,
        sort: str | None = None,
    ) -> Iterator[Hit]:
        """Each match with its whole sentence. The options are those of `search`.

        Without `sample` and `sort`, the corpus is read only as far as the hits are taken.
        """
        for name, number in (("limit", limit), ("sample", sample)):
            if number is not None and number < 0:
                raise ValueError(f"{name} must not be negative, and is {number}.")
        found = self._matches(pattern, Selection(where), tree)
        if sample is None:
            hits = (hit for part, matches in found for hit in hits_of(part, pattern, matches))
        else:
            hits = (hit for hit in _sample(found, pattern, sample, seed))
        if sort:
            key = sort_key(sort, record_columns(pattern, self._field_names))
            ordered = sorted(hits, key=lambda hit: key(to_record(hit, pattern, self._field_names)))
            return iter(ordered[:limit])
        return islice(hits, limit if limit is None else min(limit, sys.maxsize))

    @cached_property
    def _field_names(self) -> list[str]:
        return sorted({name for part in self._parts(["fields"]) for name in part.field_names()})

    def _matches(
        self, pattern: Pattern, chosen: Selection, tree: bool
    ) -> Iterator[tuple[Part, Matches]]:
        columns = {*HIT_COLUMNS, *columns_for(pattern, tree=tree)}
        for part in self._parts_for(pattern, columns, [chosen], tree):
            for matches in find_matches(part, pattern, chosen.words_in(part)):
                yield part, matches

    def _parts_for(
        self, pattern: Pattern, columns: set[str], selections: Sequence[Selection], tree: bool
    ) -> Iterator[Part]:
        """The corpus's parts. After the last one, the user is told of the labels, tags and fields
        that the pattern or the selections name and no part had."""
        advice = Advice(pattern)
        for part in self._parts(columns.union(*(own.columns for own in selections)), tree):
            advice.see(part)
            yield part
        for selection in selections:
            selection.check()
        advice.warn()

    def _parts(self, columns: Collection[str], tree: bool = False) -> Iterator[Part]:
        return (Part(own, tree=tree) for file in self._files for own in read_tables(file, columns))


def _as_parquet(file: str, reading: Reading, scratch: Path) -> PathLike:
    if reading.format_of(file) not in TREEBANK_FORMATS or extension_of(file) == "txt":
        raise InputError(f"{file}: a corpus holds parses, as `arcparse parse` writes them")
    if file.lower().endswith(".parquet"):
        next(read_tables(file, ()), None)  # so that a file without parses is refused at once
        return os.path.abspath(file)
    write_parquet(read_treebank(file, reading), scratch)
    return scratch


def _sample(
    found: Iterator[tuple[Part, Matches]], pattern: Pattern, size: int, seed: int
) -> list[Hit]:
    """A random sample of the matches, in the order of the corpus.

    Each match draws a lot, and the `size` lowest so far are kept, so one pass is enough.
    """
    rng, lots = np.random.default_rng(abs(seed)), np.empty(0)
    hits: list[Hit] = []
    for part, matches in found:
        lots = np.concatenate([lots, rng.random(len(matches.origins))])
        kept = np.sort(np.argsort(lots)[:size])
        new = hits_of(part, pattern, matches.take(kept[kept >= len(hits)] - len(hits)))
        hits, lots = [*(hits[own] for own in kept[kept < len(hits)]), *new], lots[kept]
    return hits
