"""The marks that some treebanks put inside a lemma: Finnish `etä#työ`, Korean `사과+를`.

The rest of the lemmatizer works on *plain* lemmas, without marks, and this module puts them back. A
lemma of the treebank is divided as it is there. From any other, a linear model takes parts off the
end, one at a time, until it chooses to leave the rest whole.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate

from ..lang.dictionary import Dictionary
from ..ranker import Choice, Features, Group, Ranker, features_of
from .tagged import TaggedForm

_MARKS = "#_+="
_LEAST_MARKED_TYPES = 20  # a treebank uses a mark if this many of its words have it in their lemma
_LONGEST_LEMMA = 60  # a longer lemma gets no marks, which limits the places to score
_LEAST_LISTED_PART = 3  # a dictionary has nearly any two letters

# The keys of the model's features. Pipelines store them, so the values must not change.
# A candidate cuts `right` off and leaves `left`. The depth is the number of parts already taken.
_DEPTH_AND_UPOS = "a"
_DEPTH_AND_TAGS = "b"
_KNOWN = "c"  # what the treebank and the dictionary know of both sides
_KNOWN_AND_UPOS = "d"
_KNOWN_AND_LENGTHS = "e"
_LENGTHS = "f"
_RIGHT = "g"
_RIGHT_AND_AFTER = "h"
_RIGHT_LENGTH = "i"
_SEEN_CUT = "j"  # whether another lemma divides the same letters here
_LEFT = "k"
_LEFT_AND_UPOS = "l"
_JOINT = "m"  # the letter on each side
_LEFT_END = "n"
_RIGHT_START = "o"
_HYPHEN = "p"


def mark_of(pairs: Iterable[tuple[TaggedForm, str]]) -> str:
    """The mark that the treebank uses, or ""."""
    counts = Counter(
        mark
        for word, lemma in set(pairs)
        for mark in _MARKS
        if mark in lemma and mark not in word.form and lemma.replace(mark, "").isalpha()
    )
    return next((mark for mark, n in counts.most_common(1) if n >= _LEAST_MARKED_TYPES), "")


class Compounds:
    """Takes the treebank's mark out of lemmas, and puts it into new ones."""

    def __init__(
        self, mark: str, seen: Mapping[TaggedForm, str], dictionary: Dictionary, model: Ranker
    ) -> None:
        """`seen` is in lower case."""
        self.mark, self.dictionary, self.model = mark, dictionary, model
        self._parts: dict[tuple[str, str], list[str]] = {}  # by UPOS and plain lemma
        # A run is one part of a lemma, or all its parts up to one, without marks. By run, and then
        # by each plain lemma that has it, this is the length of the run's last part.
        self._runs: dict[str, dict[str, int]] = defaultdict(dict)
        if mark:
            for word, lemma in seen.items():
                if mark not in word.form and all(parts := lemma.split(mark)):
                    plain = "".join(parts)
                    self._parts[word.upos, plain] = parts
                    for end, part in enumerate(parts, 1):
                        self._runs[part][plain] = self._runs["".join(parts[:end])][plain] = len(
                            part
                        )

    @classmethod
    def learn(
        cls, mark: str, seen: Mapping[TaggedForm, str], dictionary: Dictionary
    ) -> "Compounds":
        compounds, choices = cls(mark, seen, dictionary, Ranker()), []
        words = {(word.upos, compounds.plain(word, lemma)): word for word, lemma in seen.items()}
        for (upos, plain), parts in compounds._parts.items():
            ends = list(accumulate(map(len, parts))) if len(plain) <= _LONGEST_LEMMA else []
            for depth, (end, part) in enumerate(zip(ends[::-1], parts[::-1], strict=False)):
                groups = compounds._groups(words[upos, plain], plain, range(end), end, depth)
                choices.append(Choice(list(map(features_of, groups)), end - len(part)))
        compounds.model = Ranker.trained(choices, penalty=1.0)
        return compounds

    def plain(self, word: TaggedForm, lemma: str) -> str:
        """The lemma without marks, unless the form itself has that character."""
        return lemma if self.mark in word.form else lemma.replace(self.mark, "") or lemma

    def marked(self, word: TaggedForm, lemma: str) -> str:
        """A plain lemma, in any case, with the mark between its parts."""
        if self.mark in word.form or len(lemma) > _LONGEST_LEMMA:
            return lemma
        lower = self.dictionary.spelling.lower(lemma)
        if parts := self._parts.get((word.upos, lower)):
            starts = list(accumulate(map(len, parts[:-1])))[::-1]
        else:
            starts, end = [], len(lower)
            while end := self._last_start(word, lower, end, len(starts)):
                starts.append(end)
        joints = "-" + self.mark
        for start in starts:
            left, right = lemma[:start], lemma[start:]
            if not parts:  # a guessed joint is written once
                left, right = left.rstrip(joints) or left, right.lstrip(joints) or right
            lemma = left + self.mark + right
        return lemma

    def _last_start(self, word: TaggedForm, lemma: str, end: int, depth: int) -> int:
        """Where the last part of `lemma[:end]` starts, which is 0 if it has only one."""
        if len(starts := [0, *self._possible_joints(lemma[:end])]) == 1:
            return 0
        groups = self._groups(word, lemma, starts, end, depth)
        scores = list(map(self.model.score_groups, groups))
        return starts[scores.index(max(scores))]

    def _possible_joints(self, run: str) -> Iterable[int]:
        """The places for a joint that are worth scoring. Scoring all takes as long as parsing."""
        if not self.dictionary:
            return range(1, len(run))
        ends = [run[start:] for start in range(1, len(run))]
        long_ends = ends[: -_LEAST_LISTED_PART + 1]
        known = {
            *filter(self._runs.__contains__, ends),
            *self.dictionary.forms_among(long_ends),
            *self.dictionary.lemmas_among(long_ends),
        }
        return [
            start
            for start, end in enumerate(ends, 1)
            if end in known or end[0] == "-" or run[start - 1] == "-"
        ]

    def _groups(
        self, word: TaggedForm, lemma: str, starts: Iterable[int], end: int, depth: int
    ) -> Iterator[list[Group]]:
        """The features of each of these places where the last part of `lemma[:end]` may start."""
        form, upos, details = word.form.lower(), word.upos, word.details
        after, depth = lemma[end : end + 2], min(depth, 3)
        known_sizes = [
            size for other, size in self._runs.get(lemma[:end], {}).items() if other != lemma
        ]
        for start in starts:
            left, right, is_cut = lemma[:start], lemma[start:end], start > 0
            known = f"{self._standing(left, lemma)} {self._standing(right, lemma)}"
            left_size, right_size = min(len(left), 6), min(len(right), 6)
            is_seen = len(right) in known_sizes
            groups: list[Group] = [
                (_tag_features, (is_cut, depth, upos, details, right_size)),
                (_known_features, (known, upos, left_size, right_size, is_seen, bool(known_sizes))),
                (_right_features, (is_cut, right, after)),
            ]
            if is_cut:
                # Some treebanks write the mark in place of a hyphen.
                has_hyphen = "-" in form and f"{left[-2:]}-{right[:2]}" in form
                groups += [
                    (_left_features, (left, upos)),
                    (_joint_features, (left[-1], right[:3], has_hyphen)),
                ]
            yield groups

    def _standing(self, part: str, lemma: str) -> str:
        """How many other lemmas have this part, and what it is to the dictionary."""
        users = self._runs.get(part, {})
        listing = ""
        if part and self.dictionary:
            listing = "lemma" if self.dictionary.headwords(part) else f"{part in self.dictionary:d}"
        return f"{min(len(users) - (lemma in users), 2) if part else ''}{listing}"


