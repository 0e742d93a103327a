"""Cutting a chunk, which is a run of text between whitespace, into tokens."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from statistics import mean
from typing import NamedTuple

import regex

from ..caches import cached_by_word
from ..ranker import Choice, Features, Ranker, yes_or_no
from . import abbreviations, conventions
from .vocabulary import Vocabulary

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー々"
_HAS_UNSPACED = regex.compile(f"[{_UNSPACED}]")
# No cut lies inside an atom: a run of letters, a number, or else one character as it is seen.
_LETTERS = rf"(?:(?=[[\p{{L}}\u200c\u00ad]--[{_UNSPACED}]])\X)+"
_DIGITS = r"(?:\d(?![\p{M}\p{Grapheme_Cluster_Break=Extend}\u200d]))+"
_ATOMS = regex.compile(rf"{_LETTERS}|{_DIGITS}|\X", regex.V1)
_SCRIPTS = regex.compile(r"(\p{Han})|(\p{Hiragana})|(\p{Katakana}|ー)")
_STEM = regex.compile(r"(?r)(?:(?<!\p{L})\p{L}{1,2}[.])*\p{L}+$")
_DOTTED = regex.compile(r"(?<!\p{L})\p{L}++(?:[.]\p{L}++)+")
_INITIALS = regex.compile(r"\p{Lu}|\p{L}(?:[.]\p{L})+")
_LINKS = regex.compile(r"(?<=\w)[-/](?=\w)")
_MOST_UNEVEN_SHARE = 0.05  # French has far more, in `dit-il`
_LONGEST_KNOWN_WORD = 6  # in atoms
_CONTEXT_CHARACTERS = 12
_LONGEST_SHORTENING = 3  # a longer word that the treebank has without a stop is no abbreviation
# A convention binds unless the treebank has this many cases against it, and this share.
_LEAST_OBJECTIONS, _LEAST_OBJECTING_SHARE = 5, 0.2
END = "end"
# A run of Latin or of Cyrillic letters, which is one atom. It is far quicker to tell than `_ATOMS`.
ONE_WORD = re.compile("[A-Za-zÀ-ÖØ-öø-ž]+|[Ѐ-џҐґ]+")


class GoldChunk(NamedTuple):
    text: str
    ahead: str  # see `lookahead`
    cuts: frozenset[int]


class Cut(NamedTuple):
    offset: int
    reason: str  # a convention's name, or "model"


class _Junction(NamedTuple):
    offset: int
    features: Features
    convention: str  # or ""
    convention_cuts: bool


@dataclass
class Cutter:
    """Untrained, it follows the conventions, and else cuts around each symbol but an apostrophe."""

    vocabulary: Vocabulary
    language: str
    abbreviations: dict[str, str]
    model: Ranker = field(default_factory=Ranker)
    overruled: list[str] = field(default_factory=list)  # conventions that the treebank contradicts
    even_links: list[str] = field(default_factory=list)  # those cut on both sides or on neither

    def cuts(self, chunk: str, ahead: str) -> list[Cut]:
        if self._ends_in_plain_mark(chunk):
            return [Cut(len(chunk) - 1, "model")]
        cuts, scores = [], {}
        for junction in self._junctions(chunk, ahead, self.vocabulary, is_learning=False):
            offset = junction.offset
            if junction.convention and junction.convention not in self.overruled:
                cuts += [Cut(offset, junction.convention)] * junction.convention_cuts
            elif self.model.weights:
                scores[offset] = self.model.score(junction.features)
            else:
                scores[offset] = int("'" not in chunk[offset - 1 : offset + 1])
        for link in _LINKS.finditer(chunk):
            start, end = link.span()
            if link[0] in self.even_links and start in scores and end in scores:
                scores[start] = scores[end] = scores[start] + scores[end]
        return sorted(cuts + [Cut(offset, "model") for offset in scores if scores[offset] > 0])

    def learn(self, folds: Iterable[tuple[Vocabulary, Mapping[GoldChunk, int]]]) -> None:
        """Each fold's chunks with their counts, and the vocabulary of the other folds."""
        choices: list[Choice] = []
        votes: Counter[tuple[str, bool]] = Counter()
        uneven: dict[str, list[bool]] = defaultdict(list)
        for vocabulary, chunks in folds:
            for chunk, count in chunks.items():
                for link in _LINKS.finditer(chunk.text):
                    is_uneven = len(chunk.cuts.intersection(link.span())) == 1
                    uneven[link[0]].append(is_uneven)
                for junction in self._junctions(
                    chunk.text, chunk.ahead, vocabulary, is_learning=True
                ):
                    is_cut = junction.offset in chunk.cuts
                    choices += [yes_or_no(junction.features, is_cut)] * min(count, 3)
                    votes[junction.convention, is_cut == junction.convention_cuts] += 1
        self.model = Ranker.trained(choices)
        self.even_links = sorted(link for link in uneven if mean(uneven[link]) < _MOST_UNEVEN_SHARE)
        self.overruled = sorted(
            name
            for (name, agrees), count in votes.items()
            if name
            and not agrees
            and count
            >= max(_LEAST_OBJECTIONS, _LEAST_OBJECTING_SHARE * (count + votes[name, True]))
        )

    def lookahead(self, chunk: str, following: str) -> str:
        """All that the cuts of a chunk may depend on in the next: for a full stop, its kind."""
        if not chunk.endswith("."):
            return ""
        if not following:
            return END
        if not following[0].isupper():
            return _class_of(following[0])
        return "Common" if self.vocabulary.is_mostly_lower(following) else "Name"

    def _ends_in_plain_mark(self, chunk: str) -> bool:
        """Most chunks with punctuation are a word and one mark, and leave the model no doubt."""
        word, mark = chunk[:-1], chunk[-1]
        if not (mark in ",.;?" and ONE_WORD.fullmatch(word)):
            return False
        return mark != "." or (
            len(word) > _LONGEST_SHORTENING
            and word.islower()
            and word in self.vocabulary
            and chunk not in self.vocabulary
            and not abbreviations.kind_of(word, self.abbreviations)
        )

    def _junctions(
        self, chunk: str, ahead: str, vocabulary: Vocabulary, *, is_learning: bool
    ) -> Iterator[_Junction]:
        if len(atoms := _ATOMS.findall(chunk)) == 1:
            return
        verdicts = self._inside_abbreviations(chunk) | conventions.verdicts(
            chunk, self.language, self.overruled
        )
        padded = ["", "", *(atom.lower() for atom in atoms), "", ""]
        shapes = ["", "", *map(_shape, atoms), "", ""]
        for place, offset in enumerate(accumulate(map(len, atoms[:-1]))):
            around = slice(place, place + 6)  # three atoms on each side
            convention, cuts = verdicts.get(offset, ("", False))
            if convention == conventions.FINAL_MARK and chunk[: offset + 1].lower() in vocabulary:
                convention = ""  # as in `Yahoo!`
            if convention and convention not in self.overruled and not is_learning:
                yield _Junction(offset, (), convention, cuts)  # the model is not asked
                continue
            features = _atom_features(padded[around], shapes[around])
            if _HAS_UNSPACED.search(chunk, offset - 1, offset + 1):
                features += _known_word_features(atoms, place + 1, vocabulary)
            else:
                features += _chunk_features(chunk, offset, padded[around], vocabulary)
            if atoms[place + 1] == "." and atoms[place].isalpha():
                kind, follower = self._abbreviation(chunk, offset), _follower(chunk, offset, ahead)
                features += _stop_features(atoms[place], kind, follower, vocabulary)
                if not convention and _keeps_its_stop(kind, follower):
                    convention, cuts = "abbreviation", False
                elif not (convention or kind) and self._ends_sentence(
                    atoms[place], follower, vocabulary
                ):
                    convention, cuts = conventions.FULL_STOP, True
            if convention:
                features.append(f"convention {convention}")
            yield _Junction(offset, features, convention, cuts)

    def _ends_sentence(self, word: str, follower: str, vocabulary: Vocabulary) -> bool:
        """Whether the stop after this word, which is no known abbreviation, surely does."""
        is_long = len(word) > _LONGEST_SHORTENING and f"{word.lower()}." not in vocabulary
        return is_long and follower == END and conventions.FULL_STOP not in self.overruled

    def _inside_abbreviations(self, chunk: str) -> dict[int, tuple[str, bool]]:
        """Verdicts against cutting a known one that has stops inside it, such as `bl.a.`."""
        return {
            offset: ("dotted abbreviation", False)
            for match in _DOTTED.finditer(chunk)
            if abbreviations.kind_of(match[0], self.abbreviations)
            for offset in range(match.start() + 1, match.end())
        }

    def _abbreviation(self, chunk: str, stop: int) -> str:
        """The kind of the word, with any stops inside it, that ends at this offset."""
        stem = _STEM.search(chunk, 0, stop)[0]
        is_initials = _INITIALS.fullmatch(stem)
        return abbreviations.kind_of(stem, self.abbreviations) or (
            "initials" if is_initials else ""
        )


