"""Japanese."""

from .facts import Facts, FunctionWords

FACTS = Facts(
    words=FunctionWords(
        negations="ない ず",
    ),
)
