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
    entered_word = {}  # for a cycle, [head]: the word at which the arc from each head enters it
    outermost = list(range(size))
    words_in = {word: [word] for word in outermost}
    enclosing = [0] * (2 * size)
    chosen = _best_heads(incoming[:size], first_head)
    if -np.inf in incoming[words, chosen][1:]:
        return []

    node = 1
    while node < len(chosen):
        members = [node]
        while 0 < (above := outermost[chosen[members[-1]]]) < node:
            members.append(above)
        if above == node:
            cycle = len(chosen)
            words_in[cycle] = [word for member in members for word in words_in.pop(member)]
            for member in members:
                enclosing[member] = cycle
            for word in words_in[cycle]:
                outermost[word] = cycle
            given_up = incoming[members, [chosen[member] for member in members]]
            gains = incoming[members] - given_up[:, None]  # [member, head]
            best = gains.argmax(axis=0)
            incoming[cycle] = gains[best, words]
            incoming[cycle, words_in[cycle]] = -np.inf
            entered_word[cycle] = np.array(members)[best]
            for place, member in enumerate(members):
                if member >= size:
                    np.copyto(entered_word[cycle], entered_word[member], where=best == place)
            chosen += _best_heads(incoming[cycle : cycle + 1], first_head)
            if incoming[cycle, chosen[cycle]] == -np.inf:
                return []
        node += 1

    # From the outside in: an arc into a cycle replaces the arcs of the nodes that it enters.
    heads = [0] * (size - 1)
    replaced = set()
    for node in range(len(chosen) - 1, 0, -1):
        if node not in replaced:
            inner = node if node < size else int(entered_word[node][chosen[node]])
            heads[inner - 1] = chosen[node]
            while inner != node:
                replaced.add(inner)
                inner = enclosing[inner]
    return [] if one_root and heads.count(0) != 1 else heads


def _best_heads(incoming: NDArray[np.float64], first_head: int) -> list[int]:
    """For each row of `incoming` [nodes, head], its best head from `first_head` on, or else 0."""
    if not first_head:
        return incoming.argmax(axis=1).tolist()
    heads = incoming[:, first_head:].argmax(axis=1) + first_head
    return (heads * (incoming[np.arange(len(heads)), heads] > -np.inf)).tolist()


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
