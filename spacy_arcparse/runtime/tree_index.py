"""The basic trees of a batch as the index arrays that `nn.tree_labeller` reads.

They describe each word's parent, the path in the tree between the ends of an edge, and how other
words are related to that edge. They are made in NumPy, which is quickest at such work.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, Indices
from .layout import Layout, distance_bucket

PATH_STEPS = 4  # how far up from either end of an edge the labeller looks
# The five ways in which `TreeIndex.markers` finds a word related to an edge, and 0 for none.
KINSHIPS = 6
_STEPS = np.arange(PATH_STEPS)
# By an edge's shape: a weight that falls with it, and how far the path climbs from each end.
_EARLINESS = np.arange(PATH_STEPS**2, 0, -1, dtype=np.uint8)[:, None]
_CLIMBS = np.array(np.divmod(np.arange(PATH_STEPS**2 + 1), PATH_STEPS))


class NodeIndex(NamedTuple):
    words: Array  # [words]: the node of each word
    sources: Array  # [nodes]: the node's word, or the number of words for a root or the filler
    parents: Array  # [nodes]
    links: Array  # [nodes]: the relation to the parent, and on which side that is


class EdgeIndex(NamedTuple):
    dependents: Array  # [edges], as nodes
    heads: Array  # [edges], as nodes
    shapes: Array  # [edges]: one ID for how far the path between the ends climbs from each
    links: Array  # [edges, 2 * PATH_STEPS]: along that path. Each step has its own range of IDs.
    distances: Array  # [edges]


class MarkerIndex(NamedTuple):
    """The words of each edge's sentence, any of which may be a marker in the edge's label."""

    nodes: Array  # [edges, position]
    kinships: Array  # [edges, 1, position]: how the word is kin to the edge
    distances: Array  # [edges, 1, position]
    is_padding: Array  # [edges, 1, position]


def count_links(n_deprels: int) -> int:
    """The number of link IDs: one for each relation, and for an unknown one, in each direction."""
    return 2 * (n_deprels + 1)


class TreeIndex:
    """The basic trees of a batch, joined into one tree.

    Its nodes are the batch's words, then a root for each sentence, and last a filler above the
    roots. In the methods, a word is given by its index in the batch, and a head by its position in
    the sentence, with the root at 0.
    """

    def __init__(self, heads: Indices, deprels: Indices, n_deprels: int, layout: Layout) -> None:
        """heads, deprels [words]. A deprel of -1 is an unknown relation."""
        self.layout, self.heads, self.deprels = layout, heads, deprels
        n_words, self._no_link = len(heads), count_links(n_deprels)
        nodes = np.arange(n_words + len(layout.lengths) + 1)
        words = nodes[:n_words]
        self._before_first, self._roots = words - layout.position - 1, n_words + layout.sentence
        parents = np.full(len(nodes), nodes[-1])
        parents[:n_words] = np.where(heads > 0, self._before_first + heads, self._roots)
        links = np.zeros(len(nodes), np.int64)
        links[:n_words] = 2 * deprels + 2 + (heads > layout.position)
        self.nodes = NodeIndex(words, np.minimum(nodes, n_words), parents, links)
        ancestors = [nodes]
        for _ in range(PATH_STEPS - 1):
            ancestors.append(parents[ancestors[-1]])
        self._ancestors = np.array(ancestors)  # [step, nodes], from the node itself upwards

    def edges(self, words: Indices, heads: Indices) -> EdgeIndex:
        """The features of the edges from `heads` to `words`, which are [edges] each."""
        above, no_link = self._head_nodes(words, heads), self._no_link
        # The edges are the last axis until the end, since NumPy is slow on short rows.
        ends = self._ancestors.take([words, above], axis=1)  # [step, 2, edges]
        meets = (ends[:, None, 0] == ends[None, :, 1]).reshape(PATH_STEPS**2, -1)
        # The first meeting is at the lowest common ancestor. One more shape stands for none.
        shapes = PATH_STEPS**2 - (meets * _EARLINESS).max(axis=0).astype(np.int64)
        climbs = _CLIMBS.take(shapes, axis=1)  # [2, edges]
        links = np.where(climbs >= _STEPS[:, None, None], self.nodes.links.take(ends), no_link)
        links = links.T.reshape(-1, 2 * PATH_STEPS) + np.arange(2 * PATH_STEPS) * (no_link + 1)
        distances = distance_bucket(heads - 1 - self.layout.position[words])
        return EdgeIndex(words, above, shapes, links, distances)

    def candidates(self, words: Indices, trees: Indices) -> tuple[EdgeIndex, Indices, Indices]:
        """The arguments of `score_heads` for the edges from every legal head to each of `words`.

        `trees` [words] says in which tree of the split the word's head is sought.
        """
        legal = ~self.layout.illegal_heads(1 + self.layout.longest)[words]
        owners, heads = legal.nonzero()
        places = np.full(legal.shape, len(heads))
        places[legal] = np.arange(len(heads))
        return self.edges(words[owners], heads), trees[owners, None] - 1, places

    def markers(self, words: Indices, heads: Indices) -> MarkerIndex:
        """The candidate markers of the edges from `heads` to `words`, which are [edges] each."""
        layout, parent_of = self.layout, self.nodes.parents
        offsets = np.arange(layout.longest) - layout.position[words, None]
        others = np.minimum(words[:, None] + offsets, len(layout.position) - 1)
        parents = parent_of[others]
        grandparents = parent_of[parents]
        dependent, basic_head = words[:, None], parent_of[words, None]
        kinships = np.zeros(others.shape, np.int64)
        relatives = [
            grandparents == dependent,
            grandparents == basic_head,
            parents == self._head_nodes(words, heads)[:, None],
            parents == basic_head,
            parents == dependent,
        ]
        for number, related in enumerate(relatives, 1):
            kinships[related] = number
        is_padding = ~layout.mask[layout.sentence[words], None]
        return MarkerIndex(others, kinships[:, None], distance_bucket(offsets)[:, None], is_padding)

    def _head_nodes(self, words: Indices, heads: Indices) -> Indices:
        return np.where(heads > 0, self._before_first[words] + heads, self._roots[words])
