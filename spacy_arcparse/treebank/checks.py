"""What a sentence must satisfy to be read: IDs in order, well-formed columns, and heads with no
cycle and at most one root."""

import re
from functools import lru_cache

from ..trees.properties import find_cycle
from .sentence import BLANK, MAX_SENTENCE_WORDS, Row, Sentence

_NUMBER = "(?:0|[1-9][0-9]{0,8})"
_EDGE = rf"{_NUMBER}(?:\.[1-9][0-9]{{0,8}})?:[^|]+"
_is_head = lru_cache(1024)(re.compile(f"_|{_NUMBER}").fullmatch)
_is_deps = lru_cache(2**15)(re.compile(rf"_|{_EDGE}(?:\|{_EDGE})*").fullmatch)
_PLAIN_IDS = tuple(map(str, range(1, MAX_SENTENCE_WORDS + 1)))


def check_sentence(sentence: Sentence) -> None:
    """Raise InputError at the first fault. Heads may be blank, and DEPS need not make a sound
    graph."""
    ids, forms, *_, heads, _, deps, _ = columns = tuple(zip(*sentence.rows, strict=True))
    # Whole columns are quick to check, and only a fault or a rare ID needs a look at each row.
    if ids != _PLAIN_IDS[: len(ids)]:
        _check_ids(sentence)
    is_filled = all(map(all, columns)) and all(map(str.strip, forms))
    if not (is_filled and all(map(_is_head, heads)) and all(map(_is_deps, deps))):
        for row in sentence.rows:
            if cause := _column_fault(row):
                raise sentence.error(row, cause)
    _check_tree(sentence)


def _check_ids(sentence: Sentence) -> None:
    """Check that words, ranges and empty nodes are numbered in order."""
    word = empty = range_end = 0
    last_range = None
    for row in sentence.rows:
        if last_range and word < last_range.span.start and row.id != str(word + 1):
            raise sentence.error(row, f"word {word + 1} must follow the range {last_range.id}")
        if row.id == str(word + 1):
            word, empty = word + 1, 0
        elif row.id == f"{word}.{empty + 1}":
            empty += 1
        elif re.fullmatch(f"{word + 1}-{_NUMBER}", row.id) and range_end <= word and row.span[1:]:
            last_range, range_end = row, row.span[-1]
        else:
            hint = "; is a blank line missing before it?" if row.id == "1" else ""
            raise sentence.error(row, f"ID {row.id[:20]!r} stands where {word + 1} belongs{hint}")
    if last_range and range_end > word:
        raise sentence.error(last_range, f"the range {last_range.id} runs past the last word")
    if not word:
        raise sentence.error(sentence.rows[0], "the sentence has no words")


def _column_fault(row: Row) -> str | None:
    if "" in row:
        return f"{Row._fields[row.index('')].upper()} is empty; write _ for no value"
    if row.form.isspace():
        return "FORM is only whitespace"
    if row.deps.isdigit():
        return "this looks like CoNLL-X, not CoNLL-U; read it with --input-format conllx"
    if not _is_head(row.head):
        return f"HEAD {row.head[:20]!r} is neither a word's ID, 0 nor _"
    if not _is_deps(row.deps):
        return f"DEPS {row.deps[:40]!r} is not a list of head:label pairs"
    return None


def _check_tree(sentence: Sentence) -> None:
    words = sentence.words
    heads = sentence.heads
    if max(filter(None, heads), default=0) > len(words):
        word = next(word for word in words if word.head != BLANK and int(word.head) > len(words))
        raise sentence.error(word, f"HEAD {word.head} is past the last word, {len(words)}")
    if cycle := find_cycle(heads):
        path = " → ".join(map(str, [*cycle, cycle[0]]))
        raise sentence.error(words[cycle[0] - 1], f"the heads form the cycle {path}")
    if heads.count(0) > 1:
        roots = [word for word in words if word.head == "0"]
        cause = f"word {roots[1].id} is a second root, after word {roots[0].id}"
        raise sentence.error(roots[1], cause)
