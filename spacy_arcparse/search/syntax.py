"""Reading a pattern in Semgrex's notation, such as `{upos:VERB}=verb >obj {lemma:data}`.

    pattern  = word relation*
    word     = ["!"] "{" attributes "}" ["=" name] | "(" pattern ")"
    relation = ["!" | "?"] (operator [label] ["=" name] word | "[" relation+ ("|" relation+)* "]")

What another query language would read otherwise is refused, since it would silently find nothing.
"""

import re
import unicodedata
from typing import NoReturn

from ..errors import InputError
from .pattern import (
    CHILD,
    COLUMNS,
    FEATURE_NAME,
    FORM_OR_LEMMA,
    HEAD,
    OPERATORS,
    ROOT,
    SYNONYMS,
    TOKEN,
    Attribute,
    Condition,
    Link,
    Pattern,
    Relations,
    Value,
    Word,
    label_value,
)

_MOST_ITEMS = 30  # words and brackets; this also bounds the recursion of reading and matching
_OPERATOR = "|".join(map(re.escape, sorted(OPERATORS, key=len, reverse=True)))
_RELATION_START = rf"(?={_OPERATOR}|[!?\[])"
_EXPECTED_RELATION = f"expected a relation: {' '.join(OPERATORS)}"
_REGEX = r"/(?:[^/\\]|\\.)*/"
_LABEL = r"[^\W\d][^\s{}()\[\]=|!]*"
_SOUND_LABEL = re.compile(r"[^~#&@,;*/<>]+(?::\*)?")
_PLAIN_WORD = re.compile(r"\s*(\w[^\s{}()<>=|*]*)\s*")
# What a value would mean in other notations, and how ours writes that.
_FOREIGN_VALUES = {
    r"""(["']).*\w.*\1""": "a value takes no quotes",
    r".*\w\s*\|\s*\w.*": "for alternatives, write a regular expression, such as /data|sell/",
    r".*(?:\w\.?\*|\.\*\w).*": "for a wildcard, write a regular expression, such as /sell.*/",
    r".*[\s,&]\w+!?[:=].*": "attributes need ; between them",
}


def parse_pattern(text: str) -> Pattern:
    """The pattern that the text spells. A plain word finds that form, lemma or token.

    A bad pattern raises InputError, which names the column of the fault.
    """
    text = unicodedata.normalize("NFC", text)
    if (stray := re.search("[\0\ud800-\udfff]", text)) is not None:
        raise InputError(f"pattern, column {stray.start() + 1}: this is no character of a text")
    if plain := _PLAIN_WORD.fullmatch(text):
        return Pattern(Word((Attribute(FORM_OR_LEMMA, Value.of(plain[1])),)), _no_relations(), {})
    return _Parser(text).pattern()


def _no_relations() -> Relations:
    return Relations([], [], [])


