"""Composing new training text from a treebank's sentences: lists, headings, quotations and more.

Treebanks hold mostly edited prose, so a pipeline would otherwise see little text of these kinds.
The variants keep their gold trees. `Composer.compose` weighs how often each kind is made, and the
chances in its methods choose between the forms of one kind.

A teacher's parses do not pass through here. Their variants come from `styles.restyled`.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from ..pipeline.clearnlp.scheme import HEAD_KEY, LABEL_KEY
from ..treebank.editing import (
    followed_by,
    shifted,
    with_forms,
    with_marks,
    with_marks_before,
    without_articles,
    without_final_stop,
)
from ..treebank.sentence import BLANK, Row, Sentence
from ..treebank.spacing import replace_attributes
from .layouts import Run, wrapped
from .styles import (
    in_capitals,
    in_lower_case,
    in_title_case,
    is_editable,
    unaccented,
    without_stops,
)

# The `source` of every sentence that `Composer` makes, by which `make_example` marks its Doc.
VARIANT = "<variant>"
_GLUED = "SpaceAfter=No"
# The commoner bullets and numberings are repeated, so that they are chosen more often.
_BULLETS = "---**•–+"
_NUMBERINGS = [("", "."), ("", "."), ("", ")"), ("(", ")")]
# The most words of a heading, of a list item, and of a speech tag such as "he said."
_MAX_HEADING_WORDS, _MAX_ITEM_WORDS, _MAX_TAG_WORDS = 9, 22, 7


class Composer:
    """Makes new runs of a treebank's sentences. Each kind of variant is a method that returns one
    run, and is listed with its weight in `compose`."""

    def __init__(self, runs: Sequence[Run], rng: random.Random) -> None:
        self._rng = rng
        self._runs = [run for run in runs if all(map(is_editable, run))]
        sentences = [sentence for run in self._runs for sentence in run]
        self._headings = [s for s in sentences if len(s.words) <= _MAX_HEADING_WORDS] or sentences
        self._items = [s for s in sentences if len(s.words) <= _MAX_ITEM_WORDS] or sentences
        self._imperatives = [
            s for s in self._items if "Mood=Imp" in s.words[0].feats
        ] or self._items
        self._exclamations_and_questions = [
            s for s in self._headings if s.words[-1].form in ("!", "?")
        ]
        self._speech_tags = [tag for tag in map(_speech_tag, sentences) if tag]
        self._abbreviations = _abbreviations(sentences)
        endings = ((without_final_stop(sentence), sentence) for sentence in self._items)
        self._before_abbreviation = [
            short
            for short, whole in endings
            if short is not whole and list(short.tokens())[-1][0].upos in self._abbreviations
        ]

    def compose(self, words: float) -> list[Run]:
        """Runs of about this many words in all."""
        kinds: dict[Callable[[], Run], int] = {
            self._in_capitals: 4,
            self._headline: 6,
            self._instruction: 4,
            self._in_lower_case: 4,
            self._without_stops: 2,
            self._without_accents: 4,
            self._list: 4,
            self._under_heading: 2,
            self._quotation: 3,
            self._abbreviation_at_end: 2,
            self._pause: 1,
        }
        runs: list[Run] = []
        while words > 0 and self._runs:
            [kind] = self._rng.choices(list(kinds), list(kinds.values()))
            runs.append(list(map(_as_variant, kind())))
            words -= sum(len(sentence.words) for sentence in runs[-1])
        return runs

    def _random_run(self) -> Run:
        return self._rng.choice(self._runs)

    def _perhaps_without_stop(self, sentence: Sentence) -> Sentence:
        return without_final_stop(sentence) if self._rng.random() < 0.5 else sentence

    def _in_capitals(self) -> Run:
        *earlier, last = in_capitals(self._random_run()[:2])
        return [*earlier, self._perhaps_without_stop(last)]

    def _headline(self) -> Run:
        headline = without_final_stop(self._rng.choice(self._items))
        is_terse = self._rng.random() < 0.5
        return [in_title_case(without_articles(headline) if is_terse else headline)]

    def _instruction(self) -> Run:
        order = self._perhaps_without_stop(without_articles(self._rng.choice(self._imperatives)))
        is_lower = self._rng.random() < 0.3
        return [with_forms(order, lambda row: row.form.lower()) if is_lower else order]

    def _in_lower_case(self) -> Run:
        *earlier, last = in_lower_case(self._random_run())
        return [*earlier, self._perhaps_without_stop(last)]

    def _without_stops(self) -> Run:
        return without_stops(self._random_run())

    def _without_accents(self) -> Run:
        return unaccented(self._in_lower_case() if self._rng.random() < 0.6 else self._random_run())

    def _list(self) -> Run:
        rng = self._rng
        items = rng.choices(rng.choice([self._items, self._headings]), k=rng.randint(2, 4))
        items = list(map(without_final_stop, items)) if rng.random() < 0.6 else items
        bullet, numbering = rng.choice(_BULLETS), rng.choice(_NUMBERINGS)
        is_numbered = rng.random() < 0.5
        run = [
            with_marks(item, _number(n, *numbering) if is_numbered else [_punctuation(bullet)])
            for n, item in enumerate(items, start=1)
        ]
        if rng.random() < 0.3:
            run.insert(0, self._perhaps_without_stop(rng.choice(self._items)))
        if rng.random() < 0.2:
            run.append(rng.choice(self._items))
        if is_numbered and rng.random() < 0.35:  # inside a line
            return [followed_by(sentence, " ") for sentence in run]
        run = [followed_by(sentence, "\n") for sentence in run]
        return wrapped(run, rng, rng.choice(["", "  "])) if rng.random() < 0.25 else run

    def _under_heading(self) -> Run:
        heading = without_final_stop(self._rng.choice(self._headings))
        heading = in_title_case(heading) if self._rng.random() < 0.4 else heading
        if self._rng.random() < 0.6:
            heading = with_marks(heading, [_punctuation("#" * self._rng.randint(1, 3))])
        return [followed_by(heading, "\n"), *self._random_run()[:2]]

    def _quotation(self) -> Run:
        """A whole sentence in quotes, or a question or exclamation with who said it, and then
        another sentence."""
        following = self._rng.choice(self._items)
        if not (self._exclamations_and_questions and self._speech_tags) or self._rng.random() < 0.4:
            following = _in_quotes(following) if self._rng.random() < 0.3 else following
            return [_in_quotes(self._rng.choice(self._items)), following]
        quote = _in_quotes(self._rng.choice(self._exclamations_and_questions))
        return [_reported(quote, self._rng.choice(self._speech_tags)), following]

    def _abbreviation_at_end(self) -> Run:
        """A sentence that ends with an abbreviation's full stop, and then another sentence."""
        if not self._before_abbreviation:
            return self._random_run()
        sentence = followed_by(self._rng.choice(self._before_abbreviation), " ")
        *rows, last = sentence.rows
        word = self._rng.choice(self._abbreviations[last.upos])
        last = last._replace(form=word.form, lemma=word.lemma, xpos=word.xpos, feats=word.feats)
        return [replace(sentence, rows=[*rows, last]), self._rng.choice(self._items)]

    def _pause(self) -> Run:
        """Dots inside a sentence, before a word in lower case."""
        sentence = self._rng.choice(self._items)
        tokens = [token for token, _ in sentence.tokens()]
        places = [
            word
            for before, word in pairwise(tokens)
            if before.form.isalnum() and word.form.islower() and word.deprel in ("cc", "mark")
            if int(word.head) > int(word.id)
        ]
        if not places:
            return [sentence]
        word = self._rng.choice(places)
        dots = list(map(_punctuation, self._rng.choice([[".", ".", "."], ["..."], ["…"]])))
        return [with_marks_before(sentence, word, dots)]


