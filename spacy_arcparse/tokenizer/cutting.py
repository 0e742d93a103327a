"""Cutting a chunk, which is a run of text between whitespace, into tokens.

The chunk is first divided into *atoms*: runs of letters, runs of digits, and single characters as a
reader sees them. In a script without spaces, such as Chinese, each character is an atom. A cut can
only lie at a *junction* between two atoms, so it never falls inside an emoji sequence, a flag, or a
letter with its accents.

At each junction a convention decides, if one applies and the treebank has not overruled it. Besides
those of `conventions.py`, two are made here: a known abbreviation keeps its full stop, and a longer
word that ends a paragraph loses it. Elsewhere a linear model decides.

The cuts depend only on the chunk and on its `lookahead`, so the tokenizer can cache them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from statistics import mean
from typing import NamedTuple

import regex

from ..ranker import Choice, Features, Ranker, yes_or_no
from . import abbreviations, conventions
from .cut_features import (
    atom_features,
    chunk_features,
    class_of,
    known_word_features,
    shape_of,
    stop_features,
)
from .vocabulary import Vocabulary

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー々"
_HAS_UNSPACED = regex.compile(f"[{_UNSPACED}]")
# No cut lies inside an atom: a run of letters, a number, or else one character as it is seen.
_LETTERS = rf"(?:(?=[[\p{{L}}\u200c\u00ad]--[{_UNSPACED}]])\X)+"
_DIGITS = r"(?:\d(?![\p{M}\p{Grapheme_Cluster_Break=Extend}\u200d]))+"
_ATOMS = regex.compile(rf"{_LETTERS}|{_DIGITS}|\X", regex.V1)
_ASCII_ATOMS = re.compile(r"[A-Za-z]+|[0-9]+|\r\n|.", re.DOTALL)  # the same for ASCII, but quicker
# The word before a full stop, with any short parts that lead up to it, as in `e.g`.
_STEM = regex.compile(r"(?r)(?:(?<!\p{L})\p{L}{1,2}[.])*\p{L}+$")
_DOTTED = regex.compile(r"(?<!\p{L})\p{L}++(?:[.]\p{L}++)+")
_INITIALS = regex.compile(r"\p{Lu}|\p{L}(?:[.]\p{L})+")
_LINKS = regex.compile(r"(?<=\w)[-/](?=\w)")
# A hyphen or a slash between words is cut on both sides or on neither, if the treebank cuts less
# than this share of them on one side only. French has far more, as in `dit` `-il`.
_MOST_UNEVEN_SHARE = 0.05
_LONGEST_SHORTENING = 3  # a longer word that the treebank has without a stop is no abbreviation
# A convention binds unless the treebank has this many cases against it, and this share.
_LEAST_OBJECTIONS, _LEAST_OBJECTING_SHARE = 5, 0.2
_MOST_REPEATS = 3  # a frequent chunk counts as only this many training examples
END = "end"  # the lookahead at the end of a text or a paragraph
# A run of Latin or of Cyrillic letters, which is one atom. It is far quicker to tell than `_ATOMS`.
ONE_WORD = re.compile("[A-Za-zÀ-ÖØ-öø-ž]+|[Ѐ-џҐґ]+")


class GoldChunk(NamedTuple):
    """A chunk of the treebank, with the offsets at which its tokens end."""

    text: str
    ahead: str  # see `lookahead`
    cuts: frozenset[int]


class Cut(NamedTuple):
    offset: int
    reason: str  # a convention's name, "model", or "rule" for one of the user's


class _Junction(NamedTuple):
    offset: int
    features: Features
    convention: str  # the name of the one that applies here, or ""
    convention_cuts: bool  # False if it forbids a cut


@dataclass
class Cutter:
    """Finds the cuts in a chunk.

    Untrained, it follows the conventions, and else cuts at each junction that has no apostrophe.
    """

    vocabulary: Vocabulary
    language: str
    abbreviations: dict[str, str]
    model: Ranker = field(default_factory=Ranker)
    overruled: list[str] = field(default_factory=list)  # conventions that the treebank contradicts
    # Of the hyphen and the slash, those that are cut on both sides or on neither.
    even_links: list[str] = field(default_factory=list)

    def cuts(self, chunk: str, ahead: str) -> list[Cut]:
        """The cuts in a normalized chunk, in order. `ahead` is the chunk's `lookahead`."""
        if self._ends_in_plain_mark(chunk):
            return [Cut(len(chunk) - 1, "model")]
        cuts, scores = [], {}
        for junction in self._junctions(chunk, ahead, self.vocabulary, is_learning=False):
            offset = junction.offset
            if junction.convention and junction.convention not in self.overruled:
                if junction.convention_cuts:
                    cuts.append(Cut(offset, junction.convention))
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
        """Train the model, and find the conventions that the treebank overrules.

        A fold is the vocabulary of the other folds, and its own chunks with their counts.
        """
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
                    choices += [yes_or_no(junction.features, is_cut)] * min(count, _MOST_REPEATS)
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
        """All that a chunk's cuts may depend on in the next chunk: how that one starts, if this one
        ends in a full stop, and else "".

        It is `END` if nothing follows. A capital gives "Common" if its word is mostly written in
        lower case, and else "Name". Any other character gives its `class_of`.
        """
        if not chunk.endswith("."):
            return ""
        if not following:
            return END
        if not following[0].isupper():
            return class_of(following[0])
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
        """The chunk's junctions. Where a convention binds, only learning needs the features."""
        is_ascii = chunk.isascii()
        if len(atoms := (_ASCII_ATOMS if is_ascii else _ATOMS).findall(chunk)) == 1:
            return
        verdicts = self._inside_abbreviations(chunk) | conventions.verdicts(
            chunk, self.language, self.overruled
        )
        has_unspaced = not is_ascii and has_unspaced_script(chunk)
        padded = ["", "", *map(str.lower, atoms), "", ""]
        shapes = ["", "", *map(shape_of, atoms), "", ""]
        for place, offset in enumerate(accumulate(map(len, atoms[:-1]))):
            around = slice(place, place + 6)  # three atoms on each side
            convention, cuts = verdicts.get(offset, ("", False))
            if convention == conventions.FINAL_MARK and chunk[: offset + 1].lower() in vocabulary:
                convention = ""  # as in `Yahoo!`
            if convention and convention not in self.overruled and not is_learning:
                yield _Junction(offset, (), convention, cuts)  # the model is not asked
                continue
            features = atom_features(padded[around], shapes[around])
            if has_unspaced and _HAS_UNSPACED.search(chunk, offset - 1, offset + 1):
                features += known_word_features(atoms, place + 1, vocabulary)
            else:
                features += chunk_features(chunk, offset, padded[around], vocabulary)
            if atoms[place + 1] == "." and atoms[place].isalpha():
                kind, follower = self._abbreviation(chunk, offset), _follower(chunk, offset, ahead)
                features += stop_features(atoms[place], kind, follower, vocabulary)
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
        """Whether the stop after a word that is no known abbreviation surely ends a sentence."""
        is_long = len(word) > _LONGEST_SHORTENING and f"{word.lower()}." not in vocabulary
        return is_long and follower == END and conventions.FULL_STOP not in self.overruled

    def _inside_abbreviations(self, chunk: str) -> dict[int, tuple[str, bool]]:
        """Verdicts against cutting a known abbreviation at its inner stops, as in `bl.a.`."""
        if "." not in chunk[:-1]:
            return {}
        return {
            offset: ("dotted abbreviation", False)
            for match in _DOTTED.finditer(chunk)
            if abbreviations.kind_of(match[0], self.abbreviations)
            for offset in range(match.start() + 1, match.end())
        }

    def _abbreviation(self, chunk: str, stop: int) -> str:
        """The kind of abbreviation that ends at the offset `stop`, or "" if there is none."""
        stem = _STEM.search(chunk, 0, stop)[0]
        is_initials = _INITIALS.fullmatch(stem)
        return abbreviations.kind_of(stem, self.abbreviations) or (
            "initials" if is_initials else ""
        )


def has_unspaced_script(text: str) -> bool:
    return bool(_HAS_UNSPACED.search(text))


def is_junction(chunk: str, offset: int) -> bool:
    """Whether the offset lies between two atoms, where a Cutter can cut."""
    return offset in accumulate(map(len, _ATOMS.findall(chunk)))


def _follower(chunk: str, stop: int, ahead: str) -> str:
    """What comes after the full stop at this offset: "glued" and the `class_of` the next character,
    or the `lookahead` if the stop ends the chunk.
    """
    return f"glued {class_of(chunk[stop + 1])}" if chunk[stop + 1 :] else ahead


def _keeps_its_stop(kind: str, follower: str) -> bool:
    """Whether an abbreviation of this kind surely keeps its stop before this `_follower`."""
    if kind == abbreviations.TITLE:
        return follower not in (END, "glued .")
    if kind == abbreviations.REFERENCE:
        return follower == "d"
    return bool(kind) and follower in ("x", "d", "(", "&", "glued ,", "glued ;", "glued :")
