"""Fitting the relation templates of several treebanks to the conventions of one."""

from collections.abc import Collection, Iterable

from .case_labels import SPELLINGS

# The parts that templates keep when they are carried over to a treebank without graphs, beside its
# own subtypes: markers, which most treebanks have in their labels, but not cases.
CARRIED_OVER = frozenset(SPELLINGS)


def parts_in(templates: Iterable[str]) -> set[str]:
    """All that follows a colon: subtypes, and places for a marker or a case."""
    steps = (step for template in templates for step in template.split(">"))
    return {part for step in steps for part in step.split(":")[1:]}


def with_parts(template: str, allowed: Collection[str]) -> str:
    """The template without those of its parts after a colon that are not `allowed`."""
    steps = (step.split(":") for step in template.split(">"))
    return ">".join(
        ":".join([relation, *(part for part in parts if part in allowed)])
        for relation, *parts in steps
    )