def _tag_features(is_cut: bool, depth: int, upos: str, details: str, right_size: int) -> Features:
    return [
        f"{_DEPTH_AND_UPOS} {is_cut:d} {upos} {min(depth, 2)}",
        f"{_DEPTH_AND_TAGS} {is_cut:d} {depth} {details}",
        f"{_RIGHT_LENGTH} {is_cut:d} {min(right_size, 4)} {depth} {details}",
    ]


def _known_features(
    known: str, upos: str, left_size: int, right_size: int, is_seen_cut: bool, is_seen_run: bool
) -> Features:
    sizes = f"{left_size} {right_size}"
    return [
        f"{_KNOWN} {known}",
        f"{_KNOWN_AND_UPOS} {known} {upos}",
        f"{_KNOWN_AND_LENGTHS} {known} {sizes}",
        f"{_LENGTHS} {sizes} {upos}",
        f"{_SEEN_CUT} {is_seen_cut:d} {is_seen_run:d} {left_size > 0:d}",
    ]


def _right_features(is_cut: bool, right: str, after: str) -> Features:
    return [f"{_RIGHT} {is_cut:d} {right}", f"{_RIGHT_AND_AFTER} {is_cut:d} {right} {after}"]


def _left_features(left: str, upos: str) -> Features:
    ends = [f"{_LEFT_END} {left[-size:]}" for size in (1, 2, 3)]
    return [f"{_LEFT} {left}", f"{_LEFT_AND_UPOS} {left} {upos}", *ends]


def _joint_features(last_letter: str, right_start: str, has_hyphen: bool) -> Features:
    return [
        f"{_JOINT} {last_letter} {right_start[0]}",
        f"{_HYPHEN} {has_hyphen} {last_letter == '-'}",
        *(f"{_RIGHT_START} {right_start[:size]}" for size in (1, 2, 3)),
    ]
