"""An object that follows several conjoined verbs belongs to each: "collects and sells data".

Treebanks have too few of these for the labeller to learn them well, and the tree says enough.
"""

from collections.abc import Iterator

from .tree import Arc, Tree

OBJECT = "obj"
_COMPLEMENTS = frozenset({OBJECT, "ccomp", "xcomp"})
# About how often the rule is right on gold trees. Calibration adds how sure the tree is.
_CONFIDENCE = 0.95


def shared_objects(tree: Tree) -> Iterator[Arc]:
    """An arc from each conjunct that stands before its head's object, and has no complement."""
    if "conj" not in tree.deprels or OBJECT not in tree.deprels:
        return
    for word, (head, deprel) in enumerate(zip(tree.heads, tree.deprels, strict=True), 1):
        if deprel == OBJECT:
            for between in range(head + 1, word):
                is_conjunct = tree.heads[between - 1] == head and tree.relation(between) == "conj"
                if is_conjunct and not _has_complement(between, tree):
                    yield Arc(between, word, OBJECT, _CONFIDENCE)


def _has_complement(word: int, tree: Tree) -> bool:
    return any(tree.relation(child) in _COMPLEMENTS for child in tree.children[word])
