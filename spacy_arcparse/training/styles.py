"""Rewriting a run of sentences in another letter case, or without final stops or accents."""

import random
import re
from collections.abc import Callable

from ..lang.spelling import without_accents
from ..treebank.editing import followed_by, with_forms, without_final_stop
from ..treebank.sentence import Row, Sentence
from .layouts import Run

# Latin and Greek, and Russian's ё. In other scripts a mark makes another letter, and stays.
_ACCENTED = re.compile("[\u00c0-\u024f\u0386-\u03b0\u03ca-\u03ce\u1e00-\u1fffёЁ]")


def restyled(run: Run, rng: random.Random) -> Run:
    """The run in a style that is chosen at random, by the weights below. Every word that stays
    keeps its ID. This varies a teacher's parses, as `variants.Composer` does a treebank."""
    styles: dict[Callable[[Run], Run], int] = {
        in_capitals: 1,
        in_lower_case: 4,
        _as_headlines: 3,
        without_stops: 2,
        unaccented: 2,
    }
    [style] = rng.choices(list(styles), list(styles.values()))
    if not all(map(is_editable, run)):
        return run
    *earlier, last = style(run)
    return [*earlier, without_final_stop(last) if rng.random() < 0.5 else last]


def is_editable(sentence: Sentence) -> bool:
    """Whether variants may be made of the sentence: each word has a head, and no node is empty."""
    return None not in sentence.heads and not any(row.is_empty_node for row in sentence.rows)


def in_capitals(run: Run) -> Run:
    return [with_forms(sentence, lambda row: row.form.upper()) for sentence in run]


def in_lower_case(run: Run) -> Run:
    return [with_forms(sentence, lambda row: row.form.lower()) for sentence in run]


def without_stops(run: Run) -> Run:
    return [followed_by(without_final_stop(sentence), "\n") for sentence in run]


def unaccented(run: Run) -> Run:
    def change(row: Row) -> str:
        return _ACCENTED.sub(lambda found: without_accents(found[0]), row.form)

    return [with_forms(sentence, change) for sentence in run]


def _as_headlines(run: Run) -> Run:
    return list(map(in_title_case, without_stops(run)))


def in_title_case(sentence: Sentence) -> Sentence:
    """The sentence with its words capitalized, except for short function words and clitics."""
    inner_words = {word.id for _, words in sentence.tokens() for word in words[1:]}

    def change(row: Row) -> str:
        is_minor = row.upos in ("ADP", "CCONJ", "DET", "PART") and len(row.form) < 4
        stays = row.id in inner_words or (is_minor and row.id != "1")
        return row.form if stays else row.form[:1].upper() + row.form[1:]

    return with_forms(sentence, change)
