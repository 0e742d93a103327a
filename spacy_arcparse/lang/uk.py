"""Ukrainian."""

from .facts import Facts, FunctionWords

FACTS = Facts(
    words=FunctionWords(
        negations="не ні",
        conditions="якщо",
        negative_conjunctions="ані ні",
        negative_markers="без",
        additions="й та* і",
        contrasts="а* але",
        between="між",
        together="разом",
        attitudes="вважати заявити казати повідомити сказати хотіти",
        implicatives="почати продовжувати",
        hedges="ймовірно можливо нібито",
        unreal_markers="щоб",
    ),
)
