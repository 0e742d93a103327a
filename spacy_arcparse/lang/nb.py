"""Norwegian Bokmål."""

from .facts import Abbreviations, Facts, FunctionWords

FACTS = Facts(
    abbreviations=Abbreviations(
        titles="Dr Prof bl.a ca dvs f.eks hhv iflg inkl jf kl nr pga",
        others="m.m osv",
    ),
    identifier_code="no",
    words=FunctionWords(
        negations="ikke",
        negative_pronouns="ingen intet ingenting",
        conditions="hvis dersom",
        negative_conjunctions="hverken verken",
        negative_markers="uten",
        additions="og",
        contrasts="men*",
        between="mellom",
        together="hverandre sammen",
        attitudes="håpe mene si* tro*",
        implicatives="begynne fortsette",
        hedges="angivelig kanskje trolig",
        source_markers="ifølge",
        factual_markers="etter ved*",
    ),
)
