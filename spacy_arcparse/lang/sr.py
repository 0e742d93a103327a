"""Serbian."""

from .facts import Facts

FACTS = Facts(
    dictionary_code="hbs",
)
