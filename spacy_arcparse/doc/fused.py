"""A token of one character that stands for two words, as Portuguese `à` does for `a a`.

A Doc cannot split such a token without changing the text. So it stays one Token, which is annotated
as the first word, and the second word is stored beside it. In CoNLL-U it becomes a multiword token
with both words.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from spacy.tokens import Token

from ..treebank.editing import renumbered
from ..treebank.sentence import BLANK, Row, Sentence, unblank
from . import storage

Cells = Sequence[str]  # a word's row, from FORM to MISC
# This stands in the MISC of the multiword token. A Doc that is read from the file then gets one
# Token again, and with it the original text.
_MARK = "Fused=Yes"


class Fused(NamedTuple):
    """What is stored on a fused Token, so that both its words can be written."""

    text: str  # the token as it is written
    first_form: str
    second: Cells


def mark_fused(token: Token, first: Cells, second: Cells) -> None:
    """Record that the token stands for two words. It gets the first word's lemma and UPOS."""
    word = Row("", *first)
    token.lemma_, token.pos_ = unblank(word.lemma), unblank(word.upos)
    storage.put(token, storage.FUSED, list(Fused(token.text, word.form, list(second))))


def with_both_words(sentence: Sentence, number: int, fused: Fused) -> Sentence:
    """The sentence with the word of this number replaced by a multiword token of two words."""
    text, first_form, second_columns = fused
    if sentence.words[number - 1].form != text:  # the Token has since been merged with others
        return sentence
    rows = renumbered(sentence.rows, lambda word: word + (word > number))
    place = next(place for place, row in enumerate(rows) if row.id == str(number))
    token, second = rows[place], Row(str(number + 1), *second_columns)
    if token.head == BLANK:
        second = second._replace(deprel=BLANK)
    else:
        # If the first word's head follows, both words hang on it, as a preposition and an article
        # do on their noun. Otherwise the second hangs on the first, unless both are `fixed`.
        head = token.head if int(token.head) > number or token.deprel == "fixed" else token.id
        deprel = "fixed" if token.deprel == "fixed" else second.deprel
        deps = BLANK if token.deps == BLANK else f"{head}:{deprel}"
        second = second._replace(head=head, deprel=deprel, deps=deps)
    spacing, others = _spacing_and_others(token.misc)
    first = token._replace(form=first_form, misc="|".join(others) or BLANK)
    rows[place : place + 1] = [
        Row(f"{number}-{number + 1}", text, misc="|".join([_MARK, *spacing])),
        first,
        second,
    ]
    return replace(sentence, rows=rows)


def fuse(sentence: Sentence) -> tuple[Sentence, dict[int, Fused]]:
    """The sentence with each marked multiword token as one word, and what was taken out.

    This reverses `with_both_words`. The second result is keyed by each word's new number. Two words
    stay apart if someone has corrected them so that fusing them would lose the correction.
    """
    found: dict[int, Fused] = {}
    for token in [row for row in sentence.rows if _MARK in row.misc and row.is_range]:
        number = token.span.start - len(found)
        first, second = sentence.words[number - 1 : number + 1]
        misc = (
            "|".join([*_spacing_and_others(first.misc)[1], *_spacing_and_others(token.misc)[0]])
            or BLANK
        )
        rows = [
            first._replace(form=token.form, misc=misc) if row is first else row
            for row in sentence.rows
            if row.id not in (second.id, f"{first.id}-{second.id}")
        ]
        shorter = replace(sentence, rows=renumbered(rows, partial(_less_one_after, number)))
        fused = Fused(token.form, first.form, list(second[1:]))
        if len(token.span) == 2 and with_both_words(shorter, number, fused) == sentence:
            sentence, found[number] = shorter, fused
    return sentence, found


def _less_one_after(number: int, word: int) -> int:
    return word - (word > number)


def _spacing_and_others(misc: str) -> tuple[list[str], list[str]]:
    """The attributes of a MISC cell in two lists: those about spacing, and the others."""
    attributes = misc.split("|") if misc != BLANK else []
    spacing = [attribute for attribute in attributes if attribute.startswith("Space")]
    return spacing, [attribute for attribute in attributes if attribute not in spacing]
