"""Vietnamese."""

from .facts import Facts, FunctionWords

FACTS = Facts(
    words=FunctionWords(
        negations="không",
        conditions="nếu",
    ),
)
