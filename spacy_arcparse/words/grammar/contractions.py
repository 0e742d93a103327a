"""The regular contractions, and the contexts of those that are also a plain word."""

from collections.abc import Iterator
from typing import NamedTuple

from ..gold_tokens import Pieces

_Table = dict[str, Pieces]


def _listed(pairs: str) -> _Table:
    entries = (pair.partition("=") for pair in pairs.split())
    return {token: tuple(words.split("+")) for token, _, words in entries}


def _czech() -> _Table:
    endings = ("", "ch", "s", "chom", "ste")
    conjunctions = {"aby": "aby", "kdyby": "když"}
    return {
        stem + end: (conjunctions[stem], "by" + end) for stem in conjunctions for end in endings
    }


def _italian() -> _Table:
    stems = {"a": "a", "da": "da", "de": "di", "ne": "in", "su": "su"}
    endings = _listed("l=il llo=lo lla=la ll'=l' i=i gli=gli lle=le")
    pronouns = {f"glie{other}": ("glie", other) for other in ("lo", "la", "li", "le", "ne", "l'")}
    articles = {stem + end: (stems[stem], *endings[end]) for stem in stems for end in endings}
    return articles | pronouns | _listed("col=con+il coi=con+i")


def _portuguese() -> Iterator[tuple[str, Pieces]]:
    demonstratives = [
        stem + end for stem in ("est", "ess", "aquel", "el") for end in ("e", "a", "es", "as")
    ]
    others = "o a os as um uma uns umas isto isso aquilo outro outra outros outras algum alguma"
    for word in (*demonstratives, *others.split(), "alguns", "algumas"):
        yield "d" + word, ("de", word)
        yield "n" + word, ("em", word)
        if word.startswith("aqu"):
            yield "à" + word[1:], ("a", word)
    for word in ("o", "a", "os", "as"):
        yield "pel" + word, ("por", word)
    yield from _listed("ao=a+o aos=a+os às=a+as daqui=de+aqui daí=de+aí dali=de+ali").items()


class Likeness(NamedTuple):
    """Tokens of this UPOS that stand where a token has a reading. They are far commoner."""

    token: str
    words: Pieces  # none for the plain word
    upos: str
    others: tuple[str, ...]
    next_upos: str = ""  # that must follow them, if any


LIKENESSES = {
    "fr": [
        Likeness("des", (), "DET", ("un", "une", "les", "ces", "ses", "son", "sa", "cette")),
        Likeness("des", ("de", "les"), "ADP", ("de", "d'"), next_upos="DET"),
    ],
    "pt": [
        Likeness("nos", (), "PRON", ("me", "te", "se", "lhe", "lhes")),
        Likeness("nos", ("em", "os"), "ADP", ("nas", "dos", "aos")),
    ],
}
CONTRACTIONS: dict[str, _Table] = {
    "cs": _czech(),
    "de": _listed("""
        am=an+dem ans=an+das aufs=auf+das beim=bei+dem durchs=durch+das fürs=für+das
        hinterm=hinter+dem hinters=hinter+das im=in+dem ins=in+das überm=über+dem übers=über+das
        ums=um+das unterm=unter+dem unters=unter+das vom=von+dem vorm=vor+dem vors=vor+das
        zum=zu+dem zur=zu+der
    """),
    "es": _listed("al=a+el del=de+el"),
    "fi": {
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
    "fr": _listed("""
        au=à+le aux=à+les auquel=à+lequel auxquels=à+lesquels auxquelles=à+lesquelles
        duquel=de+lequel desquels=de+lesquels desquelles=de+lesquelles
    """),
    "it": _italian(),
    "pt": dict(_portuguese()),
}
