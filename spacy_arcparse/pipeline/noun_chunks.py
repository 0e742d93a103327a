"""Base noun phrases from UD labels. spaCy's English rules expect the ClearNLP ones."""

from collections.abc import Iterator

from spacy.tokens import Doc, Span, Token

from ..eud.tree import universal

_NOUNS = frozenset({"NOUN", "PROPN", "PRON"})
_BEFORE_NOUN = frozenset({"det", "amod", "compound", "nummod", "clf"})
_AFTER_NOUN = frozenset({"flat", "fixed", "goeswith"})


def ud_noun_chunks(doclike: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """A noun or pronoun with the modifiers before it and the rest of its name."""
    doc = doclike.doc
    if not (doc.has_annotation("DEP") and doc.has_annotation("POS")):
        if doc.text.strip():
            raise ValueError(
                "noun_chunks needs a parse and UPOS tags: add a morphologizer and a parser."
            )
        return
    label = doc.vocab.strings.add("NP")
    spans = [
        (
            _start(token),
            max(
                child.i
                for child in [token, *token.rights]
                if child is token or universal(child.dep_) in _AFTER_NOUN
            )
            + 1,
        )
        for token in doclike
        if token.pos_ in _NOUNS and not token.is_space and universal(token.dep_) not in _AFTER_NOUN
    ]
    covered = 0
    # A phrase that lies in another, such as a possessor, is no chunk of its own.
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= covered:
            covered = end
            yield start, end, label


def _start(noun: Token) -> int:
    modifiers = [
        child
        for child in noun.lefts
        if not child.is_space
        and (universal(child.dep_) in _BEFORE_NOUN or child.dep_ == "nmod:poss")
    ]
    return min(
        [noun.i, *(word.i for child in modifiers for word in child.subtree if not word.is_space)]
    )
