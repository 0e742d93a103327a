"""Telling the user of a label, tag or feature that a pattern names and the corpus lacks.

Such a pattern finds nothing, and its 0 would look like a result.
"""

import warnings
from collections import Counter
from collections.abc import Collection, Iterable
from difflib import get_close_matches

from ..errors import InputWarning
from .part import Part
from .pattern import Pattern

_TAGS = ("upos", "xpos")
# A warning suggests at most this many names, each with at least this ratio of difflib's.
_MOST_SUGGESTIONS, _LEAST_LIKENESS = 3, 0.5


class Advice:
    """The warnings about one pattern. Call `see` with each part of the corpus, and then `warn`."""

    def __init__(self, pattern: Pattern) -> None:
        self._attributes = [own for own in pattern.attributes if own.value.written]
        links = pattern.relations.all_links()
        self._labels = [link.label for link in links if link.label and link.label.written]
        self._seen: dict[str, set[str]] = {name: set() for name in (*_TAGS, "feats", "label")}
        self._contractions: Counter[str] = Counter()

    def see(self, part: Part) -> None:
        names = {"feats" if own.is_feature else own.name for own in self._attributes}
        for name in names & self._seen.keys():
            self._seen[name].update(filter(None, part.column(name).values.to_pylist()))
        if self._labels:
            self._seen["label"].update(filter(None, part.edges.labels.values.to_pylist()))
        if forms := {own.value.literal for own in self._attributes if own.name == "form"}:
            self._contractions.update(form for _, form in part.multiword_tokens if form in forms)

    def warn(self) -> None:
        for label in self._labels:
            if not any(map(label.fits, self._seen["label"])):
                warn_of_missing("label", label.written or "", self._seen["label"])
        features = [own.partition("=") for feats in self._seen["feats"] for own in feats.split("|")]
        for attribute in self._attributes:
            name, written = attribute.name, attribute.value.written or ""
            if name in _TAGS and written not in self._seen[name]:
                warn_of_missing(name, written, self._seen[name])
            elif attribute.is_feature and not any(map(attribute.fits, self._seen["feats"])):
                values = {value for own, _, value in features if own == name}
                if values:
                    warn_of_missing(name, written, values)
                else:
                    warn_of_missing("feature", name, {own for own, _, _ in features})
        for form, count in self._contractions.items():
            _warn(
                f"{form!r} is a contraction of several words in {count:,} places, which "
                f"{{form:{form}}} does not find; {{token:{form}}} does"
            )


def warn_of_missing(kind: str, wanted: str, present: Collection[str]) -> None:
    """Warn that the corpus lacks `wanted`, and suggest the most similar of the `present` values."""
    message = f"the corpus has no {kind} {wanted!r}"
    if nearest := _nearest(wanted, present):
        message += f"; the nearest: {', '.join(map(repr, nearest))}"
    _warn(message)


def _nearest(wanted: str, present: Iterable[str]) -> list[str]:
    by_lower = {own.lower(): own for own in sorted(present)}
    if wanted.lower() in by_lower:
        return [by_lower[wanted.lower()]]
    similar = get_close_matches(wanted.lower(), by_lower, _MOST_SUGGESTIONS, _LEAST_LIKENESS)
    return [by_lower[own] for own in similar]


def _warn(message: str) -> None:
    warnings.warn(f"warning: {message}", InputWarning, stacklevel=1)
