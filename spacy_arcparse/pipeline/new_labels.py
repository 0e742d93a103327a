"""Where the weights of a trained pipe's new labels start.

Each new label starts as a copy of the old label that the pipe predicts in its place. A small step
then tells the two apart. Starting from zero, it would need large steps, and would take words from
unrelated labels.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from os.path import commonprefix
from typing import TypeVar

from spacy.tokens import Token
from spacy.training import Example

_Label = TypeVar("_Label", bound=Sequence[str])  # a string, or a tag in columns


def confusions(
    examples: Iterable[Example], label_of: Callable[[Token], _Label]
) -> Counter[tuple[_Label, _Label]]:
    """How often each gold label meets each predicted one."""
    return Counter(
        (label_of(gold), label_of(guess))
        for example in examples
        for gold, guess in zip(example.reference, example.predicted, strict=True)
    )


def likest(
    new: Sequence[_Label], known: Sequence[_Label], confused: Counter[tuple[_Label, _Label]]
) -> list[int]:
    """For each new label, the index of the known label that is most often predicted in its place,
    or else of the one that is nearest by name."""

    def nearness(label: _Label, other: _Label) -> tuple[int, int, int]:
        return confused[label, other], len(commonprefix([tuple(label), tuple(other)])), -len(other)

    return [max(range(len(known)), key=lambda at: nearness(label, known[at])) for label in new]
