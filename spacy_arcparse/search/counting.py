"""Matches counted in groups, with their rates and association scores."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..errors import InputError
from .database import Database, literal
from .pattern import COLUMNS, FEATURE_NAME, Pattern
from .sql import Matching

FIGURES = ("count", "per_thousand", "logdice")
DOCUMENT = "document"
_MOST_LOGDICE = 14


class _Group(NamedTuple):
    column: str  # its name in SQL
    place: int | None  # of its word in the pattern; None for a property of the document
    sql: str  # on `words`


def count(
    database: Database, matching: Matching, pattern: Pattern, by: Sequence[str]
) -> list[dict[str, Any]]:
    """Groups of documents are corpora of their own: each has its size and its frequencies."""
    groups = [_group(f"g{number}", name, pattern, database) for number, name in enumerate(by)]
    of_documents = [group for group in groups if group.place is None]
    places = sorted({group.place for group in groups if group.place is not None})
    shown = {
        place: {group.column: group.sql for group in groups if (group.place or 0) == place}
        for place in {0, *places}
    }
    columns = [f"counted.{group.column}" for group in groups]
    matches = matching.matches(pattern, shown)
    counted = f"SELECT {_listed(groups)} count(*) AS n FROM ({matches}) GROUP BY ALL"
    totals = [_total("size", of_documents, "true")]
    for place in places:
        own = [group for group in groups if group.place in (None, place)]
        totals.append(_total(f"word{place}", own, matching.fits(pattern.words[place])))
    frequencies = [f"word{place}.n" for place in places]
    if len(places) == 1:  # its partner is the rest of the pattern
        partition = ", ".join(f"counted.{group.column}" for group in of_documents) or "true"
        frequencies.append(f"sum(counted.n) OVER (PARTITION BY {partition})")
    rows = database.rows(
        f"WITH counted AS MATERIALIZED ({counted})"
        f" SELECT {', '.join([*columns, 'counted.n', 'size.n', *frequencies])}"
        f" FROM counted {' '.join(totals)} ORDER BY {', '.join(['counted.n DESC', *columns])}"
    )
    return [
        dict(zip((*by, *FIGURES), (*row[: len(by)], *_figures(*row[len(by) :])), strict=True))
        for row in rows
    ]


def field_sql(name: str) -> str:
    """A document's field as text, by a JSON pointer."""
    pointer = "/" + name.replace("~", "~0").replace("/", "~1")
    return f"json_extract_string(fields, {literal(pointer)})"


def _figures(matches: int, words: int, *frequencies: int) -> tuple[int, float, float | None]:
    rate = float(f"{1000 * matches / max(words, 1):.6g}")
    if not frequencies:
        return matches, rate, None
    dice = len(frequencies) * matches / sum(frequencies)
    return matches, rate, round(_MOST_LOGDICE + math.log2(dice), 4)


def _total(name: str, groups: list[_Group], fits: str) -> str:
    """A join that gives each counted row the number of such words in its group."""
    cells = "".join(f"{group.sql} AS {group.column}, " for group in groups)
    is_same = " AND ".join(
        f"{name}.{group.column} IS NOT DISTINCT FROM counted.{group.column}" for group in groups
    )
    words = f"(SELECT {cells} 1 FROM words WHERE {fits}) {name}"
    if groups:
        words += f" SEMI JOIN counted ON {is_same}"
    total = f"SELECT {_listed(groups)} count(*) AS n FROM {words} GROUP BY ALL"
    return f"JOIN ({total}) {name} ON {is_same or 'true'}"


def _listed(groups: list[_Group]) -> str:
    return "".join(f"{group.column}, " for group in groups)


def _group(column: str, name: str, pattern: Pattern, database: Database) -> _Group:
    word, _, attribute = name.partition(".")
    if name == DOCUMENT:
        return _Group(column, None, DOCUMENT)
    if word in pattern.names:
        if attribute in (*COLUMNS, "deprel"):
            return _Group(column, pattern.names[word], attribute)
        if not FEATURE_NAME.fullmatch(attribute):
            allowed = f"{', '.join(COLUMNS)}, deprel or a feature"
            raise InputError(f"cannot group by {name!r}: write {word}.lemma, with {allowed}")
        rest = f"split_part('|' || feats, {literal(f'|{attribute}=')}, 2)"
        return _Group(column, pattern.names[word], f"nullif(split_part({rest}, '|', 1), '')")
    field, fields = name.removeprefix(f"{DOCUMENT}."), database.field_names
    if field not in fields or name in FIGURES:
        words = [f"{own}.lemma" for own in pattern.names]
        choices = ", ".join([*words, DOCUMENT, *(f"{DOCUMENT}.{own}" for own in fields[:30])])
        hint = "" if words else "; a word needs a name, as in {upos:VERB}=verb"
        raise InputError(f"cannot group by {name!r}: the choices include {choices}{hint}")
    return _Group(column, None, field_sql(field))
