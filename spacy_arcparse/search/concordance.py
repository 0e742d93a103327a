"""Matches as lines for a terminal, or as a page in which a line opens to its graph."""

from collections.abc import Sequence

from ..reports.drawing import page
from ..reports.svg import draw_legend, draw_sentence, escape
from ..reports.terminal import printable
from .hits import Hit

_CONTEXT = 36  # characters on each side
_BOLD_RED, _PLAIN = "\x1b[1;31m", "\x1b[0m"
_MOST_FIELDS, _LONGEST_FIELD = 6, 80
# A cell is one line. The left context is cut at its start, so that it ends at the match.
_STYLE = """
body { font: 15px sans-serif; margin: 1.5em }
input { font: inherit; padding: .2em; width: 20em; margin-right: 1em }
header, summary { display: grid; grid-auto-flow: column; grid-auto-columns: 8em; padding: .25em;
  grid-template-columns: minmax(0, 1fr) minmax(0, 1.3fr) }
header { position: sticky; top: 0; background: #fff; border-bottom: 1px solid #999 }
button { font: inherit; font-weight: bold; border: 0; background: none; cursor: pointer;
  padding: 0 1em 0 0 }
button[data-order="1"]::after { content: " ▲" } button[data-order="-1"]::after { content: " ▼" }
summary { cursor: pointer }
summary:hover, details[open] { background: #f3f3f3 }
header > *, summary > * { white-space: pre; overflow: hidden; text-overflow: ellipsis }
header > :first-child, summary > :first-child { display: flex; justify-content: flex-end }
header > :nth-child(n+3), summary > small { padding-left: 1em }
summary > small { color: #555 }
details > div { overflow-x: auto }
"""
# It reads and moves the page's elements, and never makes markup of their text.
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
  keyed.sort((first, second) => order * collator.compare(first[0], second[0]));
  list.append(...keyed.map(pair => pair[1]));
});
document.querySelector("input").addEventListener("input", ({target}) => {
  const wanted = target.value.toLowerCase();
  lines.forEach(line => line.hidden = !line.firstChild.textContent.toLowerCase().includes(wanted));
  const shown = lines.filter(line => !line.hidden).length;
  document.querySelector("output").textContent = wanted ? `${shown} shown` : "";
});
"""


def terminal_line(hit: Hit, *, colour: bool) -> str:
    """The first matched word stands in the same column on each line."""
    left, *inside, right = map(printable, hit.pieces())
    left = f"…{left[1 - _CONTEXT :]}" if len(left) > _CONTEXT else left
    right = f"{right[: _CONTEXT - 1]}…" if len(right) > _CONTEXT else right
    marked = _marked(inside, *((_BOLD_RED, _PLAIN) if colour else ("[", "]")))
    return f"{left:>{_CONTEXT}}{marked}{right}  ({printable(_place(hit))})"


def concordance_page(hits: Sequence[Hit], pattern: str, summary: str) -> str:
    """A click on a column's name sorts the lines, and a box above them filters them."""
    names = (name for hit in hits for name, value in hit.fields.items() if _is_plain(value))
    fields = [name for name in dict.fromkeys(names) if name != "id"][:_MOST_FIELDS]
    left, match, right, *others = (
        f'<button data-column="{number}">{escape(printable(name))}</button>'
        for number, name in enumerate(["left", "match", "right", "place", *fields])
    )
    header = "".join(f"<div>{cell}</div>" for cell in (left, match + right, *others))
    lines = "\n".join(_details(hit, fields) for hit in hits)
    body = (
        f"<h1><code>{escape(pattern)}</code></h1><p>{escape(summary)}</p>"
        '<p><input type="search" placeholder="Filter" aria-label="Filter"><output></output></p>'
        f"{draw_legend().svg}<header>{header}</header>\n<main>{lines}</main>"
        f"<script>{_SCRIPT}</script>"
    )
    return page(pattern, body, _STYLE)


def _details(hit: Hit, fields: list[str]) -> str:
    left, *inside, right = (escape(printable(piece)) for piece in hit.pieces())
    values = (value if _is_plain(value := hit.fields.get(name)) else "" for name in fields)
    texts = (escape(printable(str(value))[:_LONGEST_FIELD]) for value in (_place(hit), *values))
    others = (
        f'<small data-column="{at}" title="{own}">{own}</small>' for at, own in enumerate(texts, 3)
    )
    picture = draw_sentence(hit.sentence, marked=[str(word) for word in hit.ids])
    return (
        f'<details><summary><div><bdi data-column="0">{left}</bdi></div>'
        f'<div><bdi><span data-column="1">{_marked(inside, "<mark>", "</mark>")}</span>'
        f'<span data-column="2">{right}</span></bdi></div>{"".join(others)}</summary>'
        f"<div>{picture.svg}</div></details>"
    )


def _is_plain(value: object) -> bool:
    return isinstance(value, str | int | float)


def _marked(pieces: list[str], opening: str, closing: str) -> str:
    """The pieces start and end with a matched word."""
    return "".join(
        piece if place % 2 else f"{opening}{piece}{closing}" for place, piece in enumerate(pieces)
    )


def _place(hit: Hit) -> str:
    """The sentence's ID, after its document's unless it starts with that."""
    document, sentence = hit.document or "", hit.sentence.id or ""
    is_named_after_it = sentence.startswith(document) and not sentence.isdigit()
    return sentence if is_named_after_it else f"{document}: {sentence}".strip(": ")
