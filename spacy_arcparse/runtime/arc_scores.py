"""The scores that every arc scorer gives for a chunk of sentences, and the decoders read."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array

Matrix = NDArray[np.float64]


@dataclass
class ArcScores:
    spans: list[slice]  # where each sentence's words lie
    heads: Array  # [words, head], with the root at 0 and MASKED for impossible heads
    filter: Array  # [words, head]: the scores by which arcs were kept for refinement
    label: Callable[[Array], Array]  # heads [words, choices] -> logits [words, choices, labels]
    # Each sentence's second-order scores [dependent, head, sibling], or none for a first-order
    # scorer. The sibling is the head's next child inwards. Only the head axis includes the root.
    siblings: list[Array]

    def of_sentence(self, index: int) -> tuple[Matrix, Matrix | None]:
        """One sentence's arc scores [dependent, head] and sibling scores, as the decoders take
        them: every axis has the root at 0."""
        rows = self.heads[self.spans[index]]
        matrix = np.full((len(rows) + 1, len(rows) + 1), -np.inf)
        matrix[1:] = rows[:, : len(matrix)]
        matrix.flat[:: len(matrix) + 1] = -np.inf
        if not self.siblings:
            return matrix, None
        siblings = np.zeros((len(matrix),) * 3)
        siblings[1:, :, 1:] = self.siblings[index]
        return matrix, siblings
