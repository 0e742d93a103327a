"""DependencyMatcher patterns, matched over the enhanced graph."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from spacy.matcher import DependencyMatcher, Matcher
from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from .excerpts import excerpt
from .graph import Node, require_graph
from .sentences import given_sentences
from .tokens import Tokens
from .trees import to_spacy_label

_Pattern = list[dict[str, Any]]
_Match = tuple[int, list[int]]
# What the end of an operator asks of the right token's position less the left one's.
_ORDERS: dict[str, Callable[[int], bool]] = {
    "": lambda offset: True,
    "+": lambda offset: offset == 1,
    "-": lambda offset: offset == -1,
    "++": lambda offset: offset > 0,
    "--": lambda offset: offset < 0,
}
_ANY_SUBTYPE = ":*"
_IN_SENTENCE = {".": "=+", ".*": "=++", ";": "=-", ";*": "=--"}


class _NodeMatchers(NamedTuple):
    """What one node of a pattern asks."""

    of_token: Matcher
    of_label: Matcher


class _Rule(NamedTuple):
    on_match: Callable | None
    patterns: list[_Pattern]
    matchers: list[list[_NodeMatchers]]  # [pattern][node]


class EnhancedMatcher:
    """Used as spaCy's DependencyMatcher is, with the same patterns and operators.

    A token's `DEP` is the label of the enhanced edge by which the pattern attaches it to a head,
    or else that of any of its edges. `obl:*` is `obl` with or without subtypes. Empty nodes match
    nothing, but `>>` and `<<` cross them.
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
        self, key: str | int, patterns: list[_Pattern], *, on_match: Callable | None = None
    ) -> None:
        checker = DependencyMatcher(self.vocab, validate=self._validate)
        checker.add(key, patterns, on_match=on_match)
        earlier = self._rules.get(self._id(key), _Rule(None, [], []))
        matchers = [[self._compile(node["RIGHT_ATTRS"]) for node in nodes] for nodes in patterns]
        self._rules[self._id(key)] = _Rule(
            on_match, [*earlier.patterns, *patterns], earlier.matchers + matchers
        )

    def remove(self, key: str | int) -> None:
        if key not in self:
            raise ValueError(f"The matcher has no rule {key!r}.")
        del self._rules[self._id(key)]

    def __call__(self, doclike: Doc | Span) -> list[_Match]:
        """(key, token indices in the pattern's order). In a Span they count from its start."""
        search = _Search(doclike[:] if isinstance(doclike, Doc) else doclike)
        matches = [
            (key, indices)
            for key, rule in self._rules.items()
            for pattern, matchers in zip(rule.patterns, rule.matchers, strict=True)
            for indices in search.matches(pattern, matchers)
        ]
        for index, (key, _) in enumerate(matches):
            if on_match := self._rules[key].on_match:
                on_match(self, doclike, index, matches)
        return matches

    def _id(self, key: str | int) -> int:
        return self.vocab.strings.add(key) if isinstance(key, str) else key

    def _compile(self, attributes: dict[str, Any]) -> _NodeMatchers:
        of_label = {name: value for name, value in attributes.items() if name.upper() == "DEP"}
        of_token = {name: value for name, value in attributes.items() if name not in of_label}
        matchers = _NodeMatchers(Matcher(self.vocab), Matcher(self.vocab))
        matchers.of_token.add("node", [[of_token]])
        matchers.of_label.add(
            "node", [[{name: _with_subtypes(of_label[name]) for name in of_label}]]
        )
        return matchers


