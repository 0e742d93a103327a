"""A concordance: matches as lines for a terminal, or as a page where a line opens to its graph.

The page is one file, with its own style and script. All text from the corpus is escaped, and the
script only reads and moves elements, so no text can become markup.
"""

from collections.abc import Sequence

from ..reports.drawing import page
from ..reports.svg import HIGHLIGHT, draw_legend, draw_sentence, escape, is_right_to_left
from ..reports.terminal import printable
from .hits import Hit
from .part import field_text

_TERMINAL_CONTEXT = 36  # characters on each side of the match
_BOLD_RED, _PLAIN = "\x1b[1;31m", "\x1b[0m"
# These keep the documents' fields from crowding the text out of the page. A cell shows at most
# _WIDEST_COLUMN characters, and at most _LONGEST_FIELD under the pointer.
_MOST_FIELDS, _WIDEST_COLUMN, _LONGEST_FIELD = 6, 24, 80
_TEXT_COLUMNS = ("before", "match", "after")
# No cell wraps. The text before the match fades out at its start, so that it ends at the match.
# The page sets --fields to the widths of the columns after the text.
_STYLE = """
body { font: 15px sans-serif; color: #222; margin: 1.5em }
h1 { font-size: 1.4em; margin: 0; overflow-wrap: anywhere }
nav { display: flex; flex-wrap: wrap; align-items: center; gap: .5em 1em; margin-bottom: .5em }
nav > svg { margin-left: auto }
input { font: inherit; padding: .2em; width: 20em; max-width: 90% }
header, summary { display: grid; grid-template-columns: minmax(36em, 1fr) var(--fields);
  align-items: baseline; column-gap: 1em; padding: .25em; white-space: pre }
header, details { min-width: min-content }
header { position: sticky; top: 0; z-index: 1; background: #fff; border-bottom: 1px solid #999 }
button { font: inherit; font-weight: bold; color: inherit; text-align: start; border: 0; padding: 0;
  background: none; cursor: pointer }
button[data-order="1"]::after { content: " ▲" } button[data-order="-1"]::after { content: " ▼" }
.text button { margin-inline-end: 1em }
.text { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 1.5fr) }
.text > *, button, small { overflow: hidden; text-overflow: ellipsis }
.text > :first-child { display: flex; justify-content: flex-end;
  mask-image: linear-gradient(to right, transparent, #000 2em) }
.text[dir="rtl"] > :first-child { mask-image: linear-gradient(to left, transparent, #000 2em) }
mark { background: var(--highlight); color: inherit; border-radius: 3px }
small { color: #555 }
summary { cursor: pointer }
summary:hover, details[open] { background: #f3f3f3 }
details > p, details > div { contain: inline-size; max-width: calc(100vw - 5em); margin: .5em }
details > p { overflow-wrap: anywhere }
details > div { overflow-x: auto; background: #fff }
details[open] { padding-bottom: 1px }
"""
# As `--sort` does, it sorts the text before a match from its last word, and puts blanks last.
_SCRIPT = """
const list = document.querySelector("main"), lines = [...list.children];
const collator = new Intl.Collator(undefined, {numeric: true});
const keyOf = (line, column) => {
  const cell = line.firstChild.querySelector(`[data-column="${column}"]`);
  const words = cell.textContent.trim().split(/\\s+/);
  return (column === "0" ? words.reverse() : words).join(" ");
};
document.querySelector("header").addEventListener("click", ({target}) => {
  if (!target.dataset.column) return;
  const order = target.dataset.order === "1" ? -1 : 1;
  document.querySelectorAll("button").forEach(button => delete button.dataset.order);
  target.dataset.order = order;
  const keyed = lines.map(line => [keyOf(line, target.dataset.column), line]);
  const compare = keyed.some(([key]) => isNaN(key)) ? collator.compare : (a, b) => a - b;
  keyed.sort(([a], [b]) => a && b ? order * compare(a, b) : !a - !b);
  list.append(...keyed.map(([, line]) => line));
});
const folded = text => text.normalize().toLowerCase();
const texts = lines.map(line => [...line.firstChild.children].map(own => folded(own.textContent)));
document.querySelector("input").addEventListener("input", ({target}) => {
  const wanted = folded(target.value);
  lines.forEach((line, at) => line.hidden = !texts[at].some(text => text.includes(wanted)));
  const shown = lines.filter(line => !line.hidden).length;
  document.querySelector("output").textContent = wanted ? `${shown} shown` : "";
});
// A drawing can be wider than the window, so it opens with its marked words in the middle.
list.addEventListener("toggle", ({target}) => {
  if (!target.open) return;
  const drawing = target.lastChild, frame = drawing.getBoundingClientRect();
  const boxes = [...drawing.querySelectorAll(".marked")].map(own => own.getBoundingClientRect());
  const left = Math.min(...boxes.map(box => box.left));
  const spare = frame.width - (Math.max(...boxes.map(box => box.right)) - left);
  drawing.scrollLeft += left - frame.left - Math.max(spare / 2, 0);
}, true);
"""


