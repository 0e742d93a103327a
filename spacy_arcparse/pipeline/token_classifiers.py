"""The tokenizer's two decisions: whether to cut at a junction, and what a token stands for."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

import regex
from spacy.lang.lex_attrs import word_shape

JOINED, APART, MULTIWORD = "joined", "apart", "multiword"
# A chunk may be cut where the kind of character changes, and between any two symbols.
_ATOMS = regex.compile(r"[\p{L}\p{M}]+|\d+|\X", regex.DOTALL)
_EPOCHS = 8
# The default choice wins unless the weights outvote it by this much.
_DEFAULT_MARGIN = 2.0
_CONTEXT_CHARACTERS = 12
_shape = lru_cache(maxsize=4096)(word_shape)

# Features, the options, the default among them, and the right one.
Sample = tuple[list[str], Sequence[str], str, str]


class Perceptron:
    """An averaged perceptron that learns corrections to a default choice."""

    def __init__(self, weights: dict[str, dict[str, float]] | None = None) -> None:
        self.weights = weights or {}

    def choose(self, features: list[str], options: Sequence[str], default: str) -> str:
        scores = dict.fromkeys(options, 0.0)
        scores[default] = _DEFAULT_MARGIN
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
        for step, (features, options, default, right) in enumerate(order):
            if (chosen := current.choose(features, options, default)) != right:
                for feature in features:
                    weights = current.weights.setdefault(feature, {})
                    for option, change in ((right, 1), (chosen, -1)):
                        weights[option] = weights.get(option, 0.0) + change
                        averaged[feature][option] += change * (1 - step / len(order))
        return cls({feature: dict(weights) for feature, weights in averaged.items()})


def junctions(chunk: str, base_cuts: Collection[int]) -> Iterator[tuple[int, list[str], str]]:
    """Each offset at which the chunk may be cut, its features, and what the base tokenizer did."""
    cuts = sorted({*base_cuts, *(atom.start() for atom in _ATOMS.finditer(chunk)), 0, len(chunk)})
    if len(cuts) == 2:
        return
    atoms = [
        "",
        "",
        *(chunk[start:end] for start, end in zip(cuts, cuts[1:], strict=False)),
        "",
        "",
    ]
    shapes = list(map(_shape, atoms))
    texts = [atom.lower() for atom in atoms]
    is_address = "@" in chunk or "://" in chunk or "www." in chunk
    for right, offset in enumerate(cuts[1:-1], 3):
        left = right - 1
        default = APART if offset in base_cuts else JOINED
        before = chunk[max(offset - _CONTEXT_CHARACTERS, 0) : offset]
        after = chunk[offset : offset + _CONTEXT_CHARACTERS]
        text_before, text, next_text, text_after = texts[left - 1 : right + 2]
        shape_before, shape, next_shape, shape_after = shapes[left - 1 : right + 2]
        features = [
            f"0 {default} {is_address}",
            f"1 {default} {text}",
            f"2 {default} {next_text}",
            f"3 {text} {next_text}",
            f"4 {text_before} {text}",
            f"5 {next_text} {text_after}",
            f"6 {default} {shape} {next_shape} {is_address}",
            f"7 {shape_before} {shape} {next_shape}",
            f"8 {shape} {next_shape} {shape_after}",
            f"9 {shape} {next_text} {shape_after}",
            f"10 {default} {shape_before} {shape} {next_shape} {shape_after}",
            f"11 {_shape(before)} {_shape(after)}",
            f"12 {before.lower()} {next_text}",
            f"13 {text} {after.lower()}",
            f"14 {before} {after}",
        ]
        yield offset, features, default


def context_features(tokens: Sequence[Sequence[str]], index: int) -> list[str]:
    """The features of the token at `index`. Each token is given in pieces."""
    earlier, before, own, after, later = (
        "".join(tokens[at]).lower() if 0 <= at < len(tokens) else ""
        for at in range(index - 2, index + 3)
    )
    views = (
        "",
        before,
        before[-1:],
        before[-2:],
        before[-3:],
        earlier,
        f"{earlier} {before[-2:]}",
        after,
        after[-2:],
        later,
    )
    return [f"{number} {own} {view}" for number, view in enumerate(views)]
