"""Trees whose arcs may cross: the Chu-Liu-Edmonds decoder and the matrix-tree theorem."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

# Keeps the Laplacian invertible when the likeliest arcs form a cycle.
_SMALLEST_LOG_RATIO = -25.0


@njit(cache=True)
def chu_liu_edmonds(scores: NDArray[np.float64], one_root: bool = True) -> NDArray[np.int64]:
    """The heads of the best tree, or an empty array if there is none. O(n²).

    For one root, a node takes an arc from the root only when it has no other, which equals an
    infinite penalty on root arcs.
    """
    size = len(scores)
    # Nodes from `size` on are contracted cycles. Columns stay the original heads throughout.
    incoming = np.full((2 * size, size), -np.inf)
    incoming[:size] = scores
    entered_word = np.empty((2 * size, size), np.int32)
    for word in range(size):
        entered_word[word] = word
    outermost = np.arange(size)
    enclosing = np.zeros(2 * size, np.int64)
    chosen = np.zeros(2 * size, np.int64)

    node, n_nodes = 1, size
    while node < n_nodes:
        best_score = -np.inf if one_root else incoming[node, 0]
        for head in range(1, size):
            if outermost[head] != node and incoming[node, head] > best_score:
                chosen[node], best_score = head, incoming[node, head]
        if incoming[node, chosen[node]] == -np.inf:
            return np.empty(0, np.int64)

        member = outermost[chosen[node]]
        while 0 < member < node:
            member = outermost[chosen[member]]
        if member == node:
            cycle = n_nodes
            n_nodes += 1
            while not enclosing[member]:
                enclosing[member] = cycle
                for head in range(size):
                    gain = incoming[member, head] - incoming[member, chosen[member]]
                    if gain > incoming[cycle, head]:
                        incoming[cycle, head] = gain
                        entered_word[cycle, head] = entered_word[member, head]
                member = outermost[chosen[member]]
            for word in range(1, size):
                if enclosing[outermost[word]]:
                    outermost[word] = cycle
        node += 1

    # From the outside in: an arc into a cycle replaces the arcs of the nodes that it enters.
    heads = np.zeros(size - 1, np.int64)
    replaced = np.zeros(n_nodes, np.bool_)
    for node in range(n_nodes - 1, 0, -1):
        if not replaced[node]:
            inner = np.int64(entered_word[node, chosen[node]])
            heads[inner - 1] = chosen[node]
            while inner != node:
                replaced[inner] = True
                inner = enclosing[inner]
    if one_root and (heads == 0).sum() != 1:
        return np.empty(0, np.int64)
    return heads


def spanning_marginals(scores: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
    """The log partition function over one-root trees, and each arc's marginal (Koo et al. 2007)."""
    rows = scores[1:].copy()  # [word, head]
    np.fill_diagonal(rows[:, 1:], -np.inf)
    peaks = rows.max(axis=1, keepdims=True)
    weights = np.exp(np.maximum(rows - peaks, _SMALLEST_LOG_RATIO)) * np.isfinite(rows)
    from_root, from_words = weights[:, 0], weights[:, 1:]
    laplacian = np.diag(from_words.sum(axis=1)) - from_words
    laplacian[:, 0] = from_root
    marginals = np.zeros_like(scores)
    sign, log_determinant = np.linalg.slogdet(laplacian)
    if sign <= 0:
        return -np.inf, marginals

    gradient = np.linalg.inv(laplacian).T
    marginals[1:, 0] = from_root * gradient[:, 0]
    gradient[:, 0] = 0
    marginals[1:, 1:] = from_words * (np.diag(gradient)[:, None] - gradient)
    return float(log_determinant + peaks.sum()), marginals.clip(0, 1)
