"""What every arc scorer returns."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from .layout import Layout

Matrix = NDArray[np.float64]


@dataclass
class ArcScores:
    # [words, head], with the root at 0 and MASKED for impossible heads.
    heads: Tensor
    # Chosen heads [words, choices] -> label logits [words, choices, labels].
    label: Callable[[Tensor], Tensor]
    # [words, head]: the scores by which arcs were kept for refinement.
    filter: Tensor | None = None
    # For each sentence [dependent, head, sibling], the sibling being the head's next child inwards.
    siblings: list[Tensor] | None = None

    def by_sentence(self, layout: Layout) -> list[tuple[Matrix, Matrix | None]]:
        """Each sentence's [dependent, head] and sibling scores, on the host, for the decoders."""
        rows = self.heads.detach().cpu().numpy()
        sentences = []
        start = 0
        for index, length in enumerate(layout.lengths):
            matrix = np.empty((length + 1, length + 1))
            matrix[0] = -np.inf
            matrix[1:] = rows[start : start + length, : length + 1]
            matrix.flat[:: length + 2] = -np.inf
            siblings = (
                self.siblings[index].detach().cpu().double().numpy() if self.siblings else None
            )
            sentences.append((matrix, siblings))
            start += length
        return sentences
