"""A linear classifier over features that are strings."""

from collections.abc import Sequence

# The default choice wins unless the weights outvote it by this much.
DEFAULT_MARGIN = 2.0


class Perceptron:
    """The stored weights of an averaged perceptron, which correct a default choice."""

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
