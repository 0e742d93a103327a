"""Slovak."""

from .facts import Facts, FunctionWords

FACTS = Facts(
    words=FunctionWords(
        conditions="pokiaľ keby ak*",
    ),
)
