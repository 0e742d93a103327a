"""Dutch."""

from .facts import Abbreviations, Facts, FunctionWords

FACTS = Facts(
    abbreviations=Abbreviations(
        titles="Dhr Dr Mevr Mr Prof bijv bv ca d.w.z dhr dr drs ir mevr mr o.a prof St",
    ),
    cites_particle_first=True,
    words=FunctionWords(
        negations="niet nooit",
        negative_pronouns="niemand niets niks geen",
        only="alleen",
        conditions="indien mits tenzij als*",
        plain_auxiliaries="hebben zijn",
        negative_conjunctions="noch*",
        negative_markers="zonder",
        additions="en*",
        contrasts="maar",
        between="tussen",
        together="elkaar samen",
        mutual_predicates="fuseren ontmoeten trouwen",
        attitudes="beweren denken geloven hopen melden ontkennen verklaren verwachten zeggen",
        implicatives="beginnen blijven",
        hedges="misschien mogelijk vermoedelijk waarschijnlijk",
        source_markers="aldus volgens",
        factual_markers="door* na*",
        unreal_markers="opdat zodat",
    ),
)
