"""Indonesian."""

from .facts import Facts, FunctionWords

FACTS = Facts(
    words=FunctionWords(
        negations="tidak",
        conditions="jika kalau",
    ),
)
