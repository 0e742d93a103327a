"""Russian."""

from .facts import Facts, FunctionWords

FACTS = Facts(
    words=FunctionWords(
        negations="не",
        only="только",
        conditions="если",
    ),
)
