"""Matches as lines for a terminal, or as a page in which a line opens to its graph."""

import re
from collections.abc import Iterable

from ..reports.drawing import page
from ..reports.svg import draw_sentence, escape
from .hits import Hit

_CONTEXT = 36  # characters on each side
_BOLD_RED, _PLAIN = "\x1b[1;31m", "\x1b[0m"
# A terminal would obey these, and the marks of direction would turn the rest of the line around.
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STYLE = """
body { font: 15px sans-serif; margin: 1.5em }
summary { display: grid; grid-template-columns: 1fr 1fr 12em; padding: .25em; cursor: pointer }
summary:hover, details[open] { background: #f3f3f3 }
summary > span { white-space: pre-wrap; overflow-wrap: anywhere }
summary > span:first-child { text-align: right }
summary > small { color: #666; text-align: right; overflow-wrap: anywhere }
details > div { overflow-x: auto }
"""


def terminal_line(hit: Hit, *, colour: bool) -> str:
    """The first matched word stands in the same column on each line."""
    left, *inside, right = map(printable, hit.pieces())
    left = f"…{left[1 - _CONTEXT :]}" if len(left) > _CONTEXT else left
    right = f"{right[: _CONTEXT - 1]}…" if len(right) > _CONTEXT else right
    marked = _marked(inside, *((_BOLD_RED, _PLAIN) if colour else ("[", "]")))
    return f"{left:>{_CONTEXT}}{marked}{right}  ({printable(_place(hit))})"


def concordance_page(hits: Iterable[Hit], pattern: str, summary: str) -> str:
    lines = "\n".join(map(_details, hits))
    heading = f"<h1><code>{escape(pattern)}</code></h1><p>{escape(summary)}</p>"
    return page(pattern, f"{heading}\n{lines}", _STYLE)


def printable(text: str) -> str:
    """On one line, and harmless to a terminal."""
    return _CONTROL.sub("\ufffd", re.sub(r"\s+", " ", text))


def _details(hit: Hit) -> str:
    left, *inside, right = (escape(printable(piece)) for piece in hit.pieces())
    return (
        f'<details><summary><span dir="auto">{left}</span>'
        f'<span dir="auto">{_marked(inside, "<mark>", "</mark>")}{right}</span>'
        f"<small>{escape(_place(hit))}</small></summary>"
        f"<div>{draw_sentence(hit.sentence).svg}</div></details>"
    )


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
