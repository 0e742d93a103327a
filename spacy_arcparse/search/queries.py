"""A pattern in the notation of spaCy's DependencyMatcher, as tests that run on a Doc."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from spacy.attrs import LEMMA, LOWER, ORTH, POS, TAG
from spacy.matcher import Matcher
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..doc.trees import to_spacy_label
from .neighbourhood import LabelTest, Neighbourhood
from .pattern import ANY_SUBTYPE, label_value

# A string for one of these is compared with a column, which is quicker than spaCy's Matcher.
_PLAIN = {"ORTH": ORTH, "TEXT": ORTH, "LOWER": LOWER, "LEMMA": LEMMA, "POS": POS, "TAG": TAG}
_REMEMBERED_LABELS = 2**16  # bounds the cache of each test of a label
_Test = Callable[[Neighbourhood], set[int]]  # gives the tokens that a word of a pattern may be


class _Step(NamedTuple):
    """How a word of a pattern stands to an earlier one."""

    anchor: int
    operator: str
    anchor_label: LabelTest
    label: LabelTest


class SpacyQuery:
    """A DependencyMatcher pattern, ready to be matched on Docs.

    It has a test for each of its words, and a step for each word but the first.
    """

    def __init__(self, tests: list[_Test], steps: list[_Step]) -> None:
        self._tests, self._steps = tests, steps

    @classmethod
    def of(cls, vocab: Vocab, nodes: list[dict[str, Any]]) -> "SpacyQuery":
        places = {node["RIGHT_ID"]: place for place, node in enumerate(nodes)}
        labels = [_label_test(vocab, node["RIGHT_ATTRS"]) for node in nodes]
        steps = [
            _Step(anchor := places[node["LEFT_ID"]], node["REL_OP"], labels[anchor], label)
            for node, label in zip(nodes[1:], labels[1:], strict=True)
        ]
        # A step to a child or a sibling looks at that word's edges anyway.
        is_checked = [False, *(step.operator.rstrip("+-") in (">", "$") for step in steps)]
        tests = [
            _token_test(vocab, node["RIGHT_ATTRS"], None if is_checked[place] else labels[place])
            for place, node in enumerate(nodes)
        ]
        return cls(tests, steps)

    def matches(self, around: Neighbourhood) -> list[list[int]]:
        """The tokens of each match, in the pattern's order."""
        candidates = []
        for test in self._tests:
            candidates.append(test(around))
            if not candidates[-1]:
                return []
        found = [[token] for token in sorted(candidates[0])]
        for (anchor, operator, anchor_label, label), rights in zip(
            self._steps, candidates[1:], strict=True
        ):
            if found:
                related = around.relation(operator, anchor_label, label, rights)
                found = [[*start, token] for start in found for token in related(start[anchor])]
        return found


def _token_test(vocab: Vocab, attributes: dict[str, Any], has_label: LabelTest | None) -> _Test:
    """The test of a word's attributes other than `DEP`, by the rules of spaCy's Matcher.

    With `has_label`, a token also needs an edge whose label passes that test.
    """
    wanted = {name.upper(): value for name, value in attributes.items() if name.upper() != "DEP"}
    matcher = Matcher(vocab)
    matcher.add("node", [[wanted]])
    is_plain = all(name in _PLAIN and isinstance(value, str) for name, value in wanted.items())
    plain = {_PLAIN[name]: vocab.strings.add(wanted[name]) for name in wanted if is_plain}

    def fitting(around: Neighbourhood) -> set[int]:
        tokens: Iterable[int] = around.tokens
        # An attribute that no pipe has set is left to the Matcher, which raises an error for it.
        if is_plain and all(map(any, map(around.column, plain))):
            for attribute, key in plain.items():
                keys = around.column(attribute)
                tokens = [token for token in tokens if keys[token] == key]
        else:
            tokens = [around.start + index for _, index, _ in matcher(around.doclike)]
        return set(around.attached(tokens, has_label) if has_label and tokens else tokens)

    return fitting


def _label_test(vocab: Vocab, attributes: dict[str, Any]) -> LabelTest:
    """The test of a word's `DEP`. spaCy's Matcher applies it to a Doc of two tokens, which have
    the label as UD spells it and as spaCy does."""
    wanted = {
        name: _with_subtypes(own) for name, own in attributes.items() if name.upper() == "DEP"
    }
    matcher = Matcher(vocab)
    matcher.add("node", [[wanted]])

    @lru_cache(maxsize=_REMEMBERED_LABELS)
    def fits(label: str) -> bool:
        return bool(matcher(Doc(vocab, words=["_", "_"], deps=[label, to_spacy_label(label)])))

    return fits


def _with_subtypes(wanted: Any) -> Any:
    """A condition on a label, with each `obl:*` in it as a regular expression."""
    conditions = {"IN": [wanted]} if isinstance(wanted, str) else wanted
    if not isinstance(conditions, dict):
        return wanted
    conditions, expression = {name.upper(): value for name, value in conditions.items()}, ""
    for name, sign in (("IN", "="), ("NOT_IN", "!")):
        if any(str(label).endswith(ANY_SUBTYPE) for label in conditions.get(name, ())):
            options = (label_value(label).regex.pattern for label in conditions.pop(name))
            expression += f"(?{sign}(?:{'|'.join(options)})$)"
    if not expression:
        return wanted
    return conditions | {"REGEX": f"^{expression}.*?(?:{conditions.get('REGEX', '')})"}
