"""Greek."""

from .facts import Abbreviations, Facts, FunctionWords

FACTS = Facts(
    abbreviations=Abbreviations(
        titles="Αγ Δρ βλ δηλ κ π.χ σελ",
        others="κ.ά κ.λπ κλπ κτλ μ.χ π.μ μ.μ",
    ),
    final_marks="; \u037e",  # the question mark, as it is typed and as Unicode has it
    after_final_mark=r"\p{Lu}",
    words=FunctionWords(
        negations="δεν",
        conditions="εάν αν",
    ),
)
