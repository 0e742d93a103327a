"""The settings of spaCy's Tokenizer, for one that is learned."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

from spacy.attrs import NORM, ORTH, intify_attrs
from spacy.tokenizer import Tokenizer

from .cutting import Cut

# What may stand around a special case or a match, in the same chunk.
_OPENING, _CLOSING = "\"'“‘«([{<", "\"'”’»)]}>.,;:!?…"
_MAX_MARKS = 4


class Setting:
    """An attribute that lives on the owner's `habits`, a spaCy Tokenizer, which also saves it."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, tokenizer: Any, owner: type | None = None) -> Any:
        return self if tokenizer is None else getattr(tokenizer.habits, self._name)

    def __set__(self, tokenizer: Any, value: Any) -> None:
        setattr(tokenizer.habits, self._name, value)
        tokenizer.forget_cuts()


def with_habits(habits: Tokenizer, chunk: str, cuts: list[Cut]) -> tuple[list[Cut], dict[int, str]]:
    """The cuts as the user's settings change them, and by offset the tokens that they fix."""
    by_offset = {cut.offset: cut for cut in cuts}
    fixed = {}
    for offset in _affix_cuts(habits, chunk):
        by_offset[offset] = Cut(offset, "rule")
    if found := _fixed_span(habits, chunk):
        reason, start, pieces = found
        *starts, end = accumulate(map(len, pieces), initial=start)
        by_offset = {at: cut for at, cut in by_offset.items() if not start < at < end}
        by_offset |= {at: Cut(at, "rule") for at in (*starts, end)}
        fixed = dict.fromkeys(starts, reason)
    return [by_offset[at] for at in sorted(by_offset) if 0 < at < len(chunk)], fixed


def norms_of(special_cases: Mapping[str, Sequence[dict]]) -> dict[tuple[str, ...], list[str]]:
    """By the texts of a special case's tokens, their norms. A token without one has ""."""
    cases = (list(map(intify_attrs, tokens)) for tokens in special_cases.values())
    return {
        tuple(token[ORTH] for token in tokens): [token.get(NORM, "") for token in tokens]
        for tokens in cases
        if any(NORM in token for token in tokens)
    }


def clitic_norms(norms: Mapping[tuple[str, ...], list[str]]) -> dict[str, str]:
    """The commonest norm of each later token of a special case, as `'ll` has `will`."""
    counts = Counter(
        pair for texts in norms for pair in zip(texts[1:], norms[texts][1:], strict=True)
    )
    return {text: norm for (text, norm), _ in reversed(counts.most_common())}


def _affix_cuts(habits: Tokenizer, chunk: str) -> Iterator[int]:
    searches = filter(None, (habits.prefix_search, habits.suffix_search))
    matches = [search(chunk) for search in searches]
    matches += habits.infix_finditer(chunk) if habits.infix_finditer else ()
    return (offset for match in matches if match for offset in match.span())


def _fixed_span(habits: Tokenizer, chunk: str) -> tuple[str, int, list[str]] | None:
    """Why a part of the chunk is fixed, where it starts, and its tokens."""
    most_opening = min(len(chunk) - len(chunk.lstrip(_OPENING)), _MAX_MARKS)
    most_closing = min(len(chunk) - len(chunk.rstrip(_CLOSING)), _MAX_MARKS)
    spans = [
        (start, chunk[start : len(chunk) - closing])
        for start in range(most_opening + 1)
        for closing in range(most_closing + 1)
        if start + closing < len(chunk)
    ]
    for start, text in spans:
        if text in habits.rules:
            return "SPECIAL", start, [intify_attrs(token)[ORTH] for token in habits.rules[text]]
    # As in spaCy, a token is matched before punctuation is taken off it, and a URL after.
    matchers: list[tuple[str, Callable | None, list]] = [
        ("TOKEN_MATCH", habits.token_match, spans),
        ("URL_MATCH", habits.url_match, spans[::-1]),
    ]
    for reason, matches, tried in matchers:
        for start, text in tried if matches else ():
            if matches and matches(text):
                return reason, start, [text]
    return None
