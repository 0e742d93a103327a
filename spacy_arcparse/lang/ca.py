"""Catalan."""

from .facts import Facts, FunctionWords

FACTS = Facts(
    words=FunctionWords(
        negations="no*",
        conditions="si*",
    ),
)