class _Parser:
    """A recursive descent through the grammar in the module's docstring."""

    def __init__(self, text: str) -> None:
        self._text, self._position = text, 0
        self._start = 0  # of what was read or tried last, which is where a fault is shown
        self._n_items = self._n_places = self._conditions_open = 0
        self._first = Word()
        self._names: dict[str, int] = {}
        self._label_names: set[str] = set()
        self._missable: set[str] = set()  # the names in optional relations that have ended

    def pattern(self) -> Pattern:
        relations = _no_relations()
        self._relations(relations, self._word(relations, None))
        self._require(r"\Z", _EXPECTED_RELATION)
        return Pattern(self._first, relations, self._names)

    def _word(self, relations: Relations, link: Link | None) -> int:
        """Read a word and what its brackets hold, complete the link to it, and give its place."""
        opening = self._require(r"!\s*\{|[{(]", "expected a word, such as {lemma:data} or {}")
        self._count_item()
        if opening == "(":
            self._relations(relations, place := self._word(relations, link))
            self._require(r"\)", "expected ) or a relation")
            return place
        attributes = []
        while not self._take("}"):
            attributes.append(self._attribute())
            self._require(";|(?=})", "expected ; or }")
        word, n_places = Word(tuple(attributes), opening != "{"), self._n_places
        place = self._place()
        if link is None:
            self._first = word
        elif place == link.anchor:
            self._fail("a word has no relation to itself")
        else:
            relations.links.append(link._replace(place=place, is_new=place == n_places, word=word))
        return place

    def _place(self) -> int:
        """Read a word's name, if any, and give its place: a new one, unless the name has one."""
        name = self._require(r"\w+", "expected a name") if self._take("=") else None
        if name in self._missable:
            self._fail(f"{name!r} is optional, so only its own relation may name it")
        if name in self._names:
            return self._names[name]
        if name:
            self._check_new(name)
            self._names[name] = self._n_places
        self._n_places += 1
        return self._n_places - 1

    def _check_new(self, name: str) -> None:
        if self._conditions_open:
            self._fail(
                "what stands after ! or inside [ ] is no part of the match, so it has no name of "
                "its own; it may repeat that of an earlier word"
            )
        if name in (*self._names, *self._label_names, "document"):
            self._fail(f"the name {name!r} is taken")

    def _attribute(self) -> Attribute:
        if self._take(r"\$"):
            return Attribute(ROOT, Value.of(ROOT))
        written = self._require(r"[\w\[\]]+", "expected an attribute or }")
        name, known = SYNONYMS.get(written, written), (*COLUMNS, TOKEN, *SYNONYMS)
        if name not in known and (name.lower() in known or not FEATURE_NAME.fullmatch(name)):
            self._fail(f"{name!r} is none of {', '.join(known)}, nor a feature such as Case")
        is_negated = self._require("!?:", "expected : and a value") == "!:"
        if value := self._regex():
            return Attribute(name, value, is_negated)
        literal = self._require("[^;{}]+", "expected a value").rstrip()
        for foreign, cause in _FOREIGN_VALUES.items():
            # Some treebanks' XPOS have bars and stars.
            if re.fullmatch(foreign, literal) and not (name == "xpos" and "regular" in cause):
                self._fail(cause)
        return Attribute(name, Value.of(literal), is_negated)

    def _relations(self, relations: Relations, anchor: int) -> None:
        while self._take(_RELATION_START) is not None:
            prefix, has_options = self._take("[!?]"), bool(self._take(r"\["))
            if prefix == "?" and has_options:
                self._fail("? goes before one relation, and not before [ ]")
            elif prefix == "?":
                earlier = set(self._names)
                relations.optionals.append(self._one_relation(anchor))
                self._missable |= self._names.keys() - earlier
            elif prefix or has_options:
                self._conditions_open += 1
                options = self._options(anchor) if has_options else [self._one_relation(anchor)]
                self._conditions_open -= 1
                relations.conditions.append(Condition(bool(prefix), options))
            else:
                self._relation(relations, anchor)

    def _one_relation(self, anchor: int) -> Relations:
        self._relation(relations := _no_relations(), anchor)
        return relations

    def _options(self, anchor: int) -> list[Relations]:
        self._count_item()
        options: list[Relations] = []
        while not options or self._require(r"[|\]]", "expected | or ]") == "|":
            options.append(_no_relations())
            self._require(_RELATION_START, _EXPECTED_RELATION)
            self._relations(options[-1], anchor)
        return options

    def _relation(self, relations: Relations, anchor: int) -> None:
        written = self._require(_OPERATOR, _EXPECTED_RELATION)
        operator, label, name = OPERATORS[written], self._regex(), None
        if label is None and (text := self._take(_LABEL)):
            if not _SOUND_LABEL.fullmatch(text):
                self._fail(f"{text!r} is no label; name an edge with =, as in >obj=r")
            label = label_value(text)
        if label and operator.way not in (CHILD, HEAD):
            self._fail(f"{written} takes no label")
        if operator.way in (CHILD, HEAD) and self._take("="):
            self._check_new(name := self._require(r"\w+", "expected a name"))
            self._label_names.add(name)
        self._word(relations, Link(anchor, operator, label, name, anchor, True, Word()))

    def _regex(self) -> Value | None:
        if self._take("(?=/)") is None:
            return None
        written = self._require(_REGEX, "this regular expression has no closing /")
        try:
            return Value(re.compile(written[1:-1]))
        except (re.error, OverflowError, RecursionError) as error:
            self._start += 1 + (getattr(error, "pos", 0) or 0)
            self._fail(f"a bad regular expression: {getattr(error, 'msg', error)}")

    def _count_item(self) -> None:
        self._n_items += 1
        if self._n_items > _MOST_ITEMS:
            self._fail(f"a pattern has at most {_MOST_ITEMS} words and brackets")

    def _take(self, regex: str) -> str | None:
        """Read what fits the regex, after any whitespace. If nothing does, stay and give None."""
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
