"""Matches counted in groups, with each group's rate, logDice and keyness.

Each part of the corpus is counted alone, and the counts are added. A group's key has its value for
each grouping. A comparison has two sides, each with a `Counts` of its own.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Indices
from ..errors import InputError
from . import statistics
from .part import DOCUMENT, Coded, Flags, Part
from .part_matching import MISSING, Matches, find_matches
from .pattern import CHILD, COLUMNS, FEATURE_NAME, HEAD, SYNONYMS, TOKEN, Link, Pattern
from .selection import column_of

with suppress(ImportError):  # it is in an extra, which `Corpus` asks for
    import pyarrow

# The columns of a record after its groupings, in the order in which `count_records` computes them.
# `Corpus.count`, its sorting and the command's table all follow these names.
FIGURES = ("count", "per_thousand", "logdice")
COMPARED_FIGURES = ("other_count", "other_per_thousand", "keyness", "log_ratio")
_ROWS_BEFORE_MERGING = 1_000_000  # bounds the memory of the parts' counts that are not yet added up
_Key = tuple[str | None, ...]


class Grouping(NamedTuple):
    """One thing that matches are grouped by: an attribute of the word at `place`, the label of
    the edge that `link` matched, or, with neither, the document's ID or a field."""

    name: str
    place: int | None = None
    attribute: str = ""
    link: Link | None = None

    @property
    def is_of_document(self) -> bool:
        return self.place is None and self.link is None


def grouping_of(name: str, pattern: Pattern) -> Grouping:
    """What a name in `by` stands for. `check_fields` later checks the ones taken as fields."""
    word, _, attribute = name.partition(".")
    if name in pattern.label_names:
        return Grouping(name, link=pattern.label_names[name])
    if word not in pattern.names:
        if name in (*FIGURES, *COMPARED_FIGURES):
            raise InputError(f"cannot group by {name!r}; for such a field, write document.{name}")
        return Grouping(name)
    place, attribute = pattern.names[word], SYNONYMS.get(attribute, attribute)
    if attribute not in (*COLUMNS, TOKEN, "deprel") and not FEATURE_NAME.fullmatch(attribute):
        allowed = f"{', '.join(COLUMNS)}, token, deprel or a feature"
        raise InputError(f"cannot group by {name!r}: write {word}.lemma, with {allowed}")
    if attribute == "deprel":
        for link in pattern.links_in_match:
            dependent = {CHILD: link.place, HEAD: link.anchor}.get(link.operator.way)
            if dependent == place:
                return Grouping(name, link=link)
    return Grouping(name, place, attribute)


class _Totals:
    """Sums by keys, which are strings. Arrow keeps millions of them in little memory."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = list(names)
        self._tables: list[Any] = []

    def add(self, keys: Sequence[Coded], distinct: Sequence[Indices], n_rows: int) -> None:
        """For each key, count its rows, and its different values in each array of `distinct`."""
        columns = {name: key.codes for name, key in zip(self._names, keys, strict=True)}
        others = {
            f"distinct {at}": pyarrow.array(own, mask=own == MISSING)
            for at, own in enumerate(distinct)
        }
        table = pyarrow.table(columns | others | {"one": np.ones(n_rows, np.int64)})
        sums = [("one", "sum"), *((name, "count_distinct") for name in others)]
        counted = table.group_by(self._names, use_threads=False).aggregate(sums)
        for name, key in zip(self._names, keys, strict=True):
            values = key.values.take(counted[name].to_numpy() % len(key.values))
            counted = counted.set_column(counted.column_names.index(name), name, values)
        self._tables.append(counted)
        if sum(map(len, self._tables[1:])) > max(_ROWS_BEFORE_MERGING, len(self._tables[0])):
            self._tables = [self._merged()]

    @cached_property
    def rows(self) -> dict[_Key, list[int]]:
        """The sums of each key, in the order that `add` counts them. Read it after adding all."""
        if not self._tables:
            return {}
        columns = self._merged().to_pydict()
        keys = [columns.pop(name) for name in self._names]
        figures = enumerate(zip(*columns.values(), strict=True))
        return {tuple(key[row] for key in keys): [n or 0 for n in own] for row, own in figures}

    def _merged(self) -> Any:
        table = pyarrow.concat_tables(self._tables)
        figures = [name for name in table.column_names if name not in self._names]
        sums = table.group_by(self._names).aggregate([(name, "sum") for name in figures])
        named = {name: sums[name] for name in self._names}
        named |= {name: sums[f"{name}_sum"] for name in figures}
        return pyarrow.table({name: named[name] for name in table.column_names})


class Counts:
    """A pattern's counts in some documents. Add every part before reading any figure.

    Where matches are grouped by documents or their fields, each such group of documents is a corpus
    of its own, with its own size and word frequencies.
    """

    def __init__(self, pattern: Pattern, groupings: Sequence[Grouping]) -> None:
        self._pattern, self._groupings = pattern, groupings
        self._places = sorted({own.place for own in groupings if own.place is not None})
        # Each `_of_...` has some of the groupings: those by document or field; those and the ones
        # by an edge's label; and, for each place, those by document, field or that place's word.
        self._of_documents = [own for own in groupings if own.is_of_document]
        self._of_no_word = [own for own in groupings if own.place is None]
        self._numbers = {own.name: number for number, own in enumerate(groupings)}
        self._of_words = {
            place: [own for own in groupings if own.is_of_document or own.place == place]
            for place in self._places
        }
        self._matches, self._sizes = _totals(groupings), _totals(self._of_documents)
        self._frequencies = {place: _totals(own) for place, own in self._of_words.items()}

    def add(self, part: Part, among: Flags) -> None:
        """Count the words that `among` flags in the part, and the matches that start at them."""
        columns = {own.name: _column(part, own) for own in self._groupings}

        def count_words(totals: _Totals, groupings: list[Grouping], chosen: Flags) -> None:
            keys = [columns[own.name] for own in groupings]
            totals.add([Coded(key.values, key.codes[chosen]) for key in keys], [], chosen.sum())

        count_words(self._sizes, self._of_documents, among & ~part.is_punctuation())
        for place, totals in self._frequencies.items():
            fitting = [among, *map(part.fits, self._pattern.words_at(place))]
            count_words(totals, self._of_words[place], np.logical_and.reduce(fitting))
        self._add_matches(columns, find_matches(part, self._pattern, among))

    def _add_matches(self, columns: dict[str, Coded], found: Iterable[Matches]) -> None:
        """Count all of a part's matches at once, so that a word whose matches lie in several
        tables still counts as one word."""
        tables, n_matches = [], 0
        for matches in found:
            codes = [_codes(matches, own, columns[own.name]) for own in self._groupings]
            arrays = [*codes, *(matches.rows[place] for place in self._places)]
            tables.append([own.astype(np.int32) for own in arrays])
            n_matches += len(matches.origins)
        if n_matches:
            joined = list(map(np.concatenate, zip(*tables, strict=True)))
            keys = [Coded(columns[own.name].values, joined.pop(0)) for own in self._groupings]
            self._matches.add(keys, joined, n_matches)

    @cached_property
    def by_key(self) -> dict[_Key, list[int]]:
        """Each group's number of matches, then of different words at each grouped place."""
        return self._matches.rows

    def count(self, key: _Key) -> int:
        return self.by_key.get(key, [0])[0]

    def size(self, key: _Key) -> int:
        """The number of words in the group's documents, without punctuation."""
        return self._sizes.rows.get(self._subkey(key, self._of_documents), [0])[0]

    def logdice(self, key: _Key) -> float | None:
        """How strongly the group's words go together. It is None if no word is grouped by."""
        frequencies = [
            self._frequencies[place].rows.get(self._subkey(key, groupings), [0])[0]
            for place, groupings in self._of_words.items()
        ]
        if len(frequencies) == 1:
            frequencies.append(self._partner_frequencies[self._subkey(key, self._of_no_word)])
        return statistics.logdice(min(self.by_key.get(key, [0])[1:], default=0), frequencies)

    @cached_property
    def _partner_frequencies(self) -> Counter[_Key]:
        """logDice's second frequency, where only one word is grouped by.

        That word's partner is the rest of the pattern. The partner's frequency is the number of
        words at the grouped place, in all matches with the same documents and edge labels.
        """
        frequencies: Counter[_Key] = Counter()
        for key, (_, n_words) in self.by_key.items():
            frequencies[self._subkey(key, self._of_no_word)] += n_words
        return frequencies

    def _subkey(self, key: _Key, chosen: list[Grouping]) -> _Key:
        """The key's values for the chosen groupings alone."""
        return tuple(key[self._numbers[own.name]] for own in chosen)


