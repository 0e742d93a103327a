"""The basic tree as index features for the labeller, made by NumPy, which is quickest at that."""

import numpy as np

from ..arrays import Indices
from .layout import Layout, distance_bucket

PATH_STEPS = 4  # how far up from either end of an edge the labeller looks
KINSHIPS = 6


class TreeIndex:
    """Its nodes are the words of a batch, then one root a sentence, then one filler above those.

    A word is its place in the batch, and a head its position in the sentence, with the root at 0.
    """

    def __init__(self, heads: Indices, deprels: Indices, layout: Layout) -> None:
        """heads, deprels [words]; a deprel may be -1."""
        self.layout = layout
        n_words = len(heads)
        n_nodes = n_words + len(layout.lengths) + 1
        self.parents = np.full(n_nodes, n_nodes - 1)
        self.parents[:n_words] = self.node(np.arange(n_words), heads)
        # The relation to the parent, and on which side that is.
        self.links = np.zeros(n_nodes, np.int64)
        self.links[:n_words] = 2 * (deprels + 1) + (heads > layout.position)
        ancestors = [np.arange(n_nodes)]
        for _ in range(PATH_STEPS - 1):
            ancestors.append(self.parents[ancestors[-1]])
        self.ancestors = np.array(ancestors).T  # [nodes, step], from the node itself upwards

    def node(self, words: Indices, heads: Indices) -> Indices:
        """[edges]: the node of each edge's head."""
        before_first = words - self.layout.position[words] - 1
        roots = len(self.layout.position) + self.layout.sentence[words]
        return np.where(heads > 0, before_first + heads, roots)

    def paths(self, words: Indices, above: Indices, no_link: int) -> tuple[Indices, Indices]:
        """Between two nodes: the path's shape [edges], and its links [edges, 2 * PATH_STEPS]."""
        ends = self.ancestors[np.array([words, above]).T]  # [edges, 2, step]
        meets = (ends[:, 0, :, None] == ends[:, 1, None, :]).reshape(-1, PATH_STEPS**2)
        # The first meeting is at the lowest common ancestor. One more shape stands for none.
        shapes = np.where(meets.any(axis=1), meets.argmax(axis=1), PATH_STEPS**2)
        climbs = np.array(divmod(shapes, PATH_STEPS)).T
        links = np.where(np.arange(PATH_STEPS) <= climbs[:, :, None], self.links[ends], no_link)
        return shapes, links.reshape(-1, 2 * PATH_STEPS)

    def candidates(self, words: Indices, heads: Indices) -> tuple[Indices, Indices, Indices]:
        """[edges, position] each: the sentence's words, how they are kin to the edge, how far."""
        layout = self.layout
        offsets = np.arange(layout.longest) - layout.position[words, None]
        others = np.minimum(words[:, None] + offsets, len(layout.position) - 1)
        parents, grandparents = self.parents[others], self.ancestors[others, 2]
        dependent, basic_head = words[:, None], self.parents[words, None]
        kinship = np.zeros_like(others)
        relatives = [
            grandparents == dependent,
            grandparents == basic_head,
            parents == self.node(words, heads)[:, None],
            parents == basic_head,
            parents == dependent,
        ]
        for number, related in enumerate(relatives, 1):
            kinship[related] = number
        return others, kinship, distance_bucket(offsets)
