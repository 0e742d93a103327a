"""The pseudo-projective transform (Nivre and Nilsson 2005), in its head-and-path form.

A lifted arc is labelled `own↑head's`, and each arc on the way down to the true head gets `↓`.
"""

from collections.abc import Collection, Sequence

from .properties import ancestors, nonprojective_words

_LIFTED = "↑"
_ON_PATH = "↓"


def plain_label(label: str) -> str:
    """The label without the marks of this transform."""
    return label.rstrip(_ON_PATH).partition(_LIFTED)[0]


def lift(heads: Sequence[int], labels: Sequence[str]) -> tuple[list[int], list[str]]:
    """Raise crossing arcs, shortest first, until the tree is projective. Returns the new heads and
    the marked labels."""
    lifted = list(heads)
    passed = set()
    while crossing := nonprojective_words(lifted):
        word = min(crossing, key=lambda word: abs(word - lifted[word - 1]))
        passed.add(lifted[word - 1])
        lifted[word - 1] = lifted[lifted[word - 1] - 1]
    marked = [
        label
        + (_LIFTED + labels[head - 1] if head != new_head else "")
        + (_ON_PATH if word in passed else "")
        for word, (label, head, new_head) in enumerate(zip(labels, heads, lifted, strict=True), 1)
    ]
    return lifted, marked


def restore(
    heads: Sequence[int], labels: Sequence[str], fixed: Collection[int] = ()
) -> tuple[list[int], list[str]]:
    """Lower each lifted arc, except those of the `fixed` words. Returns the heads, which always
    make a tree, and the labels without their marks."""
    restored = list(heads)
    plain = [plain_label(label) for label in labels]
    words = range(1, len(heads) + 1)
    waiting = [word for word in words if _LIFTED in labels[word - 1] and word not in fixed]

    def true_head(word: int, on_path_only: bool) -> int | None:
        wanted = labels[word - 1].rstrip(_ON_PATH).partition(_LIFTED)[2]
        ranked = []
        for other in words:
            if plain[other - 1] != wanted:
                continue
            chain = [other, *ancestors(restored, other)]
            if word in chain or restored[word - 1] not in chain[1:]:
                continue
            path = chain[: chain.index(restored[word - 1])]
            unmarked = sum(not labels[step - 1].endswith(_ON_PATH) for step in path)
            goes_on = any(
                restored[child - 1] == other and labels[child - 1].endswith(_ON_PATH)
                for child in words
            )
            if not (on_path_only and unmarked):
                ranked.append((unmarked, goes_on, len(path), abs(other - word), other))
        return min(ranked)[-1] if ranked else None

    # A path may run through an arc that is itself lifted, so sure cases go first, twice over.
    for on_path_only in (True, True, False):
        for word in list(waiting):
            if head := true_head(word, on_path_only):
                restored[word - 1] = head
                waiting.remove(word)
    return restored, plain
