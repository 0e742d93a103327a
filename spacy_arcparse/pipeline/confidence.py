"""Calibration: a logistic regression from a model's probabilities to the chance of being right.

A pipe keeps the weights for each kind of confidence under its name in `cfg["calibration"]`. The
parser applies "head" and "dep" in parser/results.py, and the splitter "basic" and "further" in
splitter/writing.py. jobs/calibration.py fits them, and must give `fit_calibration` the same
probabilities, in the same order, as the pipe gives `calibrated`.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

_EPSILON = 1e-7  # keeps the logits of 0 and 1 finite
_NEWTON_STEPS = 30  # a fixed number, in place of a test for convergence


def calibrated(weights: Sequence[float] | None, *probabilities: ArrayLike) -> NDArray[np.float64]:
    """The chance that each item is right, given one or more of the model's probabilities for it.

    `weights` come from `fit_calibration`. Without them, the first probabilities are returned as
    they are. An item whose first probability is exactly 1 stays certain.
    """
    given = np.array(probabilities, np.float64)  # [inputs, items]
    if weights is None:
        return given[0]
    *slopes, bias = weights
    terms = (slope * logits for slope, logits in zip(slopes, _logit(given), strict=True))
    chances = _sigmoid(sum(terms, np.full(given.shape[1:], bias)))
    chances[given[0] == 1] = 1
    return chances


def fit_calibration(right: ArrayLike, *probabilities: ArrayLike) -> list[float]:
    """The weights for `calibrated`: a slope for the logit of each input, and then a bias.

    They are found by Newton's method. A small penalty pulls them towards the weights that leave the
    first probabilities unchanged, so that few or flawless data do no harm.
    """
    features, targets = _features(probabilities), np.asarray(right, np.float64)
    unchanged = np.eye(features.shape[1])[0]
    weights = np.zeros_like(unchanged)
    for _ in range(_NEWTON_STEPS):
        predicted = _sigmoid(features @ weights)
        gradient = features.T @ (predicted - targets) + weights - unchanged
        curvature = (features.T * predicted * (1 - predicted)) @ features + np.eye(len(weights))
        weights -= np.linalg.solve(curvature, gradient)
    return weights.tolist()


def _features(probabilities: Sequence[ArrayLike]) -> NDArray[np.float64]:
    """[items, 1 + inputs]: the logit of each input, then a constant."""
    logits = _logit(np.asarray(probabilities))
    return np.concatenate([logits, np.ones((1, logits.shape[1]))]).T


def _logit(probabilities: ArrayLike) -> NDArray[np.float64]:
    clipped = np.minimum(np.maximum(probabilities, _EPSILON, dtype=np.float64), 1 - _EPSILON)
    return np.log(clipped / (1 - clipped))


def _sigmoid(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    return 0.5 + 0.5 * np.tanh(logits / 2)
