"""One sentence as SVG: the tree above the words, and the further enhanced edges below.

The nodes, which are the words and the empty nodes, are spread from left to right until their
labels fit. Each arc then gets a level, which is its distance from the words. Lengths are in pixels.
"""

import html
import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from ..eud.graph import NodeId
from ..treebank.sentence import BLANK, Row, Sentence, unblank

_WORD_SIZE, _LABEL_SIZE = 15, 11  # of the fonts
_LEVEL_HEIGHT, _WORD_GAP, _MARGIN = 22, 18, 12
_NODE_HEIGHT = 42  # a word and its tag, between the upper arcs and the lower ones
_NARROWEST_END = 40  # the room of the first and the last node, so that a `root` label there fits
_AROUND_LABEL = 26  # how much longer an arc is than its label, at the least
_SHOWN_CHARACTERS = 40  # a longer word or label, such as a URL, is cut
_INK, _MUTED, _ENHANCED, _RELABELLED, _WRONG = "#222", "#666", "#0b62c4", "#a35a00", "#c81e1e"
_PAPER, HIGHLIGHT = "#fff", "#ffe766"
_LEGEND = {_INK: "tree", _ENHANCED: "only in the graph", _RELABELLED: "relabelled in the graph"}
_ILLEGAL_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Picture(NamedTuple):
    svg: str
    width: int
    height: int


class _Arc(NamedTuple):
    """Its ends are places among the nodes, counted from the left. A root's arc has no head."""

    head: int | None
    dependent: int
    label: str
    colour: str

    @property
    def ends(self) -> tuple[int, int]:
        other = self.dependent if self.head is None else self.head
        return min(other, self.dependent), max(other, self.dependent)


def escape(text: str) -> str:
    """The text made safe for HTML and SVG, also as the quoted value of an attribute."""
    return html.escape(_ILLEGAL_IN_XML.sub("\ufffd", text))


def draw_legend() -> Picture:
    """What the colours of the arcs mean."""
    parts, left = [], float(_MARGIN)
    for colour, meaning in _LEGEND.items():
        parts.append(f'<path d="M{left:.0f} 12h20" stroke="{colour}" stroke-width="2"/>')
        parts.append(_text(left + 26, 16, meaning, _LABEL_SIZE, colour))
        left += 26 + _width(meaning, _LABEL_SIZE) + _WORD_GAP
    return frame(f'<g text-anchor="start">{"".join(parts)}</g>', round(left), _LEVEL_HEIGHT + 2)


def draw_sentence(
    sentence: Sentence, wrong: Collection[str] = (), marked: Collection[str] = ()
) -> Picture:
    """The sentence's tree and graph. A word shows its lemma, XPOS and features under the pointer.

    `wrong` has the IDs of the words whose arcs in the tree are red, and `marked` has the IDs of
    the words that are highlighted.
    """
    rows = [row for row in sentence.rows if not row.is_range]
    if is_right_to_left(sentence):
        rows.reverse()
    above, below = _arcs(sentence, rows, wrong)
    widths = [
        max(_width(_shown_form(row), _WORD_SIZE), _width(_shown_tag(row), _LABEL_SIZE))
        for row in rows
    ]
    centres = _spread(widths, above + below)
    upper, lower = _levels(above), _levels(below)
    top = _MARGIN + _LEVEL_HEIGHT * max(upper, default=0)
    bottom = top + _NODE_HEIGHT
    placed = [(arc, top, -level) for arc, level in zip(above, upper, strict=True)]
    placed += [(arc, bottom, level) for arc, level in zip(below, lower, strict=True)]
    parts = [_draw_arc(arc, centres, base, level) for arc, base, level in placed]
    # The labels come after all the lines, so that no line runs through one.
    parts += [_draw_label(arc, centres, base, level) for arc, base, level in placed]
    for row, centre, width in zip(rows, centres, widths, strict=True):
        parts.append(_draw_node(row, centre, top, width, is_marked=row.id in marked))
    right = round(centres[-1] + max(widths[-1], _NARROWEST_END) / 2 + _MARGIN)
    return frame("".join(parts), right, bottom + _LEVEL_HEIGHT * max(lower, default=0) + _MARGIN)


def frame(content: str, width: int, height: int) -> Picture:
    """These SVG elements as a whole picture, on a white ground that a dark page leaves white."""
    return Picture(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" text-anchor="middle" '
        f'style="max-width:none"><rect width="{width}" height="{height}" fill="{_PAPER}"/>'
        f"{content}</svg>",
        width,
        height,
    )


def is_right_to_left(sentence: Sentence) -> bool:
    """Whether most of the sentence's letters are of a script such as Arabic or Hebrew."""
    text = "".join(row.form for row in sentence.rows if not row.is_range)
    directions = [unicodedata.bidirectional(character) for character in text]
    return directions.count("R") + directions.count("AL") > directions.count("L")


def _arcs(
    sentence: Sentence, rows: list[Row], wrong: Collection[str]
) -> tuple[list[_Arc], list[_Arc]]:
    """The tree's arcs, and the graph's edges that the tree lacks or labels otherwise."""
    places = {NodeId.parse(row.id): place for place, row in enumerate(rows)}
    above = [
        _Arc(
            places.get(NodeId(int(row.head))),
            place,
            unblank(row.deprel),
            _WRONG if row.id in wrong else _INK,
        )
        for place, row in enumerate(rows)
        if row.is_word and row.head != BLANK
    ]
    basic = {arc.dependent: arc for arc in above}
    below = []
    for edge in sentence.graph().edges:
        if edge.head is None or edge.head in places:
            head = places[edge.head] if edge.head else None
            arc = _Arc(head, places[edge.dependent], edge.label, _ENHANCED)
            in_tree = basic.get(arc.dependent)
            if in_tree is None or in_tree.head != arc.head:
                below.append(arc)
            elif in_tree.label != arc.label:
                below.append(arc._replace(colour=_RELABELLED))
    return above, below