def has_unspaced_script(text: str) -> bool:
    return bool(_HAS_UNSPACED.search(text))


def is_junction(chunk: str, offset: int) -> bool:
    """Whether a Cutter can cut there."""
    return offset in accumulate(map(len, _ATOMS.findall(chunk)))


def _follower(chunk: str, stop: int, ahead: str) -> str:
    """What comes after the full stop at this offset."""
    return f"glued {_class_of(chunk[stop + 1])}" if chunk[stop + 1 :] else ahead


def _keeps_its_stop(kind: str, follower: str) -> bool:
    if kind == abbreviations.TITLE:
        return follower not in (END, "glued .")
    if kind == abbreviations.REFERENCE:
        return follower == "d"
    return bool(kind) and follower in ("x", "d", "(", "&", "glued ,", "glued ;", "glued :")


def _class_of(character: str) -> str:
    if character.isalpha():
        script = _SCRIPTS.match(character)
        return f"script{script.lastindex}" if script else "X" if character.isupper() else "x"
    if character.isdigit():
        return "d"
    return character if character.isascii() else unicodedata.category(character)


@cached_by_word(4096)
def _shape(atom: str) -> str:
    if atom.isdigit():
        return "d" * min(len(atom), 5)
    if len(atom) > 1 and atom[0].isalpha():
        case = "XX" if atom.isupper() else "Xx" if atom[0].isupper() else "xx"
        return case + "x" * (len(atom) > 3)
    return _class_of(atom[0])