def _with_subtypes(wanted: Any) -> Any:
    """A condition on a label, with each `obl:*` in it as a regular expression."""
    conditions = {"IN": [wanted]} if isinstance(wanted, str) else wanted
    if not isinstance(conditions, dict):
        return wanted
    conditions, expression = {name.upper(): value for name, value in conditions.items()}, ""
    for name, sign in (("IN", "="), ("NOT_IN", "!")):
        if any(str(label).endswith(_ANY_SUBTYPE) for label in conditions.get(name, ())):
            options = (
                re.escape(label.removesuffix(_ANY_SUBTYPE)) + "(:|$)"
                if label.endswith(_ANY_SUBTYPE)
                else re.escape(label) + "$"
                for label in conditions.pop(name)
            )
            expression += f"(?{sign}{'|'.join(options)})"
    if not expression:
        return wanted
    return conditions | {"REGEX": f"^{expression}.*?(?:{conditions.get('REGEX', '')})"}


class _Search:
    """It reads only the sentences that the Span touches, and its indices count in those."""

    def __init__(self, span: Span) -> None:
        self.span = span
        self.doc, start = excerpt(span)
        self.span_start = span.start - start
        self.graph = graph = require_graph(self.doc, span.doc)
        sentences = [words.tolist() for words in given_sentences(Tokens([self.doc]))]
        self.sentence_of = {index: words for words in sentences for index in words}
        # spaCy's Matcher judges labels too, on a Doc with one token for each.
        labels = {edge.label for edge in graph.edges}
        spellings = [
            (label, spelled) for label in labels for spelled in {label, to_spacy_label(label)}
        ]
        self.labels = [label for label, _ in spellings]
        self.label_doc = Doc(
            span.doc.vocab,
            words=["_"] * len(spellings),
            deps=[spelled for _, spelled in spellings] or None,
        )

    def matches(self, pattern: _Pattern, matchers: list[_NodeMatchers]) -> Iterator[list[int]]:
        """The indices of each match, from the start of the Span."""
        places = {node["RIGHT_ID"]: place for place, node in enumerate(pattern)}
        labels = [self._fitting_labels(node) for node in matchers]
        fitting = list(map(self._fitting_tokens, matchers, labels))

        def extend(found: list[int]) -> Iterator[list[int]]:
            if (place := len(found)) == len(pattern):
                yield [index - self.span_start for index in found]
                return
            left = places[pattern[place]["LEFT_ID"]]
            related = self._related(
                found[left], pattern[place]["REL_OP"], labels[left], labels[place]
            )
            for index in sorted(related & fitting[place]):
                yield from extend([*found, index])

        for index in sorted(fitting[0]):
            yield from extend([index])

    def _fitting_labels(self, node: _NodeMatchers) -> set[str]:
        return {self.labels[index] for _, index, _ in node.of_label(self.label_doc)}

    def _fitting_tokens(self, node: _NodeMatchers, labels: set[str]) -> set[int]:
        indices = (self.span_start + index for _, index, _ in node.of_token(self.span))
        return {index for index in indices if self._heads(self.doc[index], labels)}

    def _related(
        self, left: int, operator: str, left_labels: set[str], right_labels: set[str]
    ) -> set[int]:
        operator = _IN_SENTENCE.get(operator, operator)
        relation = operator.rstrip("+-")
        token = self.doc[left]
        nodes: Iterable[Node | None]
        if relation == ">":
            nodes = self._children(token, right_labels)
        elif relation == "<":
            nodes = self._heads(token, left_labels)
        elif relation == "$":
            heads = (head for head in self._heads(token, left_labels) if head is not None)
            nodes = (child for head in heads for child in self._children(head, right_labels))
        elif relation == "=":
            nodes = (self.doc[index] for index in self.sentence_of[left])
        else:
            nodes = (
                self.graph.descendants(token) if relation == ">>" else self.graph.ancestors(token)
            )
        is_in_order = _ORDERS[operator.removeprefix(relation)]
        return {
            node.i
            for node in nodes
            if isinstance(node, Token) and node.i != left and is_in_order(node.i - left)
        }

    def _heads(self, node: Node, labels: set[str]) -> list[Node | None]:
        return [edge.head for edge in self.graph.incoming(node) if edge.label in labels]

    def _children(self, node: Node, labels: set[str]) -> list[Node]:
        return [edge.dependent for edge in self.graph.outgoing(node) if edge.label in labels]
