"""A linear classifier over features that are strings."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

_EPOCHS = 8
# The default choice wins unless the weights outvote it by this much.
DEFAULT_MARGIN = 2.0


class Sample(NamedTuple):
    features: list[str]
    options: Sequence[str]
    default: str
    gold: str


class Perceptron:
    """An averaged perceptron that learns corrections to a default choice."""

    def __init__(self, weights: dict[str, dict[str, float]] | None = None) -> None:
        self.weights = weights or {}

    def choose(self, features: list[str], options: Sequence[str], default: str) -> str:
        scores = dict.fromkeys(options, 0.0)
        scores[default] = DEFAULT_MARGIN
        for weights in filter(None, map(self.weights.get, features)):
            for option, weight in weights.items():
                if option in scores:
                    scores[option] += weight
        return max(scores, key=scores.__getitem__)

    @classmethod
    def trained(cls, samples: list[Sample]) -> "Perceptron":
        current = cls()
        # An update counts in the average for the share of the steps that come after it.
        averaged: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        order = samples * _EPOCHS
        random.Random(0).shuffle(order)
        for step, (features, options, default, gold) in enumerate(order):
            if (chosen := current.choose(features, options, default)) != gold:
                for feature in features:
                    weights = current.weights.setdefault(feature, {})
                    for option, change in ((gold, 1), (chosen, -1)):
                        weights[option] = weights.get(option, 0.0) + change
                        averaged[feature][option] += change * (1 - step / len(order))
        return cls({feature: dict(weights) for feature, weights in averaged.items()})
