"""Patterns in Semgrex's notation, such as `{upos:VERB}=verb >obj {lemma:data}`."""

import re
from typing import NamedTuple, NoReturn

from ..errors import InputError

COLUMNS = ("form", "lemma", "upos", "xpos")
FEATURE_NAME = re.compile(r"[A-Z][A-Za-z0-9]*(?:\[[a-z0-9]+\])?")
NEXT_WORD = "."
ANY_SUBTYPE = ":*"
_MAX_PARTS = 30  # words and brackets
_OPERATOR = r">>|<<|>|<|\."
_REGEX = r"/(?:[^/\\]|\\.)*/"
_LABEL = r"[^\W\d][^\s{}()\[\]=|]*"


class Value(NamedTuple):
    """What a text must be as a whole."""

    regex: re.Pattern[str]
    literal: str | None = None  # if only this one fits
    prefix: str = ""  # of all that fit

    @classmethod
    def of(cls, literal: str) -> "Value":
        return cls(re.compile(re.escape(literal)), literal, literal)

    def fits(self, text: str) -> bool:
        return self.regex.fullmatch(text) is not None


class Attribute(NamedTuple):
    name: str  # one of COLUMNS, or a feature's
    value: Value

    @property
    def column(self) -> str:
        return self.name if self.name in COLUMNS else "feats"

    def fits(self, cell: str) -> bool:
        """Of a feature with several values, as in `Case=Acc,Dat`, one will do."""
        if self.name in COLUMNS:
            return self.value.fits(cell)
        values = f"|{cell}".partition(f"|{self.name}=")[2].partition("|")[0]
        return bool(values) and any(map(self.value.fits, [values, *values.split(",")]))


class Link(NamedTuple):
    """How a word stands to an earlier one: `anchor OPERATOR word`."""

    anchor: int  # its place in the pattern
    operator: str
    label: Value | None = None


class Word(NamedTuple):
    attributes: tuple[Attribute, ...] = ()
    name: str | None = None
    link: Link | None = None  # all but the first have one


class Condition(NamedTuple):
    """One of the options must match, or none if it is negated. Their words are not in the match."""

    anchor: int
    is_negated: bool
    options: list["Pattern"]  # the first word of each stands for the anchor


class Pattern(NamedTuple):
    words: list[Word]  # as they are written
    conditions: list[Condition]

    @property
    def names(self) -> dict[str, int]:
        return {word.name: place for place, word in enumerate(self.words) if word.name}


def parse_pattern(text: str) -> Pattern:
    """A bad one raises InputError with its column."""
    return _Parser(text).pattern()


def label_value(label: str) -> Value:
    """`obl:*` is `obl` with or without subtypes."""
    if not label.endswith(ANY_SUBTYPE):
        return Value.of(label)
    relation = label.removesuffix(ANY_SUBTYPE)
    return Value(re.compile(f"{re.escape(relation)}(?::.*)?"), prefix=relation)


