"""The parser's labels, and the rule that a head has at most one subject and one object."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import copy

import numpy as np
from numpy.typing import NDArray

from ...arrays import UNKNOWN, Indices
from ...trees.pseudo_projective import plain_label

_SUBJECT, _OBJECT, _OTHER = range(3)
# Subtypes such as nsubj:outer may stand beside a plain subject.
_ROLES = {"nsubj": _SUBJECT, "csubj": _SUBJECT, "obj": _OBJECT}


class LabelSet:
    """The network's labels, ROOT first. The `untrained` ones are never predicted.

    With the pseudo-projective transform, several `names` are marked versions of one `plain` label.
    """

    def __init__(self, names: Sequence[str], untrained: Sequence[str] = ()) -> None:
        self.names = list(names)
        self.ids = {name: index for index, name in enumerate(names)}
        self.plain = list(dict.fromkeys(map(plain_label, names)))
        self.plain_ids = {name: index for index, name in enumerate(self.plain)}
        # What a parse's labels count into: the plain ones, and then any that only the user has.
        self.written, self.written_ids = self.plain, self.plain_ids
        self.is_marked = self.plain != self.names
        self.untrained = [self.ids[name] for name in untrained]

    def including(self, fixed: Iterable[str]) -> "LabelSet":
        """The same set, in which the labels that the user has fixed can be written too."""
        if not (new := set(fixed) - self.plain_ids.keys()):
            return self
        wider = copy(self)
        wider.written = self.plain + sorted(new)
        wider.written_ids = {name: index for index, name in enumerate(wider.written)}
        return wider

    def to_names(self, ids: Indices) -> list[str]:
        return list(map(self.written.__getitem__, ids.tolist()))

    def to_ids(self, names: Iterable[str]) -> Indices:
        return np.array(list(map(self.written_ids.__getitem__, names)))

    def id_of(self, name: str) -> int:
        """The class of a label, or UNKNOWN. A label whose marks the network lacks is learned
        without them."""
        return self.ids.get(name, self.ids.get(plain_label(name), UNKNOWN))

    def merge_marked(self, probabilities: NDArray[np.float64]) -> NDArray[np.float64]:
        """Add up the marked versions of each label: [words, label] -> [words, plain label]."""
        if not self.is_marked:
            return probabilities
        columns = [self.plain_ids[plain_label(name)] for name in self.names]
        return probabilities @ np.eye(len(self.plain))[columns]


def exclusive_groups(labels: Mapping[int, str]) -> list[list[int]]:
    """The groups of words that, with these labels, must all have different heads."""
    groups = [
        [word for word, label in labels.items() if _ROLES.get(label) == role]
        for role in (_SUBJECT, _OBJECT)
    ]
    return [group for group in groups if len(group) > 1]


def make_arguments_unique(
    heads: Sequence[int],
    labels: Sequence[str],
    probabilities: NDArray[np.float64],
    names: Sequence[str],
    fixed: Mapping[int, str],
) -> list[str]:
    """The likeliest labels that give no head two subjects or two objects.

    `probabilities` is [word, label], with the labels in the order of `names`. The words in `fixed`
    count from 1, and take up the roles that their fixed labels have.
    """
    chosen = list(labels)
    families = defaultdict(list)
    for word, head in enumerate(heads, 1):
        families[head].append(word)
    roles = np.array([_ROLES.get(name, _OTHER) for name in names])
    for family in families.values():
        if not exclusive_groups({word: fixed.get(word, labels[word - 1]) for word in family}):
            continue
        taken = {_ROLES.get(fixed[word]) for word in family if word in fixed}
        free = [word - 1 for word in family if word not in fixed]
        by_role = np.where(
            roles == np.arange(3)[:, None], np.log(probabilities[free] + 1e-30)[:, None], -np.inf
        )
        by_role[:, :, 0] = -np.inf  # ROOT
        best = by_role.max(axis=2)  # [free word, role]
        gains = best - best[:, [_OTHER]]
        holders = _best_holders(gains, taken)
        for place, word in enumerate(free):
            role = holders.index(place) if place in holders else _OTHER
            chosen[word] = names[by_role[place, role].argmax()]
    return chosen


def _best_holders(gains: NDArray[np.float64], taken: set[int | None]) -> tuple[int | None, ...]:
    """The words that become the subject and the object, with None for a role that stays unfilled.

    `gains` [word, role] is the log probability that a word gains by having a role instead of none.
    """
    # Only the two words that gain most from a role can get it.
    candidates = [
        [None] if role in taken else [None, *np.argsort(-gains[:, role])[:2].tolist()]
        for role in (_SUBJECT, _OBJECT)
    ]

    def gain(pair: tuple[int | None, ...]) -> float:
        return sum(gains[word, role] for role, word in enumerate(pair) if word is not None)

    pairs = itertools.product(*candidates)
    return max((pair for pair in pairs if pair[0] is None or pair[0] != pair[1]), key=gain)