def _atom_features(atoms: list[str], shapes: list[str]) -> list[str]:
    """Six of each: the junction lies in the middle."""
    _, before, left, right, after, _ = atoms
    far_left, shape_before, left_shape, right_shape, shape_after, far_right = shapes
    pair = f"{left_shape} {right_shape}"
    return [
        "bias",
        f"a {left}",
        f"b {right}",
        f"c {left} {right}",
        f"d {before} {left}",
        f"e {right} {after}",
        f"f {before} {left} {right}",
        f"g {left} {right} {after}",
        f"h {pair}",
        f"i {shape_before} {pair}",
        f"j {pair} {shape_after}",
        f"k {shape_before} {pair} {shape_after}",
        f"l {far_left} {shape_before} {pair} {shape_after} {far_right}",
        f"m {left_shape} {right} {shape_after}",
        f"n {shape_before} {left} {right_shape}",
    ]


def _chunk_features(chunk: str, offset: int, atoms: list[str], vocabulary: Vocabulary) -> list[str]:
    _, before, left, right, after, _ = atoms
    head = chunk[max(offset - _CONTEXT_CHARACTERS, 0) : offset].lower()
    tail = chunk[offset : offset + _CONTEXT_CHARACTERS].lower()
    # Across a symbol such as a hyphen, both junctions see the same two words.
    first, symbol, second = (left, right, after) if left.isalnum() else (before, left, right)
    known = f"{first in vocabulary} {second in vocabulary} {first + symbol + second in vocabulary}"
    return [
        f"o {head} {tail}",
        f"p {first} {symbol}",
        f"q {symbol} {second}",
        f"r {first} {symbol} {second}",
        f"s {symbol[:1]} {known} {bool(second)}",
    ]


def _known_word_features(atoms: list[str], place: int, vocabulary: Vocabulary) -> list[str]:
    """The longest known words that end before the atom at `place`, start with it, and span both."""
    ending = starting = spanning = 0
    for start in range(max(place - _LONGEST_KNOWN_WORD, 0), place + 1):
        word = ""
        for end in range(start + 1, min(start + _LONGEST_KNOWN_WORD, len(atoms)) + 1):
            word += atoms[end - 1].lower()
            if end >= place and word in vocabulary:
                if end == place:
                    ending = max(ending, end - start)
                elif start == place:
                    starting = end - start
                else:
                    spanning = max(spanning, end - start)
    left, right = atoms[place - 1], atoms[place]
    before, after = (
        "".join(atoms[max(place - 2, 0) : place - 1]),
        "".join(atoms[place + 1 : place + 2]),
    )
    return [
        f"t {ending}",
        f"u {starting}",
        f"v {spanning}",
        f"w {ending} {starting} {spanning}",
        f"x {ending} {spanning} {right}",
        f"y {starting} {spanning} {left}",
        f"z {before}",
        f"A {after}",
    ]


def _stop_features(word: str, kind: str, follower: str, vocabulary: Vocabulary) -> list[str]:
    lower = word.lower()
    known = f"{lower in vocabulary} {lower + '.' in vocabulary}"
    has_vowel = any(letter in "aeiouy" for letter in lower) or not lower.isascii()
    looks = f"{_shape(word)} {min(len(word), 5)} {has_vowel}"
    return [
        f"B {kind}",
        f"C {kind} {follower}",
        f"D {known} {follower}",
        f"E {looks} {follower}",
        f"F {looks} {known}",
        f"G {lower} {follower}",
    ]
