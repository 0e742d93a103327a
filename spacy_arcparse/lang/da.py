"""Danish."""

from .facts import Abbreviations, Facts, FunctionWords

FACTS = Facts(
    abbreviations=Abbreviations(
        titles="Dr Hr Prof bl.a ca dvs f.eks fx hhv iflg inkl jf kl nr pga skt",
    ),
    words=FunctionWords(
        negations="ikke",
        negative_pronouns="ingen intet ingenting",
        conditions="hvis",
        negative_conjunctions="hverken",
        negative_markers="uden",
        additions="og",
        contrasts="men*",
        between="mellem",
        together="hinanden sammen",
        attitudes="håbe mene sige tro*",
        implicatives="begynde fortsætte",
        hedges="angiveligt formentlig måske",
        source_markers="ifølge",
        factual_markers="efter ved*",
    ),
)