class _Parser:
    """pattern = word relation*
    word = "{" attributes "}" ["=" name] | "(" pattern ")"
    relation = ["!"] (operator [label] word | "[" relation+ ("|" relation+)* "]")
    """

    def __init__(self, text: str) -> None:
        self._text, self._position = text, 0
        self._start = 0  # of what was read or tried last, which is where a fault is shown
        self._parts = self._conditions_open = 0

    def pattern(self) -> Pattern:
        if stray := re.search("[\0\ud800-\udfff]", self._text):
            self._start = stray.start()
            self._fail("this is no character of a text")
        pattern = Pattern([], [])
        self._relations(pattern, self._word(pattern, None))
        self._require(r"\Z", "expected a relation: >, <, >>, << or .")
        return pattern

    def _word(self, pattern: Pattern, link: Link | None) -> int:
        """Add a word with what its brackets hold, and return its place."""
        opening = self._require("[{(]", "expected a word, such as {lemma:data} or {}")
        self._count_part()
        if opening == "(":
            self._relations(pattern, place := self._word(pattern, link))
            self._require(r"\)", "expected ) or a relation")
            return place
        attributes = []
        while not self._take("}"):
            attributes.append(self._attribute())
            self._require(";|(?=})", "expected ; or }")
        pattern.words.append(Word(tuple(attributes), self._name(pattern), link))
        return len(pattern.words) - 1

    def _attribute(self) -> Attribute:
        name = self._require(r"[\w\[\]]+", "expected an attribute or }")
        if name not in COLUMNS and (name.lower() in COLUMNS or not FEATURE_NAME.fullmatch(name)):
            self._fail(f"{name!r} is none of {', '.join(COLUMNS)}, nor a feature such as Case")
        self._require(":", "expected : and a value")
        value = self._regex() or Value.of(self._require("[^;{}]+", "expected a value").rstrip())
        if re.search(r"[\s,]\w+:", value.literal or ""):
            self._fail("attributes need ; between them")
        return Attribute(name, value)

    def _name(self, pattern: Pattern) -> str | None:
        if not self._take("="):
            return None
        name = self._require(r"\w+", "expected a name")
        if self._conditions_open:
            self._fail("a word after ! or inside [ ] is no part of the match, so it has no name")
        if name in pattern.names or name == "document":
            self._fail(f"the name {name!r} is taken")
        return name

    def _relations(self, pattern: Pattern, anchor: int) -> None:
        while self._take(rf"(?={_OPERATOR}|[!\[])") is not None:
            is_negated, has_options = bool(self._take("!")), bool(self._take(r"\["))
            if is_negated or has_options:
                self._conditions_open += 1
                options = self._options() if has_options else [Pattern([Word()], [])]
                if not has_options:
                    self._relation(options[0], 0)
                self._conditions_open -= 1
                pattern.conditions.append(Condition(anchor, is_negated, options))
            else:
                self._relation(pattern, anchor)

    def _options(self) -> list[Pattern]:
        self._count_part()
        options: list[Pattern] = []
        while not options or self._require(r"[|\]]", "expected | or ]") == "|":
            options.append(Pattern([Word()], []))
            self._require(rf"(?={_OPERATOR}|[!\[])", "expected a relation: >, <, >>, << or .")
            self._relations(options[-1], 0)
        return options

    def _relation(self, pattern: Pattern, anchor: int) -> None:
        operator = self._require(_OPERATOR, "expected a relation: >, <, >>, << or .")
        label = self._regex()
        if label is None and (written := self._take(_LABEL)):
            label = label_value(written)
        if label and operator not in (">", "<"):
            self._fail(f"{operator} takes no label")
        self._word(pattern, Link(anchor, operator, label))

    def _regex(self) -> Value | None:
        if self._take("(?=/)") is None:
            return None
        written = self._require(_REGEX, "this regular expression has no closing /")
        try:
            return Value(re.compile(written[1:-1]))
        except (re.error, OverflowError, RecursionError) as error:
            self._start += 1 + (getattr(error, "pos", 0) or 0)
            self._fail(f"a bad regular expression: {getattr(error, 'msg', error)}")

    def _count_part(self) -> None:
        self._parts += 1
        if self._parts > _MAX_PARTS:
            self._fail(f"a pattern has at most {_MAX_PARTS} words and brackets")

    def _take(self, regex: str) -> str | None:
        self._start = len(self._text) - len(self._text[self._position :].lstrip())
        if (found := re.compile(regex).match(self._text, self._start)) is None:
            return None
        self._position = found.end()
        return found[0]

    def _require(self, regex: str, cause: str) -> str:
        if (found := self._take(regex)) is None:
            self._fail(cause)
        return found

    def _fail(self, cause: str) -> NoReturn:
        raise InputError(f"pattern, column {self._start + 1}: {cause}")
