"""Keeping enhanced labels to those that the language has, so that there is no `obl:and`."""

from collections.abc import Collection, Iterable

from .tree import Arc, Tree


def labels_in(graphs: Iterable[tuple[Tree, list[Arc]]]) -> list[str]:
    """The graphs' distinct labels, sorted. Each step of a path counts as a label."""
    labels = {arc.label for _, arcs in graphs for arc in arcs}
    return sorted({step for label in labels for step in label.split(">")})


def with_known_labels(arcs: list[Arc], tree: Tree, known: Collection[str]) -> list[Arc]:
    """The arcs, with the last parts cut off each unknown label until it is known or has no subtype
    left. A word's basic relation counts as known."""
    if all(arc.label in known for arc in arcs):
        return arcs
    distinct: dict[tuple[int, int, str], Arc] = {}
    for arc in arcs:
        deprel = tree.deprels[arc.dependent - 1]
        label = ">".join(shortened(step, deprel, known) for step in arc.label.split(">"))
        distinct.setdefault((arc.head, arc.dependent, label), arc._replace(label=label))
    return list(distinct.values())


def shortened(label: str, deprel: str, known: Collection[str]) -> str:
    """What `with_known_labels` makes of a label that is no path."""
    while ":" in label and label != deprel and label not in known:
        label = label.rpartition(":")[0]
    return label
