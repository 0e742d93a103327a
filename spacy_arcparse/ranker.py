"""A log-linear model that picks one of several candidates, each a list of features.

The tokenizer and the lemmatizer make all their learned decisions with it. A feature is a string,
and a candidate's score is the sum of its features' weights. Training is full-batch gradient descent
in NumPy, so it needs no PyTorch and draws no random numbers.

Pipelines store the weights by feature string. So a feature's text must never change: its weight
would be ignored without any error. Most features start with a short key, and each model has a table
of constants that names its keys.

Making the strings takes longer than scoring them. So where the same facts come again and again, a
model describes a candidate by *groups* of features, and each group's score is kept.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count, repeat
from typing import NamedTuple

import numpy as np

Features = Sequence[str]
# A function that makes features, and the facts to call it with, which are plain hashable values.
Group = tuple[Callable[..., Features], tuple]
_KEPT_SCORES = 16_000  # for each function of a group
_STEPS = 100  # of gradient descent, each over all the training examples
_LEARN_RATE, _MOMENTUM = 0.2, 0.9
_RESOLUTION = 20  # weights are stored as whole twentieths, and most round to nothing


class Choice(NamedTuple):
    """A training example: the candidates, and the index of the right one."""

    candidates: Sequence[Features]
    gold: int


class Ranker:
    def __init__(self, weights: dict[str, int] | None = None) -> None:
        self.weights = weights or {}
        self._group_scores: dict[Callable[..., Features], dict[tuple, int]] = defaultdict(dict)

    def score(self, features: Features) -> int:
        """The sum of the features' weights, in the whole units in which they are stored."""
        return sum(map(self.weights.get, features, repeat(0)))

    def score_groups(self, groups: Iterable[Group]) -> int:
        """The `score` of the groups' features, which are made only for facts that are new."""
        total = 0
        for make_features, facts in groups:
            kept = self._group_scores[make_features]
            if (score := kept.get(facts)) is None:
                if len(kept) >= _KEPT_SCORES:
                    kept.clear()
                score = kept[facts] = self.score(make_features(*facts))
            total += score
        return total

    def log_odds(self, groups: Iterable[Group]) -> float:
        return self.score_groups(groups) / _RESOLUTION

    def best(self, candidates: Sequence[Features]) -> int:
        """The index of the candidate with the highest score. A tie goes to the first."""
        scores = list(map(self.score, candidates))
        return scores.index(max(scores))

    @classmethod
    def trained(cls, choices: Sequence[Choice], penalty: float = 0.4) -> "Ranker":
        """Fit by maximum likelihood, with this L2 `penalty` on the weights."""
        if not (choices := [choice for choice in choices if len(choice.candidates) > 1]):
            return cls()
        ids: dict[str, int] = defaultdict(count().__next__)
        candidates = [candidate for choice in choices for candidate in choice.candidates]
        # An entry is one feature of one candidate.
        features = np.fromiter((ids[name] for names in candidates for name in names), np.int64)
        owners = np.arange(len(candidates)).repeat(list(map(len, candidates)))  # [entries]
        sizes = np.array([len(choice.candidates) for choice in choices])
        starts = sizes.cumsum() - sizes  # [choices]
        gold = starts + [choice.gold for choice in choices]

        weights, velocity, squares = np.zeros((3, len(ids)))
        for _ in range(_STEPS):
            scores = np.bincount(owners, weights[features], len(candidates))
            errors = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
            errors /= np.add.reduceat(errors, starts).repeat(sizes)
            errors[gold] -= 1
            gradient = np.bincount(features, errors[owners], len(ids)) + penalty * weights
            # AdaGrad with momentum: rare features take steps as long as common ones.
            squares += gradient**2
            velocity = _MOMENTUM * velocity + gradient / np.sqrt(squares + 1)
            weights -= _LEARN_RATE * velocity
        rounded = zip(ids, (_RESOLUTION * weights).round().astype(int).tolist(), strict=True)
        return cls({name: weight for name, weight in sorted(rounded) if weight})


def features_of(groups: Iterable[Group]) -> list[str]:
    """All the features of the groups, as training needs them."""
    return [feature for make_features, facts in groups for feature in make_features(*facts)]


def yes_or_no(features: Features, is_yes: bool) -> Choice:
    """A training example for a binary model, whose `score` is then above 0 for yes."""
    return Choice(((), features), int(is_yes))