def _as_variant(sentence: Sentence) -> Sentence:
    """The sentence marked as a variant. A ClearNLP tree in MISC is dropped, since its heads are the
    words' old IDs."""
    keys = (HEAD_KEY, LABEL_KEY)
    rows = [row._replace(misc=replace_attributes(row.misc, keys, [])) for row in sentence.rows]
    return replace(sentence, rows=rows, source=VARIANT)


def _abbreviations(sentences: Sequence[Sentence]) -> dict[str, list[Row]]:
    """By UPOS, the abbreviations that some sentence has before a word in lower case. That leaves
    out titles such as Mr., which never end a sentence."""
    found: dict[str, dict[str, Row]] = {"NOUN": {}, "PROPN": {}}
    for sentence in sentences:
        for word, following in pairwise(sentence.words):
            is_short = word.form.endswith(".") and word.form.replace(".", "").isalpha()
            if is_short and word.upos in found and following.form.islower():
                found[word.upos][word.form] = word
    return {upos: list(words.values()) for upos, words in found.items() if words}


def _punctuation(form: str, misc: str = BLANK) -> Row:
    return Row("", form, upos="PUNCT", deprel="punct", misc=misc)


def _number(number: int, opening: str, closing: str) -> list[Row]:
    digits = Row("", str(number), upos="NUM", deprel="discourse", misc=_GLUED)
    before = [_punctuation(opening, _GLUED)] if opening else []
    return [*before, digits, _punctuation(closing)]


def _in_quotes(sentence: Sentence) -> Sentence:
    return with_marks(followed_by(sentence, ""), [_punctuation('"', _GLUED)], [_punctuation('"')])


def _speech_tag(sentence: Sentence) -> Sentence | None:
    """The `he said.` of a sentence that is a quotation and such a tag."""
    words = sentence.words
    quotes = [number for number, word in enumerate(words, start=1) if word.form in '"”']
    if not quotes or len(words) != len(sentence.rows):
        return None
    tag = words[quotes[-1] :]
    is_whole = all(word.head == "0" or int(word.head) > quotes[-1] for word in tag)
    if not is_whole or len(tag) > _MAX_TAG_WORDS or not any(word.head == "0" for word in tag):
        return None
    if tag[-1].form != "." or not any(word.deprel == "ccomp" for word in words[: quotes[-1]]):
        return None
    return replace(sentence, rows=shifted([word._replace(deps=BLANK) for word in tag], -quotes[-1]))


def _reported(quote: Sentence, tag: Sentence) -> Sentence:
    """One sentence made of a quotation and its speech tag, without a graph."""
    tag_rows = shifted(tag.rows, len(quote.words))
    verb = next(row.id for row in tag_rows if row.head == "0")
    rows = [
        row._replace(head=verb, deprel="ccomp") if row.head == "0" else row for row in quote.rows
    ]
    return replace(quote, rows=[row._replace(deps=BLANK) for row in rows + tag_rows])
