"""Swedish."""

from .facts import ENDING_AFTER_COLON, Abbreviations, Facts, FunctionWords

FACTS = Facts(
    abbreviations=Abbreviations(
        titles="Dr Prof bl.a d.v.s dvs fr.o.m inkl kl p.g.a resp s.k t.ex t.o.m",
    ),
    whole={"ending after a colon": ENDING_AFTER_COLON},
    words=FunctionWords(
        negations="inte",
        negative_pronouns="ingen inget inga ingenting",
        conditions="ifall om*",
        plain_auxiliaries="ha",
        negative_conjunctions="varken",
        negative_markers="utan*",
        additions="och samt*",
        contrasts="men* utan*",
        between="mellan",
        together="tillsammans varandra",
        mutual_predicates="mötas träffas",
        attitudes="hoppas hävda säga tro*",
        implicatives="börja fortsätta lyckas",
        hedges="förmodligen kanske troligen",
        source_markers="enligt",
        factual_markers="efter genom",
    ),
)
