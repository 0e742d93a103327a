"""Finnish."""

from .facts import ENDING_AFTER_COLON, Abbreviations, Facts, FunctionWords

FACTS = Facts(
    abbreviations=Abbreviations(
        titles="esim ks ml mm ns prof ts vrt",
        others="jne tms ym yms",
    ),
    whole={"ending after a colon": ENDING_AFTER_COLON},
    contractions={
        stem + ending: (conjunction, ending)
        for stem, conjunction in {
            "ett": "että",
            "mutt": "mutta",
            "vaikk": "vaikka",
            "miks": "miksi",
            "joll": "jos",
            "ell": "jos",
        }.items()
        for ending in ("en", "et", "ei", "emme", "ette", "eivät")
        if stem + ending not in ("ellen", "jollen")  # a name, and a form of `joka`
    },
    words=FunctionWords(
        negations="ei*",
        conditions="jos mikäli",
    ),
)
