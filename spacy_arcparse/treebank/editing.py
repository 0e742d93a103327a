"""Changed copies of a sentence, whose tree and graph stay right. Training makes variants of its
sentences with them."""

import re
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import replace

from .sentence import BLANK, Row, Sentence
from .spacing import natural_gaps, read_spacing, write_spacing


def with_forms(sentence: Sentence, change: Callable[[Row], str]) -> Sentence:
    return replace(sentence, rows=[row._replace(form=change(row)) for row in sentence.rows])


def spaces_after(sentence: Sentence) -> list[str]:
    """The whitespace after each surface token."""
    return [read_spacing(token.misc)[1] for token, _ in sentence.tokens()]


def with_spaces(sentence: Sentence, spaces: Sequence[str]) -> Sentence:
    """The sentence with this whitespace after each surface token, and none before any."""
    after = {token.id: space for (token, _), space in zip(sentence.tokens(), spaces, strict=True)}
    rows = [
        row._replace(misc=write_spacing(row.misc, "", after[row.id])) if row.id in after else row
        for row in sentence.rows
    ]
    return replace(sentence, rows=rows)


def naturally_spaced(sentence: Sentence) -> Sentence:
    """The sentence without the spaces that people do not write. Some treebanks have a space before
    every punctuation mark."""
    gaps = natural_gaps([token.form for token, _ in sentence.tokens()])
    *inner, last = spaces_after(sentence)
    kept = (space * gap for space, gap in zip(inner, gaps, strict=False))
    return with_spaces(sentence, [*kept, last])


def followed_by(sentence: Sentence, whitespace: str) -> Sentence:
    """The sentence with this whitespace after its last token."""
    return with_spaces(sentence, [*spaces_after(sentence)[:-1], whitespace])


def without_final_stop(sentence: Sentence) -> Sentence:
    """The sentence without its final stop, question mark or exclamation mark, if that can be
    removed."""
    last = sentence.rows[-1]
    is_stop = last.deprel == "punct" and not last.form.strip(".!?。")
    if not is_stop or last not in _removable(sentence):
        return sentence
    return followed_by(replace(sentence, rows=sentence.rows[:-1]), spaces_after(sentence)[-1])


def without_articles(sentence: Sentence) -> Sentence:
    """The sentence without its articles, as headlines and instructions are written."""
    articles = [row for row in _removable(sentence) if "PronType=Art" in row.feats]
    removed = [int(row.id) for row in articles]
    rows = [row for row in sentence.rows if row not in articles]
    return replace(sentence, rows=renumbered(rows, lambda word: word - bisect(removed, word)))


def _removable(sentence: Sentence) -> list[Row]:
    """The words that are a token by themselves, and that nothing hangs on."""
    heads = {
        head for row in sentence.rows for head in (row.head, *re.findall(r"\d+(?=:)", row.deps))
    }
    tokens = (token for token, _ in sentence.tokens())
    return [row for row in tokens if row.is_word and row.id not in heads and row.head != "0"]


def with_marks(sentence: Sentence, before: Sequence[Row], after: Sequence[Row] = ()) -> Sentence:
    """The sentence with marks, such as quotes or a bullet, before and after it. The marks get IDs
    and hang on its root."""
    rows = shifted(sentence.rows, len(before))
    root = next((row.id for row in rows if row.head == "0"), BLANK)

    def attached(marks: Sequence[Row], first: int) -> list[Row]:
        return [
            mark._replace(
                id=str(word),
                head=root,
                deps=f"{root}:{mark.deprel}" if sentence.has_graph and root != BLANK else BLANK,
            )
            for word, mark in enumerate(marks, start=first)
        ]

    end = len(before) + len(sentence.words) + 1
    return replace(sentence, rows=[*attached(before, 1), *rows, *attached(after, end)])


def with_marks_before(sentence: Sentence, word: Row, marks: Sequence[Row]) -> Sentence:
    """The sentence with marks inserted before `word`. They get IDs and hang on that word's head,
    which must come after it."""
    first, place = int(word.id), sentence.rows.index(word)
    rows = renumbered(sentence.rows, lambda old: old + len(marks) * (old >= first))
    head = rows[place].head
    attached = (
        mark._replace(
            id=str(number), head=head, deps=f"{head}:{mark.deprel}" if sentence.has_graph else BLANK
        )
        for number, mark in enumerate(marks, start=first)
    )
    return replace(sentence, rows=[*rows[:place], *attached, *rows[place:]])


def shifted(rows: Sequence[Row], by: int) -> list[Row]:
    return renumbered(rows, lambda word: word + by)


def renumbered(rows: Sequence[Row], new_id: Callable[[int], int]) -> list[Row]:
    """The rows with each word's ID changed, wherever it is mentioned."""

    def change(found: re.Match[str]) -> str:
        return found[0] if found[0] == "0" else str(new_id(int(found[0])))

    return [
        row._replace(
            id=re.sub(r"(?<![.\d])\d+", change, row.id),
            head=re.sub(r"\d+", change, row.head),
            deps=re.sub(r"(?<![^|])\d+", change, row.deps),
        )
        for row in rows
    ]