def _shown_form(row: Row) -> str:
    return f"[{_shorten(row.form)}]" if row.is_empty_node else _shorten(row.form)


def _shown_tag(row: Row) -> str:
    return _shorten(unblank(row.upos))


def _shorten(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 1] + "…"


def _width(text: str, size: int) -> float:
    """The text's width, guessed generously, since the reader's browser picks the font."""
    return size * sum(map(_ems, text))


def _ems(character: str) -> float:
    if unicodedata.combining(character):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1
    return 0.78 if character.isupper() else 0.62


def _spread(widths: list[float], arcs: list[_Arc]) -> list[float]:
    """The centre of each node, so that neither words nor the labels between them touch."""
    ending: dict[int, list[_Arc]] = {}
    for arc in arcs:
        ending.setdefault(arc.ends[1], []).append(arc)
    centres = [_MARGIN + max(widths[0], _NARROWEST_END) / 2]
    for place in range(1, len(widths)):
        needs = [
            centres[arc.ends[0]] + _width(_shorten(arc.label), _LABEL_SIZE) + _AROUND_LABEL
            for arc in ending.get(place, ())
            if arc.ends[0] < place
        ]
        beside = centres[-1] + (widths[place - 1] + widths[place]) / 2 + _WORD_GAP
        centres.append(max([beside, *needs]))
    return centres


def _levels(arcs: list[_Arc]) -> list[int]:
    """Each arc's level, from 1. An arc lies beyond the shorter ones that it overlaps, and a root's
    arc lies beyond all the others at its word."""
    levels = [0] * len(arcs)
    reached: dict[int, int] = {}  # the highest level so far over the gap after each node
    for index in sorted(
        range(len(arcs)), key=lambda i: (arcs[i].head is None, arcs[i].ends[1] - arcs[i].ends[0])
    ):
        left, right = arcs[index].ends
        gaps = range(left, right) or range(left - 1, left + 1)
        levels[index] = 1 + max(reached.get(gap, 0) for gap in gaps)
        reached.update(dict.fromkeys(gaps, levels[index]))
    return levels


def _draw_arc(arc: _Arc, centres: list[float], base: int, level: int) -> str:
    """The arc's line and arrowhead. They start at the height `base`, upwards if `level` < 0."""
    end, peak, side = centres[arc.dependent], base + level * _LEVEL_HEIGHT, 1 if level > 0 else -1
    line = f"M{end:.0f} {peak}V{base}"
    if arc.head is not None:
        towards = 1 if arc.dependent > arc.head else -1
        start, bend = centres[arc.head] + 7 * towards, peak - 6 * side
        line = (
            f"M{start:.0f} {base}V{bend}Q{start:.0f} {peak} {start + 6 * towards:.0f} {peak}"
            f"H{end - 6 * towards:.0f}Q{end:.0f} {peak} {end:.0f} {bend}V{base}"
        )
    arrow = f"M{end:.0f} {base}l-3.5 {7 * side}h7z"
    return (
        f'<path d="{line}" fill="none" stroke="{arc.colour}"/>'
        f'<path d="{arrow}" fill="{arc.colour}"/>'
    )


def _draw_label(arc: _Arc, centres: list[float], base: int, level: int) -> str:
    middle = sum(centres[end] for end in arc.ends) / 2
    baseline = base + level * _LEVEL_HEIGHT + 4
    return _text(middle, baseline, _shorten(arc.label), _LABEL_SIZE, arc.colour)


def _draw_node(row: Row, centre: float, top: int, width: float, *, is_marked: bool) -> str:
    """A word with its tag under it. A browser shows the `title` under the pointer."""
    colour = _ENHANCED if row.is_empty_node else _INK
    opening, paper = ('<g class="marked">', HIGHLIGHT) if is_marked else ("<g>", _PAPER)
    details = "\n".join(filter(None, map(unblank, (row.lemma, row.xpos, *row.feats.split("|")))))
    return (
        f"{opening}<title>{escape(details)}</title>"
        f'<rect x="{centre - width / 2 - 3:.0f}" y="{top + 3}" width="{width + 6:.0f}" '
        f'height="{_NODE_HEIGHT - 6}" rx="4" fill="{paper}"/>'
        f"{_text(centre, top + 18, _shown_form(row), _WORD_SIZE, colour, paper)}"
        f"{_text(centre, top + 34, _shown_tag(row), _LABEL_SIZE - 1, _MUTED, paper)}</g>"
    )


def _text(x: float, y: float, text: str, size: int, colour: str, paper: str = _PAPER) -> str:
    """Text with an outline in the colour of the paper, which hides the lines behind it."""
    return (
        f'<text x="{x:.0f}" y="{y:.0f}" font-size="{size}" fill="{colour}" stroke="{paper}" '
        f'stroke-width="5" stroke-linejoin="round" paint-order="stroke">{escape(text)}</text>'
    )
