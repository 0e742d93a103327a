r"""A tree as a tag of brackets for each word (Strzyz et al. 2019).

`<` opens an arc at a dependent and `\` closes it at its head; `/` opens one at a head and `>`
closes it at its dependent. A `*` moves a bracket to the second plane, so that its arc may cross
those of the first, and `^` marks a root.

In the `published` form the tags are shifted: the brackets that a word opens stand in the next
word's tag, which ties facts about two words into one tag.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import compress, count

_BRACKET = re.compile(r"[<\\/>^]\*?")
_PLANES = ("", "*")
_OPENER_OF = {"\\": "<", ">": "/"}


def assign_planes(heads: Mapping[int, int], planes: int = 2) -> dict[int, int]:
    """The plane of each word's arc, shortest arcs first. An arc that fits none is left out."""
    assigned = {}
    # By plane and direction: only arcs that point the same way get in each other's way.
    spans: dict[tuple[int, bool], list[tuple[int, int]]] = defaultdict(list)
    for word in sorted(heads, key=lambda word: abs(word - heads[word])):
        head = heads[word]
        left, right = min(word, head), max(word, head)
        if not head or right - left == 1:
            assigned[word] = 0
            continue
        if head == word:  # brackets cannot encode a loop
            continue
        for plane in range(planes):
            others = spans[plane, head < word]
            if not any(a < left < b < right or left < a < right < b for a, b in others):
                others.append((left, right))
                assigned[word] = plane
                break
    return assigned


def encode(heads: Mapping[int, int], length: int, *, published: bool = False) -> list[str]:
    """The tags of the words 1 to `length`. Published tags are shifted, use one plane, and have no
    `^`."""
    opens: list[list[str]] = [[] for _ in range(length + 1)]
    closes: list[list[str]] = [[] for _ in range(length + 1)]
    planes = dict.fromkeys(heads, 0) if published else assign_planes(heads)
    for word, plane in planes.items():
        head, mark = heads[word], _PLANES[plane]
        if head > word:
            opens[word].append("<" + mark)
            closes[head].append("\\" + mark)
        elif head:
            opens[head].append("/" + mark)
            closes[word].append(">" + mark)
        elif not published:
            closes[word].append("^")
    words = range(1, length + 1)
    if published:
        return ["".join(sorted(opens[word - 1])[::-1] + sorted(closes[word])) for word in words]
    return ["".join(sorted(closes[word]) + sorted(opens[word])) for word in words]


def decode(tags: Sequence[str], *, published: bool = False) -> dict[int, int]:
    """The head of each word whose bracket finds a partner. Any tags are accepted."""
    heads: dict[int, int] = {}
    stacks: dict[str, list[int]] = defaultdict(list)
    for word in compress(count(1), tags):  # most tags of a further tree are empty
        for bracket in _brackets(tags[word - 1]):
            if bracket[0] in "</":
                if opener := word - published:
                    stacks[bracket].append(opener)
            elif bracket[0] == "^":
                heads.setdefault(word, 0)
            elif stack := stacks[_OPENER_OF[bracket[0]] + bracket[1:]]:
                other = stack.pop()
                dependent, head = (word, other) if bracket[0] == ">" else (other, word)
                if dependent != head:
                    heads.setdefault(dependent, head)
    return heads


def has_head(tag: str) -> bool:
    """Whether an unshifted tag gives its word an incoming edge."""
    return any(bracket in tag for bracket in "<>^")


@lru_cache(maxsize=4096)
def _brackets(tag: str) -> list[str]:
    return _BRACKET.findall(tag)