def count_records(names: Sequence[str], own: Counts, other: Counts | None) -> list[dict[str, Any]]:
    """A record for each group. Given the `other` side of a comparison, it has the keyness too."""
    keys = dict.fromkeys([*own.by_key, *(other.by_key if other else ())])
    if not names:
        keys[()] = None  # without groupings there is one record, even for no matches
    records = []
    for key in sorted(keys, key=lambda key: [(value is None, value or "") for value in key]):
        count, size = own.count(key), own.size(key)
        figures = [count, statistics.per_thousand(count, size), own.logdice(key)]
        record = dict(zip([*names, *FIGURES], [*key, *figures], strict=True))
        if other:
            table = (count, other.count(key)), (size, other.size(key))
            rate = statistics.per_thousand(other.count(key), other.size(key))
            compared = (
                other.count(key),
                rate,
                statistics.log_likelihood(*table),
                statistics.log_ratio(*table),
            )
            record |= zip(COMPARED_FIGURES, compared, strict=True)
        records.append(record)
    return records


def columns_of(groupings: Iterable[Grouping]) -> set[str]:
    """The file's columns that counting reads, beside those for the attributes of words."""
    return {"upos", "deprel", *(column_of(own.name) for own in groupings if own.is_of_document)}


def check_fields(groupings: Iterable[Grouping], pattern: Pattern, fields: Sequence[str]) -> None:
    """Refuse a grouping by a field that is not among the corpus's `fields`."""
    for name in (own.name for own in groupings if own.is_of_document):
        if name != DOCUMENT and name.removeprefix(f"{DOCUMENT}.") not in fields:
            words = [*(f"{own}.lemma" for own in pattern.names), *pattern.label_names]
            choices = ", ".join([*words, DOCUMENT, *(f"{DOCUMENT}.{own}" for own in fields[:30])])
            hint = "" if words else "; a word needs a name, as in {upos:VERB}=verb"
            raise InputError(f"cannot group by {name!r}: the choices include {choices}{hint}")


def _totals(groupings: Sequence[Grouping]) -> _Totals:
    return _Totals([f"key {number}" for number in range(len(groupings))])


def _column(part: Part, grouping: Grouping) -> Coded:
    if grouping.link:
        return part.edges.labels
    return (
        part.field(grouping.name) if grouping.is_of_document else part.attribute(grouping.attribute)
    )


def _codes(matches: Matches, grouping: Grouping, column: Coded) -> Indices:
    if grouping.link:
        return matches.labels[id(grouping.link)]
    rows = matches.rows[grouping.place or 0]
    return np.where(rows == MISSING, MISSING, column.codes[rows])
