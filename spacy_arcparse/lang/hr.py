"""Croatian."""

from .facts import Facts, FunctionWords

FACTS = Facts(
    dictionary_code="hbs",
    words=FunctionWords(
        conditions="ako",
    ),
)
