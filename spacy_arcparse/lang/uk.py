"""Ukrainian."""

from .facts import Facts, FunctionWords

FACTS = Facts(
    words=FunctionWords(
        negations="не ні",
        conditions="якщо",
    ),
)
