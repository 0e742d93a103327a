"""Questions about a list of heads: whether it is a tree, and where it has cycles or crossing
arcs."""

from collections.abc import Iterator, Sequence
from operator import itemgetter


def find_cycle(heads: Sequence[int | None]) -> list[int]:
    """The words of one cycle, in order from its first word, or []. None is an unknown head."""
    reached_from = [0] * (len(heads) + 1)
    for start in range(1, len(heads) + 1):
        path = []
        word: int | None = start
        while word and not reached_from[word]:
            reached_from[word] = start
            path.append(word)
            word = heads[word - 1]
        if word and reached_from[word] == start:
            cycle = path[path.index(word) :]
            first = cycle.index(min(cycle))
            return cycle[first:] + cycle[:first]
    return []


def is_tree(heads: Sequence[int]) -> bool:
    """Whether there is exactly one root and no cycle."""
    if heads.count(0) != 1:
        return False
    # Each round doubles the steps upwards. Only a cycle keeps a word from arriving at the root.
    above: Sequence[int] = [0, *heads]
    for _ in range(len(heads).bit_length()):
        if not any(above := itemgetter(*above)(above)):
            return True
    return False


def ancestors(heads: Sequence[int], word: int) -> Iterator[int]:
    """The words above `word`, nearest first. There must be no cycle."""
    while word := heads[word - 1]:
        yield word


def nonprojective_words(heads: Sequence[int]) -> list[int]:
    """The words whose arc spans a word that their head does not dominate."""
    above = [{0, *ancestors(heads, word)} for word in range(1, len(heads) + 1)]
    return [
        word
        for word, head in enumerate(heads, 1)
        if any(
            head not in above[inner - 1] for inner in range(min(word, head) + 1, max(word, head))
        )
    ]
