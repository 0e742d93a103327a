"""Greek."""

from .facts import Abbreviations, Facts, FunctionWords

FACTS = Facts(
    abbreviations=Abbreviations(
        titles="Αγ Δρ βλ δηλ κ π.χ σελ",
        others="κ.ά κ.λπ κλπ κτλ μ.χ π.μ μ.μ",
    ),
    words=FunctionWords(
        negations="δεν",
        conditions="εάν αν",
    ),
)
