"""The best tree, the marginals, and all trees in order of their score, with either decoder.

`projective` chooses the decoder: Eisner's if it is true, and else Chu-Liu-Edmonds, which ignores
`siblings`.

The projective algorithms are imported where they are called, because Numba is slow to load, and
comes only with the [train] extra.
"""

import heapq
import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from .properties import is_tree
from .spanning import chu_liu_edmonds, spanning_marginals

Scores = NDArray[np.float64]
_Arc = tuple[int, int]  # dependent, head


def best_tree(scores: Scores, projective: bool, siblings: Scores | None = None) -> list[int]:
    """The heads of the best tree with one root, or [] if the forbidden arcs leave none."""
    if projective:
        from .projective import eisner

        return eisner(scores, siblings).tolist()
    # If cycles are ignored, the best heads with one root are each word's best other word, except
    # for the word that gains most by being the root. Nearly always they make a tree.
    heads = scores[1:, 1:].argmax(axis=1) + 1
    best = scores[np.arange(1, len(scores)), heads]
    if best.min() > -np.inf and (gains := scores[1:, 0] - best).max() > -np.inf:
        heads[gains.argmax()] = 0
        if is_tree(greedy := heads.tolist()):
            return greedy
    # Asking for one root contracts the whole sentence, and most best trees have one anyway.
    if (free := chu_liu_edmonds(scores, one_root=False)).count(0) == 1:
        return free
    return chu_liu_edmonds(scores)


def marginals(
    scores: Scores, projective: bool, siblings: Scores | None = None
) -> tuple[float, Scores, Scores | None]:
    """The log partition function, and the marginals of arcs and, if they are scored, siblings."""
    if not projective:
        return *spanning_marginals(scores), None
    from .projective import projective_marginals

    total, of_arcs, of_siblings = projective_marginals(scores, siblings)
    return total, of_arcs, None if siblings is None else of_siblings


def sibling_triples(heads: Sequence[int]) -> list[tuple[int, int, int]]:
    """(dependent, head, sibling) for each word that has a sibling between it and its head."""
    triples = []
    latest: dict[tuple[int, bool], int] = {}
    for word, head in enumerate(heads, 1):
        if earlier := latest.get((head, word > head)):
            triples.append((word, head, earlier) if word > head else (earlier, head, word))
        latest[head, word > head] = word
    return triples


def _tree_score(heads: Sequence[int], scores: Scores, siblings: Scores | None = None) -> float:
    total = float(scores[np.arange(1, len(scores)), heads].sum())
    if siblings is not None:
        total += float(sum(siblings[triple] for triple in sibling_triples(heads)))
    return total


def force_arc(scores: Scores, dependent: int, head: int) -> None:
    """Forbid, in place, every other head of `dependent`."""
    scores[dependent, :head] = scores[dependent, head + 1 :] = -np.inf


def ranked_trees(
    scores: Scores,
    projective: bool,
    siblings: Scores | None = None,
    rivals: Sequence[Sequence[int]] = (),
) -> Iterator[tuple[float, list[int]]]:
    """Every tree with its score, best first. No two words of a group in `rivals` share a head.

    This is Lawler's method: the trees left after each one are cut into disjoint sets, each
    defined by some forced and some forbidden arcs, and the decoder finds the best of each set.
    """
    queue: list[tuple[float, int, list[int], list[_Arc], list[_Arc]]] = []
    arrival = itertools.count()

    def add_best(forced: list[_Arc], forbidden: list[_Arc]) -> None:
        narrowed = scores.copy()
        for arc in forced:
            force_arc(narrowed, *arc)
        for arc in forbidden:
            narrowed[arc] = -np.inf
        if heads := best_tree(narrowed, projective, siblings):
            cost = -_tree_score(heads, scores, siblings)
            heapq.heappush(queue, (cost, next(arrival), heads, forced, forbidden))

    add_best([], [])
    while queue:
        cost, _, heads, forced, forbidden = heapq.heappop(queue)
        arcs = _clashing_arcs(heads, rivals)
        if not arcs:
            yield -cost, heads
            arcs = sorted(set(enumerate(heads, 1)) - set(forced))
        for index, arc in enumerate(arcs):
            add_best(forced + arcs[:index], [*forbidden, arc])


def _clashing_arcs(heads: Sequence[int], rivals: Sequence[Sequence[int]]) -> list[_Arc]:
    """Two arcs that give rivals the same head, or [] if the tree has none."""
    for group in rivals:
        for first, second in itertools.combinations(group, 2):
            if heads[first - 1] == heads[second - 1]:
                return [(first, heads[first - 1]), (second, heads[second - 1])]
    return []
