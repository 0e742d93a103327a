"""What a pattern is made of. `syntax.py` reads one from its text.

Each word of a pattern has a number, its place. A match gives each place a word of the sentence,
and no two places the same word.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

COLUMNS = ("form", "lemma", "upos", "xpos")
SYNONYMS = {"word": "form", "pos": "xpos", "tag": "xpos"}
# Attributes that are no column. TOKEN is the token as it is written, such as French `du`, and ROOT
# is `{$}`. FORM_OR_LEMMA serves a pattern that is one plain word, and also finds such a token.
TOKEN, ROOT, FORM_OR_LEMMA = "token", "$", "form or lemma"
FEATURE_NAME = re.compile(r"[A-Z][A-Za-z0-9]*(?:\[[a-z0-9]+\])?")
ANY_SUBTYPE = ":*"
# The ways from one word to another. Each engine follows them with code of its own, in
# `doc_matching._Matcher._related` and in `part_matching._Matcher._candidates`. IN_SENTENCE leads to
# any word of the sentence; its "=" is never written in a pattern.
CHILD, HEAD, DESCENDANT, ANCESTOR, SIBLING, IN_SENTENCE = ">", "<", ">>", "<<", "$", "="
_FAR = 10**6  # more words than any sentence has


class Operator(NamedTuple):
    """A way from one word to another, and the word order that it asks for."""

    way: str
    # How many words later the other word may stand, at the least and at the most.
    least: int = -_FAR
    most: int = _FAR


_ORDERS = {"+": (1, 1), "-": (-1, -1), "++": (1, _FAR), "--": (-_FAR, -1)}
# The operators by their spelling. One that joins an existing way with a word order needs only an
# entry here. Patterns in spaCy's notation have other operators, which are in `neighbourhood.py`.
OPERATORS = {
    **{way: Operator(way) for way in (CHILD, HEAD, DESCENDANT, ANCESTOR)},
    **{way + end: Operator(way, *_ORDERS[end]) for way in (CHILD, HEAD) for end in ("++", "--")},
    **{SIBLING + end: Operator(SIBLING, *order) for end, order in _ORDERS.items()},
    ".": Operator(IN_SENTENCE, *_ORDERS["+"]),
    "..": Operator(IN_SENTENCE, *_ORDERS["++"]),
    "-": Operator(IN_SENTENCE, *_ORDERS["-"]),
    "--": Operator(IN_SENTENCE, *_ORDERS["--"]),
}


class Value(NamedTuple):
    """A test of a whole string, such as a lemma or a label. Accents are composed first (NFC)."""

    regex: re.Pattern[str]
    literal: str | None = None  # the only text that fits, if there is just one
    written: str | None = None  # as the user wrote it, unless that was a regular expression

    @classmethod
    def of(cls, literal: str) -> "Value":
        return cls(re.compile(re.escape(literal)), literal, literal)

    def fits(self, text: str) -> bool:
        return self.regex.fullmatch(unicodedata.normalize("NFC", text)) is not None


class Attribute(NamedTuple):
    """One test of a word, such as `lemma:be`."""

    name: str  # one of COLUMNS, TOKEN, ROOT or FORM_OR_LEMMA, or a feature's
    value: Value
    is_negated: bool = False

    @property
    def is_feature(self) -> bool:
        return self.name[0].isupper()

    def fits(self, cell: str) -> bool:
        """Whether the cell has the value. The caller applies `is_negated`.

        A feature's cell is all of FEATS. Of several values, as in `Case=Acc,Dat`, one will do.
        """
        if not self.is_feature:
            return self.value.fits(cell)
        values = feature_in(cell, self.name)
        return bool(values) and any(map(self.value.fits, [values, *values.split(",")]))


class Word(NamedTuple):
    """What a pattern has between one pair of braces."""

    attributes: tuple[Attribute, ...] = ()
    is_negated: bool = False  # then at least one attribute must fail


class Link(NamedTuple):
    """One relation, `anchor OPERATOR word`, which leads from the place `anchor` to `place`."""

    anchor: int
    operator: Operator
    label: Value | None
    label_name: str | None  # with one, each label between the two words gives a match
    place: int
    is_new: bool  # if not, the place has its word already, since its name has come before
    word: Word


class Relations(NamedTuple):
    """Relations that must hold together. They are tried in the order of these fields."""

    links: list[Link]
    optionals: list["Relations"]  # the words of one that does not match are missing from the match
    conditions: list["Condition"]

    def all_links(self, *, in_conditions: bool = True) -> Iterator[Link]:
        yield from self.links
        options = (own for condition in self.conditions for own in condition.options)
        for inner in (*self.optionals, *(options if in_conditions else ())):
            yield from inner.all_links(in_conditions=in_conditions)


class Condition(NamedTuple):
    """One of the options must match, or none if it is negated. Their words are not in the match."""

    is_negated: bool
    options: list[Relations]


class Pattern(NamedTuple):
    first: Word  # at place 0
    relations: Relations
    names: dict[str, int]  # the place of each named word

    @property
    def places(self) -> list[int]:
        """The places that a match has words for, in the order that the pattern is written in."""
        return sorted({0, *(link.place for link in self.links_in_match)})

    @property
    def links_in_match(self) -> list[Link]:
        return list(self.relations.all_links(in_conditions=False))

    @property
    def label_names(self) -> dict[str, Link]:
        return {link.label_name: link for link in self.links_in_match if link.label_name}

    @property
    def attributes(self) -> list[Attribute]:
        words = [self.first, *(link.word for link in self.relations.all_links())]
        return [attribute for word in words for attribute in word.attributes]

    def words_at(self, place: int) -> list[Word]:
        """Each description that the word at this place has to fit."""
        later = (link.word for link in self.links_in_match if link.place == place)
        return [self.first, *later] if place == 0 else list(later)


def label_value(label: str) -> Value:
    """The Value of a label in a pattern, where `obl:*` is `obl` with or without subtypes."""
    if not label.endswith(ANY_SUBTYPE):
        return Value.of(label)
    return Value(re.compile(f"{re.escape(label.removesuffix(ANY_SUBTYPE))}(?::.*)?"), None, label)


def feature_in(feats: str, name: str) -> str:
    """The value of the named feature in a FEATS cell, or "" if the cell lacks it."""
    return f"|{feats}".partition(f"|{name}=")[2].partition("|")[0]
