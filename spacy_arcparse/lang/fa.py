"""Persian."""

from .facts import Facts, FunctionWords

FACTS = Facts(
    stand_ins=str.maketrans("يىك", "ییک"),
    words=FunctionWords(
        conditions="اگر",
    ),
)
