"""Tables for a terminal, and a sentence as one, with its tree drawn beside the words."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from ..treebank.sentence import Sentence, split_deps, unblank
from .drawing import caption

# A terminal would obey these, and the marks of direction would turn the rest of the line around.
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# A character of the tree, by the sides on which a line leaves it: up, down, left, right.
_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_LINES = " ╵╷│╴╯╮┤╶╰╭├─┴┬┼"
_ARROW = "►"


def printable(text: str) -> str:
    """The text on one line, and without the characters that a terminal would obey."""
    return _CONTROL.sub("\ufffd", re.sub(r"\s+", " ", text))


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[Any]], *, drawn: Sequence[str] = ()
) -> None:
    """Print an aligned table, without the columns that are empty in all rows.

    Numbers stand to the right. In a narrow terminal the cells are wrapped, except in the columns
    named in `drawn`, which stay as they are.
    """
    from rich import box  # a twentieth of a second, which a pipe need not wait for
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    padding = (0, 0 if drawn else 1, 0, 0)  # cells with several words need a wider gap
    table, shown = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=padding), []
    for place, name in enumerate(header):
        cells = [row[place] for row in rows if row[place] not in (None, "")]
        if cells or not rows:
            is_figure = all(type(cell) in (int, float) for cell in cells)
            table.add_column(
                Text(printable(name)),
                justify="right" if is_figure else "left",
                overflow="fold",
                no_wrap=name in drawn,
            )
            shown.append(place)
    for row in rows:
        table.add_row(*(Text(row[at] if header[at] in drawn else _text(row[at])) for at in shown))
    Console().print(table)


def print_sentence(sentence: Sentence) -> None:
    """Print the sentence as a table with a row for each word, and the tree drawn beside them.

    The last column has the word's edges from the heads that it has only in the graph.
    """
    print(f"{printable(caption(sentence))}\n")
    rows = [
        [int(word.id), line, word.form, *map(unblank, (word.deprel, word.lemma, word.upos))]
        + [_further_edges(sentence, word.head, word.deps)]
        for word, line in zip(sentence.words, draw_tree(sentence.heads), strict=True)
    ]
    header = ["id", "", "word", "relation", "lemma", "upos", "also in the graph"]
    print_table(header, rows, drawn=[""])
    print()


def draw_tree(heads: Sequence[int | None]) -> list[str]:
    """The tree in box-drawing characters, as a line of text for each word.

    An arc leaves its head's line and points at its dependent. All arcs of a head share a column,
    which is to the left of the columns of the head's descendants.
    """
    families: dict[int, list[int]] = {}
    for word, head in enumerate(heads):
        if head:
            families.setdefault(head - 1, []).append(word)
    spans = {head: range(min(head, *own), max(head, *own) + 1) for head, own in families.items()}
    levels, reached = {}, [0] * len(heads)
    for head in sorted(spans, key=lambda own: (-_depth(heads, own), len(spans[own]))):
        levels[head] = 1 + max(reached[word] for word in spans[head])
        for word in spans[head]:
            reached[word] = levels[head]
    width = max(reached, default=0) + 1
    grid = [[0] * width for _ in heads]
    for head, level in levels.items():
        column = width - 1 - level
        for word in spans[head]:
            grid[word][column] |= _UP * (word > spans[head][0]) | _DOWN * (word < spans[head][-1])
        for word in (head, *families[head]):
            grid[word][column] |= _RIGHT
            grid[word][column + 1 :] = [
                sides | _LEFT | _RIGHT for sides in grid[word][column + 1 :]
            ]
    return [
        "".join(_LINES[sides] for sides in row[:-1]) + (_ARROW if head else _LINES[row[-1]])
        for row, head in zip(grid, heads, strict=True)
    ]


def _depth(heads: Sequence[int | None], word: int) -> int:
    depth = 0
    while head := heads[word]:
        word, depth = head - 1, depth + 1
    return depth


def _further_edges(sentence: Sentence, head: str, deps: str) -> str:
    forms = {row.id: row.form for row in sentence.rows}
    edges = (edge for edge in split_deps(deps) if edge[0] != head)
    return ", ".join(
        f"{label} of {forms.get(other, other)}" if other != "0" else label for other, label in edges
    )


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.2f}"
    return "" if cell is None else printable(str(cell))
