"""Patterns, matched over the enhanced graph of a Doc."""

from collections.abc import Callable
from typing import Any, NamedTuple

from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from .doc_matching import PatternQuery
from .neighbourhood import Neighbourhood
from .queries import SpacyQuery
from .syntax import parse_pattern

_Pattern = list[dict[str, Any]] | str
_Match = tuple[int, list[int | None]]


class _Rule(NamedTuple):
    on_match: Callable | None
    patterns: list[_Pattern]
    queries: list[SpacyQuery | PatternQuery]


class EnhancedMatcher:
    """A matcher for the enhanced graph, with the interface of spaCy's DependencyMatcher.

    It takes the DependencyMatcher's patterns, and strings in Semgrex's notation. A token's `DEP` is
    the label of the enhanced edge by which the pattern attaches it to a head, or else the label of
    any of its edges. `obl:*` is `obl` with or without subtypes. Empty nodes match nothing, but `>>`
    and `<<` cross them.
    """

    def __init__(self, vocab: Vocab, *, validate: bool = False) -> None:
        self.vocab = vocab
        self._validate = validate
        self._rules: dict[int, _Rule] = {}

    def __len__(self) -> int:
        return len(self._rules)

    def __contains__(self, key: str | int) -> bool:
        return self._id(key) in self._rules

    def has_key(self, key: str | int) -> bool:
        return key in self

    def get(self, key: str | int, default: Any = None) -> Any:
        """The callback and the patterns of a key."""
        rule = self._rules.get(self._id(key))
        return (rule.on_match, rule.patterns) if rule else default

    def add(
        self, key: str | int, patterns: list[_Pattern] | str, *, on_match: Callable | None = None
    ) -> None:
        """Add patterns under a key, after any that it has. `on_match` replaces its callback."""
        patterns = [patterns] if isinstance(patterns, str) else patterns
        in_spacys_notation = [pattern for pattern in patterns if not isinstance(pattern, str)]
        checker = DependencyMatcher(self.vocab, validate=self._validate)
        checker.add(key, in_spacys_notation, on_match=on_match)
        earlier = self._rules.get(self._id(key), _Rule(None, [], []))
        queries = [*earlier.queries, *map(self._compile, patterns)]
        self._rules[self._id(key)] = _Rule(on_match, [*earlier.patterns, *patterns], queries)

    def remove(self, key: str | int) -> None:
        if key not in self:
            raise ValueError(f"The matcher has no rule {key!r}.")
        del self._rules[self._id(key)]

    def __call__(self, doclike: Doc | Span) -> list[_Match]:
        """The matches, each as its key and its tokens' indices in the pattern's order.

        In a Span, the indices count from its start. An optional word that is missing has None.
        """
        around = Neighbourhood(doclike)
        matches = [
            (key, [None if token is None else token - around.start for token in tokens])
            for key, rule in self._rules.items()
            for query in rule.queries
            for tokens in query.matches(around)
        ]
        for index, (key, _) in enumerate(matches):
            if on_match := self._rules[key].on_match:
                on_match(self, doclike, index, matches)
        return matches

    def _id(self, key: str | int) -> int:
        return self.vocab.strings.add(key) if isinstance(key, str) else key

    def _compile(self, pattern: _Pattern) -> SpacyQuery | PatternQuery:
        if isinstance(pattern, str):
            return PatternQuery(parse_pattern(pattern))
        return SpacyQuery.of(self.vocab, pattern)
