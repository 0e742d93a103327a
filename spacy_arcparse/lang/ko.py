"""Korean."""

from .facts import Facts, FunctionWords

FACTS = Facts(
    words=FunctionWords(
        negations="않 안",
    ),
)
