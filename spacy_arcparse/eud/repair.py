"""A legal tree from heads that may be missing or cyclic."""

from collections.abc import Mapping

import numpy as np

from ..trees.properties import find_cycle
from ..trees.spanning import chu_liu_edmonds

# The score of a proposed arc. Any other arc scores between -1 and 0, by its length, so in a
# sentence of up to 1,000 words one proposed arc outweighs all lengths together.
_PROPOSED = 1000.0


def repair_tree(proposed: Mapping[int, int], length: int, *, one_root: bool = True) -> list[int]:
    """The tree that keeps most of the proposed heads. Other words attach to a near word."""
    heads = [proposed.get(word) for word in range(1, length + 1)]
    if None not in heads and not find_cycle(heads) and (heads.count(0) == 1 or not one_root):
        return [proposed[word] for word in range(1, length + 1)]

    positions = np.arange(length + 1)
    scores = -np.abs(positions[:, None] - positions) / (length + 1)
    scores[list(proposed), list(proposed.values())] = _PROPOSED
    return chu_liu_edmonds(scores, one_root)