def terminal_line(hit: Hit, *, colour: bool) -> str:
    """A hit on one line, padded so that the first matched word is in the same column on each."""
    left, *inside, right = map(printable, hit.pieces())
    width = _TERMINAL_CONTEXT
    left = f"…{left[1 - width :]}" if len(left) > width else left
    right = f"{right[: width - 1]}…" if len(right) > width else right
    marked = _marked(inside, *((_BOLD_RED, _PLAIN) if colour else ("[", "]")))
    return f"{left:>{width}}{marked}{right}  ({printable(_location(hit))})"


def concordance_page(hits: Sequence[Hit], pattern: str, summary: str) -> str:
    """An HTML page with a line for each hit, which the reader can sort, filter and open."""
    columns = _field_columns(hits)
    before, match, after, *others = (
        f'<button data-column="{number}">{escape(printable(name))}</button>'
        for number, name in enumerate([*_TEXT_COLUMNS, *(name for name, _ in columns)])
    )
    directions = ["rtl" if is_right_to_left(hit.sentence) else "ltr" for hit in hits]
    usual_direction = max(("ltr", "rtl"), key=directions.count)
    header = _text_cell(before, match + after, usual_direction) + "".join(others)
    lines = "\n".join(
        _page_line(hit, directions[at], [cells[at] for _, cells in columns])
        for at, hit in enumerate(hits)
    )
    body = (
        f"<h1><code>{escape(pattern)}</code></h1>"
        f"<p>{escape(summary)}. Click a line for its graph, or a heading to sort.</p>"
        '<nav><input type="search" placeholder="Filter" aria-label="Filter" autocomplete="off">'
        f"<output></output>{draw_legend().svg}</nav><header>{header}</header>\n<main>{lines}</main>"
        f"<script>{_SCRIPT}</script>"
    )
    # A heading is bold and may get an arrow, so it needs more room than its letters.
    widths = (max([len(name) + 3, *map(len, cells)]) for name, cells in columns)
    tracks = " ".join(f"{min(width, _WIDEST_COLUMN) * 0.55:.1f}em" for width in widths)
    return page(pattern, body, f":root {{ --fields: {tracks}; --highlight: {HIGHLIGHT} }}{_STYLE}")


def _field_columns(hits: Sequence[Hit]) -> list[tuple[str, list[str]]]:
    """The columns after the text, each as its name and a cell for each hit."""
    names = (name for hit in hits for name, value in hit.fields.items() if _is_plain(value))
    columns = [("sentence", list(map(_location, hits)))]
    for name in [name for name in dict.fromkeys(names) if name != "id"][:_MOST_FIELDS]:
        values = (hit.fields.get(name) for hit in hits)
        columns.append((name, [_is_plain(own) and field_text(own) or "" for own in values]))
    return columns


def _page_line(hit: Hit, direction: str, cells: list[str]) -> str:
    before, *inside, after = (escape(printable(piece)) for piece in hit.pieces())
    match = _marked(inside, "<mark>", "</mark>")
    text = _text_cell(
        f'<span data-column="0">{before}</span>',
        f'<span data-column="1">{match}</span><span data-column="2">{after}</span>',
        direction,
    )
    shown = (escape(printable(cell)[:_LONGEST_FIELD]) for cell in cells)
    fields = "".join(
        f'<small data-column="{number}" title="{cell}">{cell}</small>'
        for number, cell in enumerate(shown, len(_TEXT_COLUMNS))
    )
    picture = draw_sentence(hit.sentence, marked=[str(word) for word in hit.ids])
    return (
        f'<details><summary>{text}{fields}</summary><p dir="{direction}">{before}{match}{after}</p>'
        f"<div>{picture.svg}</div></details>"
    )


def _text_cell(before: str, rest: str, direction: str) -> str:
    return f'<div class="text" dir="{direction}"><div>{before}</div><div>{rest}</div></div>'


def _is_plain(value: object) -> bool:
    return isinstance(value, str | int | float)


def _marked(pieces: list[str], opening: str, closing: str) -> str:
    """The pieces joined, with marks around the matched words: the first, the third, and so on."""
    return "".join(
        piece if at % 2 else f"{opening}{piece}{closing}" for at, piece in enumerate(pieces)
    )


def _location(hit: Hit) -> str:
    """The document's ID and the sentence's, or the sentence's alone if that includes both."""
    document, sentence = hit.document or "", hit.sentence.id or ""
    is_named_after_it = sentence.startswith(document) and not sentence.isdigit()
    return sentence if is_named_after_it else f"{document}: {sentence}".strip(": ")
