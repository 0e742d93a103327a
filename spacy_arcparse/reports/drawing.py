"""Sentences as a page, a picture, or a notebook's output."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ..treebank.sentence import Sentence, comment_value
from .svg import Picture, draw_legend, draw_sentence, escape, frame

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

_ID_HEIGHT, _ID_CHARACTER = 16, 8  # in pixels: the line for a sentence's ID, and a letter of it


class Drawing(str):
    """Markup that a notebook displays."""

    def _repr_html_(self) -> str:
        return str(self)


def render(docs: "Doc | Span | Iterable[Doc | Span]", *, format: str = "html") -> Drawing:
    """Draw the tree above the words and the further enhanced edges below, as "html" or "svg".

    The result is a string, and displays in a notebook. A Span draws the sentences that it touches.
    """
    from spacy.tokens import Doc, Span

    if format not in ("html", "svg"):
        raise ValueError(f"Unknown format {format!r}. Use one of: html, svg.")
    spans = [item[:] for item in ([docs] if isinstance(docs, Doc | Span) else docs)]
    sentences = (sentence for span in spans for sentence in _touched_sentences(span))
    return Drawing(draw_page(sentences) if format == "html" else draw_picture(sentences))


def _touched_sentences(span: "Span") -> Iterator[Sentence]:
    from ..doc.excerpts import excerpt
    from ..doc.sentences import given_sentences
    from ..doc.to_treebank import doc_to_sentences
    from ..doc.tokens import Tokens

    doc, start = excerpt(span)
    for words, sentence in zip(given_sentences(Tokens([doc])), doc_to_sentences(doc), strict=True):
        if start + words[0] < span.end and span.start <= start + words[-1]:
            yield sentence


def draw_page(sentences: Iterable[Sentence]) -> str:
    """An HTML page with the legend, and then each sentence under its text."""
    figures = (figure(draw_sentence(sentence), _titled(sentence)) for sentence in sentences)
    return page("Dependency graphs", "\n".join([draw_legend().svg, *figures]))


def draw_picture(sentences: Iterable[Sentence]) -> str:
    """One SVG image with the sentences one below the other, and the legend at the bottom."""
    parts, width, height = [], 0, 0
    for sentence in sentences:
        picture = draw_sentence(sentence)
        if sentence.id:
            parts.append(
                f'<text x="4" y="{height + _ID_HEIGHT - 4}" font-size="11" fill="#666" '
                f'text-anchor="start">{escape(sentence.id)}</text>'
            )
            width, height = max(width, _ID_CHARACTER * len(sentence.id)), height + _ID_HEIGHT
        parts.append(f'<g transform="translate(0 {height})">{picture.svg}</g>')
        width, height = max(width, picture.width), height + picture.height
    legend = draw_legend()
    parts.append(f'<g transform="translate(0 {height})">{legend.svg}</g>')
    width, height = max(width, legend.width), height + legend.height
    return frame("\n".join(parts), width, height).svg + "\n"


def caption(sentence: Sentence) -> str:
    """The sentence's text, from its `# text` comment or else from its tokens."""
    text = comment_value(sentence.comments, "text")
    return text or " ".join(token.form for token, _ in sentence.tokens())


def _titled(sentence: Sentence) -> str:
    return f"[{sentence.id}] {caption(sentence)}" if sentence.id else caption(sentence)


def figure(picture: Picture, text: str) -> str:
    """The picture as HTML, under `text` as its caption. A wide picture scrolls."""
    return (
        '<figure style="margin:0 0 1.5em;font-family:sans-serif">'
        '<figcaption dir="auto" style="text-align:left;overflow-wrap:anywhere">'
        f"{escape(text)}</figcaption>"
        f'<div style="overflow-x:auto">{picture.svg}</div></figure>'
    )


def page(title: str, body: str, style: str = "") -> str:
    """A whole HTML page. The title is escaped here, while `body` and `style` are taken as is."""
    return (
        f'<!DOCTYPE html>\n<html><head><meta charset="utf-8"><title>{escape(title)}</title>'
        f"<style>{style}</style></head>\n<body>\n{body}\n</body></html>\n"
    )
