"""The user's own rules for cutting, which overrule what the tokenizer has learned.

They are the settings of spaCy's Tokenizer: special cases, `token_match`, `url_match`, and the
patterns for prefixes, suffixes and infixes. A spaCy Tokenizer holds and saves them, and this module
applies them to a chunk. An affix pattern only adds cuts. A special case or a match fixes a span,
and removes any other cuts inside it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

from spacy.attrs import NORM, ORTH, intify_attrs
from spacy.tokenizer import Tokenizer

from .cutting import Cut

# What may stand around a special case or a match, in the same chunk.
_OPENING, _CLOSING = "\"'“‘«([{<", "\"'”’»)]}>.,;:!?…"
_MAX_MARKS = 4  # on each side; it limits the spans that are tried


class Setting:
    """An attribute that lives on its owner's `user_rules`. Setting it empties the caches."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, tokenizer: Any, owner: type | None = None) -> Any:
        return self if tokenizer is None else getattr(tokenizer.user_rules, self._name)

    def __set__(self, tokenizer: Any, value: Any) -> None:
        setattr(tokenizer.user_rules, self._name, value)
        tokenizer.forget_cuts()


def apply_user_rules(
    user_rules: Tokenizer, chunk: str, cuts: list[Cut]
) -> tuple[list[Cut], dict[int, str]]:
    """The cuts as the rules change them, and by offset the reason for each token that they fix."""
    by_offset = {cut.offset: cut for cut in cuts}
    fixed = {}
    for offset in _affix_cuts(user_rules, chunk):
        by_offset[offset] = Cut(offset, "rule")
    if found := _fixed_span(user_rules, chunk):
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


def _affix_cuts(user_rules: Tokenizer, chunk: str) -> Iterator[int]:
    searches = filter(None, (user_rules.prefix_search, user_rules.suffix_search))
    matches = [search(chunk) for search in searches]
    if user_rules.infix_finditer:
        matches += user_rules.infix_finditer(chunk)
    return (offset for match in matches if match for offset in match.span())


def _fixed_span(user_rules: Tokenizer, chunk: str) -> tuple[str, int, list[str]] | None:
    """The span that a special case or a match fixes, as its reason, its start and its tokens."""
    most_opening = min(len(chunk) - len(chunk.lstrip(_OPENING)), _MAX_MARKS)
    most_closing = min(len(chunk) - len(chunk.rstrip(_CLOSING)), _MAX_MARKS)
    spans = [
        (start, chunk[start : len(chunk) - closing])
        for start in range(most_opening + 1)
        for closing in range(most_closing + 1)
        if start + closing < len(chunk)
    ]
    for start, text in spans:
        if text in user_rules.rules:
            return "SPECIAL", start, [intify_attrs(token)[ORTH] for token in user_rules.rules[text]]
    # As in spaCy, a token is matched before punctuation is taken off it, and a URL after.
    matchers: list[tuple[str, Callable | None, list]] = [
        ("TOKEN_MATCH", user_rules.token_match, spans),
        ("URL_MATCH", user_rules.url_match, spans[::-1]),
    ]
    for reason, matches, tried in matchers:
        if matches:
            for start, text in tried:
                if matches(text):
                    return reason, start, [text]
    return None
