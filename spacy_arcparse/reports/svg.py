"""One sentence as SVG: the tree above the words, and the further enhanced edges below."""

import html
import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from ..eud.graph import NodeId
from ..treebank.sentence import BLANK, Sentence, unblank

_WORD_SIZE, _LABEL_SIZE = 15, 11
_LEVEL_HEIGHT, _GAP, _MARGIN = 22, 18, 12
_SHOWN_CHARACTERS = 40
_INK, _MUTED, _ENHANCED, _RELABELLED, _WRONG = "#222", "#666", "#0b62c4", "#a35a00", "#c81e1e"
_HIGHLIGHT = "#ffe766"
_LEGEND = {_INK: "tree", _ENHANCED: "only in the graph", _RELABELLED: "relabelled in the graph"}
_ILLEGAL_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Picture(NamedTuple):
    svg: str
    width: int
    height: int


class _Arc(NamedTuple):
    head: int | None  # places among the nodes, from the left
    dependent: int
    label: str
    colour: str

    @property
    def ends(self) -> tuple[int, int]:
        other = self.dependent if self.head is None else self.head
        return min(other, self.dependent), max(other, self.dependent)


def escape(text: str) -> str:
    return html.escape(_ILLEGAL_IN_XML.sub("\ufffd", text))


def draw_legend() -> Picture:
    """What the colours of the arcs mean."""
    parts, left = [], float(_MARGIN)
    for colour, meaning in _LEGEND.items():
        width = _width(meaning, _LABEL_SIZE)
        parts.append(f'<path d="M{left:.0f} 12h20" stroke="{colour}" stroke-width="2"/>')
        parts.append(_text(left + 22 + width / 2, 16, meaning, _LABEL_SIZE, colour))
        left += 22 + width + _GAP
    return frame("".join(parts), round(left), _LEVEL_HEIGHT + 2)


def draw_sentence(
    sentence: Sentence, wrong: Collection[str] = (), marked: Collection[str] = ()
) -> Picture:
    """The basic arcs of the words whose IDs are in `wrong` are red, and the words in `marked` are
    highlighted. A word shows its lemma and features under the pointer."""
    rows = [row for row in sentence.rows if not row.is_range]
    if _is_right_to_left("".join(row.form for row in rows)):
        rows.reverse()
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
            arc = _Arc(
                places[edge.head] if edge.head else None,
                places[edge.dependent],
                edge.label,
                _ENHANCED,
            )
            in_tree = basic.get(arc.dependent)
            if in_tree is None or in_tree.head != arc.head:
                below.append(arc)
            elif in_tree.label != arc.label:
                below.append(arc._replace(colour=_RELABELLED))

    forms = [f"[{_shorten(row.form)}]" if row.is_empty_node else _shorten(row.form) for row in rows]
    tags = [_shorten(unblank(row.upos)) for row in rows]
    widths = [
        max(_width(form, _WORD_SIZE), _width(tag, _LABEL_SIZE))
        for form, tag in zip(forms, tags, strict=True)
    ]
    centres = _spread(widths, above + below)
    upper, lower = _levels(above), _levels(below)
    top = _MARGIN + _LEVEL_HEIGHT * max(upper, default=0)
    bottom = top + 42
    parts = [_draw_arc(arc, centres, top, -level) for arc, level in zip(above, upper, strict=True)]
    parts += [
        _draw_arc(arc, centres, bottom, level) for arc, level in zip(below, lower, strict=True)
    ]
    # After all the lines, so that none runs through a label.
    for arcs, levels, base, side in ((above, upper, top, -1), (below, lower, bottom, 1)):
        for arc, level in zip(arcs, levels, strict=True):
            middle = sum(centres[end] for end in arc.ends) / 2
            parts.append(
                _text(
                    middle,
                    base + side * level * _LEVEL_HEIGHT + 4,
                    _shorten(arc.label),
                    _LABEL_SIZE,
                    arc.colour,
                )
            )
    for row, form, tag, centre, size in zip(rows, forms, tags, centres, widths, strict=True):
        colour = _ENHANCED if row.is_empty_node else _INK
        paper = _HIGHLIGHT if row.id in marked else "#fff"
        details = "\n".join(
            filter(None, map(unblank, (row.lemma, row.xpos, *row.feats.split("|"))))
        )
        parts += [
            f"<g><title>{escape(details)}</title>",
            f'<rect x="{centre - size / 2 - 3:.0f}" y="{top + 3}" width="{size + 6:.0f}" '
            f'height="36" rx="4" fill="{paper}"/>',
            _text(centre, top + 18, form, _WORD_SIZE, colour, paper),
            _text(centre, top + 34, tag, _LABEL_SIZE - 1, _MUTED, paper),
            "</g>",
        ]
    width = round(centres[-1] + max(widths[-1], 40) / 2 + _MARGIN)
    return frame("".join(parts), width, bottom + _LEVEL_HEIGHT * max(lower, default=0) + _MARGIN)


def frame(content: str, width: int, height: int) -> Picture:
    return Picture(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" text-anchor="middle" '
        f'style="max-width:none"><rect width="{width}" height="{height}" fill="#fff"/>'
        f"{content}</svg>",
        width,
        height,
    )


def _is_right_to_left(text: str) -> bool:
    directions = [unicodedata.bidirectional(character) for character in text]
    return directions.count("R") + directions.count("AL") > directions.count("L")


def _shorten(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 1] + "…"


def _width(text: str, size: int) -> float:
    """A generous guess, since the reader's browser picks the font."""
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
    centres = [_MARGIN + max(widths[0], 40) / 2]
    for place in range(1, len(widths)):
        needs = [
            centres[arc.ends[0]] + _width(_shorten(arc.label), _LABEL_SIZE) + 26
            for arc in ending.get(place, ())
            if arc.ends[0] < place
        ]
        centres.append(max([centres[-1] + (widths[place - 1] + widths[place]) / 2 + _GAP, *needs]))
    return centres


def _levels(arcs: list[_Arc]) -> list[int]:
    """Each arc lies beyond the shorter ones that it overlaps, and a root beyond all at its word."""
    levels = [0] * len(arcs)
    reached: dict[int, int] = {}  # by the gap after each node
    for index in sorted(
        range(len(arcs)), key=lambda i: (arcs[i].head is None, arcs[i].ends[1] - arcs[i].ends[0])
    ):
        left, right = arcs[index].ends
        gaps = range(left, right) or range(left - 1, left + 1)
        levels[index] = 1 + max(reached.get(gap, 0) for gap in gaps)
        reached.update(dict.fromkeys(gaps, levels[index]))
    return levels


def _draw_arc(arc: _Arc, centres: list[float], base: int, level: int) -> str:
    """A negative level is above `base`."""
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


def _text(x: float, y: float, text: str, size: int, colour: str, paper: str = "#fff") -> str:
    return (
        f'<text x="{x:.0f}" y="{y:.0f}" font-size="{size}" fill="{colour}" stroke="{paper}" '
        f'stroke-width="5" stroke-linejoin="round" paint-order="stroke">{escape(text)}</text>'
    )
