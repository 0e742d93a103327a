"""Collation for the `full` split: joining four trees into one graph.

Predicted slots may be illegal, or may cut words off from the root. Illegal ones are dropped, and a
word that is cut off gets its basic edge back.
"""

from collections import defaultdict
from collections.abc import Container, Iterable

from .case_labels import Lexicon, to_label
from .graph import walk
from .split import DROPPED, REFERENT, referent
from .tree import BASIC, Arc, Split, Tree, universal


def collate(split: Split, tree: Tree, lexicon: Lexicon) -> list[Arc]:
    """Distinct, legal arcs that reach every word, whatever the slots hold.

    A word that has no slot in any tree keeps its basic edge, and gets no arc here.
    """
    arcs: dict[tuple[int, int, str], Arc] = {}
    detached = {}
    for index, slots in enumerate(split):
        for word, slot in slots.items():
            if slot.template == REFERENT and (head := referent(word, tree)):
                label = "ref"
            elif slot.template in (DROPPED, REFERENT):
                head, label = slot.head, ""
            else:
                head, label = slot.head, to_label(slot, word, tree, lexicon)
            legal = is_legal(head, word, label)
            if legal:
                arcs.setdefault((head, word, label), Arc(head, word, label, slot.confidence))
            if index == BASIC and not (legal and head == tree.heads[word - 1]):
                detached[word] = slot.confidence
    return _reconnect(list(arcs.values()), detached, tree, split[BASIC])


def is_legal(head: int, dependent: int, label: str) -> bool:
    """Whether UD allows the edge. It allows no loop, and the label `root` must stand on every edge
    from the root and on no other."""
    if not label or head == dependent:
        return False
    if head and "root" not in label:
        return True
    first, *rest = (universal(step) for step in label.split(">"))
    return (first == "root") == (head == 0) and "root" not in rest


def _basic_arc(word: int, tree: Tree, confidence: float) -> Arc:
    head, label = tree[word].head, tree[word].deprel
    if not is_legal(head, word, label):
        label = "dep" if head else "root"
    return Arc(head, word, label, confidence)


def _reconnect(
    arcs: list[Arc], detached: dict[int, float], tree: Tree, with_slots: Container[int]
) -> list[Arc]:
    """Give unreachable words their basic edge back, beginning where its loss was least sure.

    `detached` has the words that lost that edge, each with the confidence of its slot.
    """
    # Any other word still hangs on its basic head, so it is lost only below a detached one.
    if not detached or _are_reached(detached, arcs, tree, with_slots):
        return arcs
    while detached:
        children = defaultdict(list)
        for word, head in enumerate(tree.heads, 1):
            if word not in with_slots:
                children[head].append(word)
        for arc in arcs:
            children[arc.head].append(arc.dependent)
        lost = set(tree.ids).difference(walk(0, children.__getitem__))
        if not lost:
            break
        word = min((word for word in lost if tree[word].head not in lost), key=detached.__getitem__)
        arcs.append(_basic_arc(word, tree, 1 - detached.pop(word)))
    return arcs


def _are_reached(
    words: Iterable[int], arcs: list[Arc], tree: Tree, with_slots: Container[int]
) -> bool:
    """Whether a path leads from the root to each of the words. It looks only above them."""
    heads = defaultdict(list)
    for head, dependent, _, _ in arcs:
        heads[dependent].append(head)

    def heads_of(word: int) -> list[int]:
        return heads[word] if not word or word in with_slots else [tree.heads[word - 1]]

    return all(0 in walk(word, heads_of) for word in words)
