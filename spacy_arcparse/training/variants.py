"""A treebank's sentences as people also write them: in other cases, in lists, under headings."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from ..lang.spelling import without_accents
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

# The `source` of a sentence whose words are not as the treebank has them.
VARIANT = "<variant>"
_GLUED = "SpaceAfter=No"
_BULLETS = "---**•–+"
_NUMBERINGS = [("", "."), ("", "."), ("", ")"), ("(", ")")]
_MAX_HEADING_WORDS, _MAX_ITEM_WORDS, _MAX_TAG_WORDS = 9, 22, 7
# Latin and Greek, and Russian's ё. In other scripts a mark makes another letter, and stays.
_ACCENTED = re.compile("[\u00c0-\u024f\u0386-\u03b0\u03ca-\u03ce\u1e00-\u1fffёЁ]")


def restyled(run: Run, rng: random.Random) -> Run:
    """In another case, or without final stops or accents. Every word that stays keeps its ID."""
    styles: dict[Callable[[Run], Run], int] = {
        _in_capitals: 1,
        _in_lower_case: 4,
        _as_headlines: 3,
        _without_stops: 2,
        _without_accents: 2,
    }
    [style] = rng.choices(list(styles), list(styles.values()))
    if not all(map(_is_editable, run)):
        return run
    *earlier, last = style(run)
    return [*earlier, without_final_stop(last) if rng.random() < 0.5 else last]


class Composer:
    """Makes new runs of a treebank's sentences."""

    def __init__(self, runs: Sequence[Run], rng: random.Random) -> None:
        self._rng = rng
        self._runs = [run for run in runs if all(map(_is_editable, run))]
        sentences = [sentence for run in self._runs for sentence in run]
        self._headings = [s for s in sentences if len(s.words) <= _MAX_HEADING_WORDS] or sentences
        self._items = [s for s in sentences if len(s.words) <= _MAX_ITEM_WORDS] or sentences
        self._orders = [s for s in self._items if "Mood=Imp" in s.words[0].feats] or self._items
        self._outcries = [s for s in self._headings if s.words[-1].form in ("!", "?")]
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

    def _run(self) -> Run:
        return self._rng.choice(self._runs)

    def _perhaps_without_stop(self, sentence: Sentence) -> Sentence:
        return without_final_stop(sentence) if self._rng.random() < 0.5 else sentence

    def _in_capitals(self) -> Run:
        *earlier, last = _in_capitals(self._run()[:2])
        return [*earlier, self._perhaps_without_stop(last)]

    def _headline(self) -> Run:
        headline = without_final_stop(self._rng.choice(self._items))
        is_terse = self._rng.random() < 0.5
        return [_in_title_case(without_articles(headline) if is_terse else headline)]

    def _instruction(self) -> Run:
        order = self._perhaps_without_stop(without_articles(self._rng.choice(self._orders)))
        is_lower = self._rng.random() < 0.3
        return [with_forms(order, lambda row: row.form.lower()) if is_lower else order]

    def _in_lower_case(self) -> Run:
        *earlier, last = _in_lower_case(self._run())
        return [*earlier, self._perhaps_without_stop(last)]

    def _without_stops(self) -> Run:
        return _without_stops(self._run())

    def _without_accents(self) -> Run:
        return _without_accents(self._in_lower_case() if self._rng.random() < 0.6 else self._run())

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
        heading = _in_title_case(heading) if self._rng.random() < 0.4 else heading
        if self._rng.random() < 0.6:
            heading = with_marks(heading, [_punctuation("#" * self._rng.randint(1, 3))])
        return [followed_by(heading, "\n"), *self._run()[:2]]

    def _quotation(self) -> Run:
        """A whole sentence in quotes, or a question or cry with who said it. Another follows."""
        following = self._rng.choice(self._items)
        if not (self._outcries and self._speech_tags) or self._rng.random() < 0.4:
            following = _in_quotes(following) if self._rng.random() < 0.3 else following
            return [_in_quotes(self._rng.choice(self._items)), following]
        quote = _in_quotes(self._rng.choice(self._outcries))
        return [_reported(quote, self._rng.choice(self._speech_tags)), following]

    def _abbreviation_at_end(self) -> Run:
        """Its full stop ends the sentence too. Another follows."""
        if not self._before_abbreviation:
            return self._run()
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
    """Without a second tree in MISC, whose heads are the words' old IDs."""
    keys = (HEAD_KEY, LABEL_KEY)
    rows = [row._replace(misc=replace_attributes(row.misc, keys, [])) for row in sentence.rows]
    return replace(sentence, rows=rows, source=VARIANT)


def _abbreviations(sentences: Sequence[Sentence]) -> dict[str, list[Row]]:
    """By UPOS, those that some sentence shows before a word in lower case. A title never is."""
    found: dict[str, dict[str, Row]] = {"NOUN": {}, "PROPN": {}}
    for sentence in sentences:
        for word, following in pairwise(sentence.words):
            is_short = word.form.endswith(".") and word.form.replace(".", "").isalpha()
            if is_short and word.upos in found and following.form.islower():
                found[word.upos][word.form] = word
    return {upos: list(words.values()) for upos, words in found.items() if words}


def _is_editable(sentence: Sentence) -> bool:
    return None not in sentence.heads and not any(row.is_empty_node for row in sentence.rows)


def _in_capitals(run: Run) -> Run:
    return [with_forms(sentence, lambda row: row.form.upper()) for sentence in run]


def _in_lower_case(run: Run) -> Run:
    return [with_forms(sentence, lambda row: row.form.lower()) for sentence in run]


def _without_stops(run: Run) -> Run:
    return [followed_by(without_final_stop(sentence), "\n") for sentence in run]


def _without_accents(run: Run) -> Run:
    def change(row: Row) -> str:
        return _ACCENTED.sub(lambda found: without_accents(found[0]), row.form)

    return [with_forms(sentence, change) for sentence in run]


def _as_headlines(run: Run) -> Run:
    return list(map(_in_title_case, _without_stops(run)))


def _punctuation(form: str, misc: str = BLANK) -> Row:
    return Row("", form, upos="PUNCT", deprel="punct", misc=misc)


def _number(number: int, opening: str, closing: str) -> list[Row]:
    digits = Row("", str(number), upos="NUM", deprel="discourse", misc=_GLUED)
    return [*[_punctuation(opening, _GLUED)] * bool(opening), digits, _punctuation(closing)]


def _in_title_case(sentence: Sentence) -> Sentence:
    """Short function words stay as they are, and so do clitics."""
    inner_words = {word.id for _, words in sentence.tokens() for word in words[1:]}

    def change(row: Row) -> str:
        is_minor = row.upos in ("ADP", "CCONJ", "DET", "PART") and len(row.form) < 4
        stays = row.id in inner_words or (is_minor and row.id != "1")
        return row.form if stays else row.form[:1].upper() + row.form[1:]

    return with_forms(sentence, change)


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
    """One sentence of both, without a graph."""
    tag_rows = shifted(tag.rows, len(quote.words))
    verb = next(row.id for row in tag_rows if row.head == "0")
    rows = [
        row._replace(head=verb, deprel="ccomp") if row.head == "0" else row for row in quote.rows
    ]
    return replace(quote, rows=[row._replace(deps=BLANK) for row in rows + tag_rows])
