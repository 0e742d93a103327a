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
    ),
)
