"""Chinese."""

from .facts import Facts, FunctionWords

FACTS = Facts(
    words=FunctionWords(
        negations="不 没 没有 未",
        conditions="如果 若",
    ),
)
