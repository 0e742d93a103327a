"""DependencyMatcher patterns, matched over the enhanced graph."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from spacy.matcher import DependencyMatcher, Matcher
from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from .graph import EnhancedGraph, Node, read_graph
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
_IN_SENTENCE = {".": "=+", ".*": "=++", ";": "=-", ";*": "=--"}


class EnhancedMatcher:
    """Used as spaCy's DependencyMatcher is, with the same patterns and operators.

    A token's `DEP` is the label of the enhanced edge by which the pattern attaches it to a head,
    or else that of any of its edges. Empty nodes match nothing, but `>>` and `<<` cross them.
    """

    def __init__(self, vocab: Vocab, *, validate: bool = False) -> None:
        self.vocab = vocab
        self._validate = validate
        self._rules: dict[int, tuple[Callable | None, list[_Pattern]]] = {}
        self._matchers: dict[int, list[list[tuple[Matcher, Matcher]]]] = {}

    def __len__(self) -> int:
        return len(self._rules)

    def __contains__(self, key: str | int) -> bool:
        return self._id(key) in self._rules

    def has_key(self, key: str | int) -> bool:
        return key in self

    def get(self, key: str | int, default: Any = None) -> Any:
        """The callback and the patterns of a key."""
        return self._rules.get(self._id(key), default)

    def add(
        self, key: str | int, patterns: list[_Pattern], *, on_match: Callable | None = None
    ) -> None:
        checker = DependencyMatcher(self.vocab, validate=self._validate)
        checker.add(key, patterns, on_match=on_match)
        _, earlier = self.get(key, (None, []))
        self._rules[self._id(key)] = on_match, [*earlier, *patterns]
        compiled = [
            [self._compile(node["RIGHT_ATTRS"]) for node in pattern] for pattern in patterns
        ]
        self._matchers.setdefault(self._id(key), []).extend(compiled)

    def remove(self, key: str | int) -> None:
        if key not in self:
            raise ValueError(f"The matcher has no rule {key!r}.")
        del self._rules[self._id(key)], self._matchers[self._id(key)]

    def __call__(self, doclike: Doc | Span) -> list[_Match]:
        """(key, token indices in the pattern's order). In a Span they count from its start."""
        span = doclike[:] if isinstance(doclike, Doc) else doclike
        graph = read_graph(span.doc)
        if graph.nodes and not graph.edges:
            raise ValueError("The Doc has no enhanced graph. Run eud_tree_splitter on it first.")
        search = _Search(graph, span)
        matches = [
            (key, [index - span.start for index in indices])
            for key, (_, patterns) in self._rules.items()
            for pattern, matchers in zip(patterns, self._matchers[key], strict=True)
            for indices in search.matches(pattern, matchers)
        ]
        for index, (key, _) in enumerate(matches):
            if on_match := self._rules[key][0]:
                on_match(self, doclike, index, matches)
        return matches

    def _id(self, key: str | int) -> int:
        return self.vocab.strings.add(key) if isinstance(key, str) else key

    def _compile(self, attributes: dict[str, Any]) -> tuple[Matcher, Matcher]:
        """One matcher for tokens, and one for labels."""
        matchers = Matcher(self.vocab), Matcher(self.vocab)
        for is_label, matcher in enumerate(matchers):
            names = [name for name in attributes if (name.upper() == "DEP") == is_label]
            matcher.add("node", [[{name: attributes[name] for name in names}]])
        return matchers


class _Search:
    def __init__(self, graph: EnhancedGraph, span: Span) -> None:
        self.graph, self.span = graph, span
        self.sentence_of = {
            index: own
            for words in given_sentences(Tokens([span.doc]))
            for own in [words.tolist()]
            for index in own
        }
        # spaCy's Matcher judges labels too, on a Doc with one token for each.
        labels = {edge.label for edge in graph.edges}
        self.spellings = [
            (label, spelled) for label in labels for spelled in {label, to_spacy_label(label)}
        ]
        self.label_doc = Doc(
            span.doc.vocab,
            words=["_"] * len(self.spellings),
            deps=[spelled for _, spelled in self.spellings] or None,
        )

    def matches(
        self, pattern: _Pattern, matchers: list[tuple[Matcher, Matcher]]
    ) -> Iterator[list[int]]:
        places = {node["RIGHT_ID"]: place for place, node in enumerate(pattern)}
        labels = [
            {self.spellings[start][0] for _, start, _ in own(self.label_doc)} for _, own in matchers
        ]
        fitting = [
            {
                token.i
                for token in (self.span[start] for _, start, _ in own(self.span))
                if self._heads(token, allowed)
            }
            for (own, _), allowed in zip(matchers, labels, strict=True)
        ]

        def extend(found: list[int]) -> Iterator[list[int]]:
            if (place := len(found)) == len(pattern):
                yield found
                return
            left = places[pattern[place]["LEFT_ID"]]
            related = self._related(
                found[left], pattern[place]["REL_OP"], labels[left], labels[place]
            )
            for index in sorted(related & fitting[place]):
                yield from extend([*found, index])

        for index in sorted(fitting[0]):
            yield from extend([index])

    def _related(
        self, left: int, operator: str, left_labels: set[str], right_labels: set[str]
    ) -> set[int]:
        operator = _IN_SENTENCE.get(operator, operator)
        relation = operator.rstrip("+-")
        token = self.span.doc[left]
        nodes: Iterable[Node | None]
        if relation == ">":
            nodes = self._children(token, right_labels)
        elif relation == "<":
            nodes = self._heads(token, left_labels)
        elif relation == "$":
            heads = (head for head in self._heads(token, left_labels) if head is not None)
            nodes = (child for head in heads for child in self._children(head, right_labels))
        elif relation == "=":
            nodes = (self.span.doc[index] for index in self.sentence_of[left])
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
