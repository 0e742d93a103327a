"""The sentences around a Span as a small Doc, in a time that does not grow with the whole Doc."""

from typing import NamedTuple

from spacy.attrs import DEP, HEAD, LEMMA, MORPH, POS, SENT_START, TAG
from spacy.tokens import Doc, Span

from . import storage


class Excerpt(NamedTuple):
    doc: Doc
    start: int  # the index of its first token in the Span's Doc


def excerpt(span: Span) -> Excerpt:
    """A copy of the sentences that the Span touches, with their tags, trees and graph.

    The result holds the whole Doc instead if the Span is empty or covers the Doc, or if the
    sentences cannot be cut out without cutting an arc.
    """
    whole = span.doc
    if not 0 < len(span) < len(whole) or not whole.has_annotation("SENT_START"):
        return Excerpt(whole, 0)
    start, end = span.start, span.end
    while start and not whole[start].is_sent_start:
        start -= 1
    while end < len(whole) and not whole[end].is_sent_start:
        end += 1
    sentences = whole[start:end]
    return Excerpt(_copy(sentences), start) if _has_whole_trees(sentences) else Excerpt(whole, 0)


def _has_whole_trees(span: Span) -> bool:
    """Whether no arc enters or leaves the Span.

    A run of sentences can fail this, because spaCy's sentences are wrong for some crossing arcs.
    """
    attached = [token for token in span if token.head.i != token.i]
    children = sum(token.n_lefts + token.n_rights for token in span)
    return children == len(attached) and all(
        span.start <= token.head.i < span.end for token in attached
    )


def _copy(span: Span) -> Doc:
    storage.check_format(span.doc)
    words, spaces = [token.text for token in span], [bool(token.whitespace_) for token in span]
    doc = Doc(span.doc.vocab, words=words, spaces=spaces)
    for attributes in ([LEMMA, POS, TAG, MORPH, HEAD, DEP], [SENT_START]):
        doc.from_array(attributes, span.to_array(attributes))
    values = {
        name: {
            offset - span.start_char: value
            for token in span
            for offset, value in storage.within(token, name)
        }
        for name in storage.ANNOTATIONS
        if storage.entries(span.doc, name)
    }
    storage.put_all(doc, values)
    return doc
