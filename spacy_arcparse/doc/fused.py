"""A token of one character that stands for two words, as Portuguese `à` does for `a a`.

A Doc cannot part it without changing the text. So it is one Token there, which is annotated as the
first word, and it gets both its words in a treebank.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from spacy.tokens import Token

from ..treebank.editing import renumbered
from ..treebank.sentence import BLANK, Row, Sentence, unblank
from . import storage

Columns = Sequence[str]  # FORM to MISC
# In the MISC of the range: a Doc that is read from the file gets one Token again, and so its text.
_MARK = "Fused=Yes"


class Fused(NamedTuple):
    text: str
    first_form: str
    second: Columns


def mark_fused(token: Token, first: Columns, second: Columns) -> None:
    word = Row("", *first)
    token.lemma_, token.pos_ = unblank(word.lemma), unblank(word.upos)
    storage.put(token, storage.FUSED, list(Fused(token.text, word.form, list(second))))


def with_both_words(sentence: Sentence, number: int, fused: Fused) -> Sentence:
    """With the word of this number replaced by a range and two words."""
    text, first_form, second_columns = fused
    if sentence.words[number - 1].form != text:  # it was merged with others
        return sentence
    rows = renumbered(sentence.rows, lambda word: word + (word > number))
    place = next(place for place, row in enumerate(rows) if row.id == str(number))
    token, second = rows[place], Row(str(number + 1), *second_columns)
    if token.head == BLANK:
        second = second._replace(deprel=BLANK)
    else:
        # Both hang on the word that follows them, as a preposition and an article do.
        head = token.head if int(token.head) > number or token.deprel == "fixed" else token.id
        deprel = "fixed" if token.deprel == "fixed" else second.deprel
        deps = BLANK if token.deps == BLANK else f"{head}:{deprel}"
        second = second._replace(head=head, deprel=deprel, deps=deps)
    spacing, others = _part_misc(token.misc)
    first = token._replace(form=first_form, misc="|".join(others) or BLANK)
    rows[place : place + 1] = [
        Row(f"{number}-{number + 1}", text, misc="|".join([_MARK, *spacing])),
        first,
        second,
    ]
    return replace(sentence, rows=rows)


def fuse(sentence: Sentence) -> tuple[Sentence, dict[int, Fused]]:
    """The reverse of `with_both_words`, and what it took out by each word's new number.

    Words that were corrected so that the reverse would lose something stay two.
    """
    found: dict[int, Fused] = {}
    for token in [row for row in sentence.rows if _MARK in row.misc and row.is_range]:
        number = token.span.start - len(found)
        first, second = sentence.words[number - 1 : number + 1]
        misc = "|".join([*_part_misc(first.misc)[1], *_part_misc(token.misc)[0]]) or BLANK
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


def _part_misc(misc: str) -> tuple[list[str], list[str]]:
    """The attributes of spacing, and the others."""
    attributes = misc.split("|") if misc != BLANK else []
    spacing = [attribute for attribute in attributes if attribute.startswith("Space")]
    return spacing, [attribute for attribute in attributes if attribute not in spacing]
