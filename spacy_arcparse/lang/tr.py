"""Turkish."""

from .facts import Facts, FunctionWords

FACTS = Facts(
    has_dotless_i=True,
    words=FunctionWords(
        negations="değil",
        conditions="eğer",
    ),
)
