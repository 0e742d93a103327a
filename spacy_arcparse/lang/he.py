"""Hebrew."""

from .facts import Facts, FunctionWords

FACTS = Facts(
    words=FunctionWords(
        negations="לא",
        conditions="אם",
    ),
)
