"""A pattern as an SQL query. Python judges regular expressions and features, on a column's
distinct values, so that they mean the same here as on a Doc."""

from collections.abc import Callable, Mapping

from .database import Database, literal
from .pattern import NEXT_WORD, Attribute, Link, Pattern, Value, Word

# An empty node's number is above those of all words: 5.1 is 5 + 1 * _EMPTY.
_EMPTY = 2**16
_DEPREL = "coalesce(deprel, '_')"
_OF_EMPTY_NODES = f"""
    SELECT sentence, node[1]::INT + {_EMPTY} * node[2]::INT AS id,
        head[1]::BIGINT + {_EMPTY} * coalesce(head[2]::BIGINT, 0) AS head
    FROM (
        SELECT sentence, split(other.id, '.') AS node,
            split(split_part(unnest(split(other.deps, '|')), ':', 1), '.') AS head
        FROM (SELECT sentence, unnest(other_rows) AS other FROM near)
        WHERE contains(other.id, '.') AND other.deps != '_'
    )"""


class Matching:
    def __init__(self, database: Database, *, tree: bool) -> None:
        self._database, self._tree = database, tree
        self._distinct: dict[str, list[str]] = {}

    def matches(self, pattern: Pattern, shown: Mapping[int, Mapping[str, str]]) -> str:
        """A row for each match, with `sentence`, and the IDs of its words as `id0`, `id1`...

        `shown` has further columns: by a word's place, names and their expressions on `words`.
        """
        columns, tables = ["w0.sentence"], []
        for place, word in enumerate(pattern.words):
            columns += [f"w{place}.id AS id{place}", *shown.get(place, ())]
            cells = "".join(f", {sql} AS {name}" for name, sql in shown.get(place, {}).items())
            if word.link is None:
                tables.append(f"({self._words(word, cells)}) w0")
            else:
                tables.append(self._join(f"w{place}", word, word.link, pattern, cells))
        for number, (anchor, is_negated, options) in enumerate(pattern.conditions):
            # With the anchor's attributes, far fewer words are tried.
            narrowed = (
                own._replace(words=[Word(pattern.words[anchor].attributes), *own.words[1:]])
                for own in options
            )
            found = " UNION ALL ".join(
                f"SELECT sentence, id0 FROM ({self.matches(own, {})})" for own in narrowed
            )
            tables.append(
                f"{'ANTI' if is_negated else 'SEMI'} JOIN ({found}) c{number}"
                f" ON c{number}.sentence = w0.sentence AND c{number}.id0 = w{anchor}.id"
            )
        return f"SELECT {', '.join(columns)} FROM {' '.join(tables)}"

    def fits(self, word: Word) -> str:
        """A condition on `words`."""
        return " AND ".join(map(self._has, word.attributes)) or "true"

    def _words(self, word: Word, cells: str = "") -> str:
        return f"SELECT sentence, id{cells} FROM words WHERE {self.fits(word)}"

    def _join(self, name: str, word: Word, link: Link, pattern: Pattern, cells: str) -> str:
        anchor, earlier = f"w{link.anchor}.id", pattern.words[link.anchor]

        def join(table: str, alias: str, column: str, other: str) -> str:
            is_linked = f"{alias}.sentence = w0.sentence AND {alias}.{column} = {other}"
            return f"JOIN ({table}) {alias} ON {is_linked}"

        if link.operator == NEXT_WORD:
            return join(self._words(word, cells), name, "id", f"{anchor} + 1")
        if link.operator == ">":
            return join(self._with_heads(word, link.label, cells), name, "head", anchor)
        if link.operator == "<":
            pairs = self._with_heads(earlier, link.label)
        else:
            pairs = self._with_ancestors(
                *((word, earlier) if link.operator == ">>" else (earlier, word))
            )
        near, far = ("head", "id") if link.operator == ">>" else ("id", "head")
        joined = join(self._words(word, cells), name, "id", f"{name}_pairs.{far}")
        return f"{join(pairs, f'{name}_pairs', near, anchor)} {joined}"

    def _with_heads(self, word: Word, label: Value | None, cells: str = "") -> str:
        """A row for each word that fits, and each other word that is its head by such a label."""
        fits = self.fits(word)
        if self._tree:
            head = "head"
            fits += f" AND {self._is_label(_DEPREL, label)}"
        else:
            is_kept = f"e.empty = 0 AND e.head != id AND {self._is_label('e.label', label)}"
            head = f"unnest(list_distinct([e.head FOR e IN edges IF {is_kept}]))"
            if label and label.prefix:  # a test on the flat column spares most of the lists
                fits += f" AND contains(coalesce(deps, deprel), {literal(label.prefix)})"
        return f"SELECT sentence, id, {head} AS head{cells} FROM words WHERE {fits}"

    def _with_ancestors(self, below: Word, above: Word) -> str:
        """A row for each word that fits `below`, and each other node that reaches it."""
        edges = "SELECT sentence, id::BIGINT AS id, head::BIGINT AS head FROM near"
        if not self._tree:
            edges = f"""
                SELECT sentence, id::BIGINT AS id, e.head + {_EMPTY} * e.empty::BIGINT AS head
                FROM (SELECT sentence, id, unnest(edges) AS e FROM near)
                UNION ALL {_OF_EMPTY_NODES}"""
        return f"""
            WITH RECURSIVE starts AS MATERIALIZED (
                SELECT * FROM ({self._words(below)})
                SEMI JOIN ({self._words(above)}) USING (sentence)
            ), near AS NOT MATERIALIZED (
                SELECT * FROM words SEMI JOIN starts USING (sentence)
            ), steps AS MATERIALIZED (SELECT * FROM ({edges}) WHERE head > 0),
            reached AS (
                SELECT sentence, id, id::BIGINT AS head FROM starts
                UNION
                SELECT reached.sentence, reached.id, steps.head FROM reached
                JOIN steps ON steps.sentence = reached.sentence AND steps.id = reached.head
            )
            SELECT * FROM reached WHERE head != id"""

    def _has(self, attribute: Attribute) -> str:
        column, value = attribute.column, attribute.value
        if value.literal is not None and column != "feats":
            return f"{column} = {literal(value.literal)}"
        cell = f"coalesce({column}, '')"
        return f"{cell} IN (SELECT unnest({self._fitting(cell, attribute.fits)}))"

    def _is_label(self, cell: str, label: Value | None) -> str:
        if label is None:
            return "true"
        if label.literal is not None:
            return f"{cell} = {literal(label.literal)}"
        labels = cell if self._tree else "unnest([e.label FOR e IN edges])"
        return f"list_contains({self._fitting(labels, label.fits)}, {cell})"

    def _fitting(self, cell: str, fits: Callable[[str], bool]) -> str:
        """The list of the cell's values that fit. No value in CoNLL-U has a tab."""
        if cell not in self._distinct:
            self._distinct[cell] = self._database.column(f"SELECT DISTINCT {cell} FROM words")
        fitting = list(filter(fits, self._distinct[cell]))
        return f"split({literal(chr(9).join(fitting))}, chr(9))" if fitting else "[]::TEXT[]"
