"""The `paper` split: four whole trees, as Anderson and Gómez-Rodríguez (2021) published them."""

import re
from collections.abc import Sequence

from . import brackets
from .case_labels import WORD, Lexicon, to_label
from .collate import is_legal
from .repair import repair_tree
from .tree import Arc, Slot, Split, Tree, universal

_DUMMY = Slot(0, "root")  # an edge from the dummy root, for a word that has no other in a tree
_OFFSET = re.compile(r"(?<=:)[+-]\d+(?=[:>]|$)")


def split_graph(arcs: Sequence[Arc], tree: Tree) -> Split:
    """The graph as four whole trees. Each further tree is the basic tree with some edges
    replaced."""
    basic: dict[int, Arc] = {}
    for arc in arcs:
        if arc.head == tree[arc.dependent].head:
            basic.setdefault(arc.dependent, arc)

    def relation(word: int) -> str:
        return universal(basic[word].label) if word in basic else ""

    others = [arc for arc in reversed(arcs) if arc != basic.get(arc.dependent)]
    relative = [arc for arc in others if arc.label == "ref"]
    conjunct = [
        arc
        for arc in others
        if relation(arc.dependent) == "conj"
        and universal(arc.label) == relation(basic[arc.dependent].head)
    ]
    control = [
        arc for arc in others if universal(arc.label) == "nsubj" and relation(arc.head) == "xcomp"
    ]
    split = []
    for replacements in ([], relative, conjunct, control):
        chosen = basic | {arc.dependent: arc for arc in replacements}
        slots = {
            word: _to_slot(chosen[word], tree) if word in chosen else _DUMMY for word in tree.ids
        }
        split.append(_break_cycles(slots))
    return split


def collate(split: Split, tree: Tree, lexicon: Lexicon) -> list[Arc]:
    """An arc for every distinct pair of words, with its first label. Edges from the dummy root stay
    in the graph, as published."""
    arcs: dict[tuple[int, int], Arc] = {}
    for slots in split:
        for word, slot in slots.items():
            label = to_label(slot, word, tree, lexicon)
            if not is_legal(slot.head, word, label):
                label = "dep" if slot.head else "root"
            arcs.setdefault((slot.head, word), Arc(slot.head, word, label, slot.confidence))
    return list(arcs.values())


def to_tags(slots: dict[int, Slot]) -> tuple[list[str], list[str]]:
    """One tree's bracket tags and relations. A case lemma is a relative position: `acl:-1`."""
    heads = {word: slot.head for word, slot in slots.items()}
    relations = [
        slot.template.replace(WORD, f"{slot.markers[0] - word:+d}") for word, slot in slots.items()
    ]
    return brackets.encode(heads, len(slots), published=True), relations


def from_tags(tags: Sequence[str], relations: Sequence[str]) -> dict[int, Slot]:
    """One tree from any tags: a word without a head, or on a cycle, goes to the dummy root."""
    heads = brackets.decode(tags, published=True)
    slots = {}
    for word, relation in enumerate(relations, 1):
        offset = _OFFSET.search(relation)
        marker = word + int(offset[0]) if offset else 0
        markers = (marker if 0 < marker <= len(tags) else 0, 0)
        slots[word] = Slot(heads.get(word, 0), template_of(relation), markers)
    return _break_cycles(slots)


def template_of(relation: str) -> str:
    """The template of a slot whose relation tag is this one."""
    return _OFFSET.sub(WORD, relation)


def _to_slot(arc: Arc, tree: Tree) -> Slot:
    """The arc as a slot. A lemma in its label becomes a pointer to the nearest word with that
    lemma."""
    path, arrow, last = arc.label.rpartition(">")
    parts = last.split(":")
    for place in range(1, len(parts)):
        words = [word for word in tree.ids if tree[word].lemma.lower() == parts[place]]
        if (
            words
            and parts[place].isalpha()
            and parts[: place + 1] != tree[arc.dependent].deprel.split(":")
        ):
            parts[place] = WORD
            marker = min(words, key=lambda word: abs(word - arc.dependent))
            return Slot(arc.head, path + arrow + ":".join(parts), (marker, 0))
    return Slot(arc.head, arc.label)


def _break_cycles(slots: dict[int, Slot]) -> dict[int, Slot]:
    """The slots without cycles. A word whose edge Chu-Liu-Edmonds would change goes to the dummy
    root. If that edge is a `ref`, the word's head goes there instead."""
    proposed = {word: slot.head for word, slot in slots.items()}
    repaired = dict(slots)
    for word, head in enumerate(repair_tree(proposed, len(slots), one_root=False), 1):
        if head != proposed[word]:
            repaired[proposed[word] if slots[word].template == "ref" else word] = _DUMMY
    return repaired
