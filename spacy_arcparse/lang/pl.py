"""Polish."""

from .facts import Facts, FunctionWords

FACTS = Facts(
    words=FunctionWords(
        conditions="jeśli jeżeli gdyby",
    ),
)
