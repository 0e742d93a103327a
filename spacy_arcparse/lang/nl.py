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
    ),
)
