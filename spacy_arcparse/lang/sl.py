"""Slovenian."""

from .facts import Facts, FunctionWords

FACTS = Facts(
    words=FunctionWords(
        conditions="če",
    ),
)
