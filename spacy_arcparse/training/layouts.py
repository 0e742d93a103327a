"""Laying out a treebank's sentences as people do: with other spaces, line breaks and quotes.

The chances below are those with which a training Doc gets each change.
"""

import random

from ..treebank.editing import followed_by, naturally_spaced, spaces_after, with_forms, with_spaces
from ..treebank.sentence import Row, Sentence

Run = list[Sentence]  # the sentences of one Doc
_NARROWEST, _WIDEST = 30, 90  # characters in a wrapped line


def laid_out(run: Run, rng: random.Random) -> Run:
    """The same words, perhaps with other spaces, other line breaks and curly quotes."""
    has_spaced_marks = all(all(spaces_after(sentence)) for sentence in run)
    if has_spaced_marks and rng.random() < 0.6:
        run = list(map(naturally_spaced, run))
    # A treebank with a sentence on each line would teach that no other place ends one.
    if all(spaces_after(sentence)[-1] == "\n" for sentence in run):
        run = [followed_by(sentence, " ") for sentence in run]
    if rng.random() < 0.25:
        run = [followed_by(sentence, "\n") for sentence in run]
    if rng.random() < 0.25:
        run = wrapped(run, rng)
    return list(map(_with_curly_quotes, run)) if rng.random() < 0.3 else run


def wrapped(run: Run, rng: random.Random, indent: str = "") -> Run:
    """The run with hard line breaks. The lines are ragged, as when a font is proportional, since
    exact wrapping needs no teaching."""
    width, broken = rng.randint(_NARROWEST, _WIDEST), []
    room = width
    for sentence in run:
        spaces = spaces_after(sentence)
        for place, (token, _) in enumerate(sentence.tokens()):
            room -= len(token.form) + len(spaces[place])
            if spaces[place] == " " and room < 0:
                spaces[place] = "\n" + indent
            if "\n" in spaces[place]:
                room = round(width * rng.uniform(0.7, 1))
        broken.append(with_spaces(sentence, spaces))
    return broken


def _with_curly_quotes(sentence: Sentence) -> Sentence:
    tokens, spaces = [token for token, _ in sentence.tokens()], spaces_after(sentence)
    gaps = zip(tokens, [" ", *spaces], spaces, strict=False)
    opening = {token.id for token, before, after in gaps if before and not after}
    closing = {token.id for token, before in zip(tokens[1:], spaces, strict=False) if not before}

    def change(row: Row) -> str:
        if row.id in opening:
            return {'"': "“", "'": "‘"}.get(row.form, row.form.replace("'", "’"))
        return "”" if row.form == '"' and row.id in closing else row.form.replace("'", "’")

    return with_forms(sentence, change)
