"""What every arc scorer returns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import accumulate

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

    def by_sentence(
        self, layout: Layout, chosen: Iterable[int] | None = None
    ) -> list[tuple[Matrix, Matrix | None]]:
        """The [dependent, head] and sibling scores of the chosen sentences, or all, on the host."""
        rows = self.heads.detach().cpu().numpy()
        starts = [0, *accumulate(layout.lengths)]
        sentences = []
        for index in range(len(layout.lengths)) if chosen is None else chosen:
            length = layout.lengths[index]
            matrix = np.empty((length + 1, length + 1))
            matrix[0] = -np.inf
            matrix[1:] = rows[starts[index] : starts[index + 1], : length + 1]
            matrix.flat[:: length + 2] = -np.inf
            siblings = (
                self.siblings[index].detach().cpu().double().numpy() if self.siblings else None
            )
            sentences.append((matrix, siblings))
        return sentences
