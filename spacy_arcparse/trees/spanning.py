"""Trees whose arcs may cross: the Chu-Liu-Edmonds decoder and the matrix-tree theorem."""

import numpy as np
from numpy.typing import NDArray

# No allowed arc scores further than this below its word's best one. That keeps the Laplacian
# invertible when the likeliest arcs form a cycle.
_SMALLEST_LOG_RATIO = -25.0


def chu_liu_edmonds(scores: NDArray[np.float64], one_root: bool = True) -> list[int]:
    """The heads of the best tree, or [] if there is none. O(n²).

    For one root, a node takes an arc from the root only when it has no other, which equals an
    infinite penalty on root arcs. Few sentences come here, so Numba would cost more to load than
    it saves.
    """
    size, first_head = len(scores), int(one_root)
    words = np.arange(size)
    # Nodes from `size` on are contracted cycles. Columns stay the original heads throughout.
    incoming = np.empty((2 * size, size))
    incoming[:size] = scores
    incoming[words, words] = -np.inf
    entered_word = np.arange(2 * size, dtype=np.int32).repeat(size).reshape(incoming.shape)
    outermost = words.copy()
    enclosing = [0] * (2 * size)
    chosen = [0] * (2 * size)

    node, n_nodes = 1, size
    while node < n_nodes:
        head = first_head + int(incoming[node, first_head:].argmax())
        chosen[node] = head if incoming[node, head] > -np.inf else 0
        if incoming[node, chosen[node]] == -np.inf:
            return []

        members = [node]
        while 0 < (above := int(outermost[chosen[members[-1]]])) < node:
            members.append(above)
        if above == node:
            cycle = n_nodes
            n_nodes += 1
            for member in members:
                enclosing[member] = cycle
                outermost[outermost == member] = cycle
            given_up = incoming[members, [chosen[member] for member in members]]
            gains = incoming[members] - given_up[:, None]  # [member, head]
            incoming[cycle] = np.where(outermost == cycle, -np.inf, gains.max(axis=0))
            entered_word[cycle] = entered_word[members][gains.argmax(axis=0), words]
        node += 1

    # From the outside in: an arc into a cycle replaces the arcs of the nodes that it enters.
    heads = [0] * (size - 1)
    replaced = set()
    for node in range(n_nodes - 1, 0, -1):
        if node not in replaced:
            inner = int(entered_word[node, chosen[node]])
            heads[inner - 1] = chosen[node]
            while inner != node:
                replaced.add(inner)
                inner = enclosing[inner]
    return [] if one_root and heads.count(0) != 1 else heads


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
