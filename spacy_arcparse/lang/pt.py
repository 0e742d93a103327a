"""Portuguese, with the rules that take pronouns off a verb, as in `fazê-lo`."""

import re
import unicodedata
from collections.abc import Iterator

from .clitics import is_verb
from .dictionary import Dictionary
from .facts import (
    Abbreviations,
    Facts,
    FunctionWords,
    Likeness,
    Pieces,
    contraction_table,
)

_CLITIC = r"(?i)\p{L}{2,}(?:-(?:me|te|se|lhes?|[nv]os|l[oa]s?))+(?:-\p{L}{1,5})?\b"
_TOKEN = re.compile(
    r"(?P<verb>\w+)(?P<pronouns>(?:-(?:me|te|se|lhes?|[nv]os|[ln]?[oa]s?|(?:m|t|lh)[oa]s?|[nv]o)){1,2})"
    r"(?:-(?P<tense>ei|ás|á|emos|eis|ão|ia|ias|íamos|íeis|iam))?"
)


def _split_clitics(token: str, dictionary: Dictionary) -> Pieces:
    """In the future and the conditional, the pronoun stands before the ending: `dar-lhe-ei`."""
    if not (found := _TOKEN.fullmatch(token)):
        return ()
    verb, pronouns = found["verb"], found["pronouns"].split("-")[1:]
    # Before `lo` and `nos`, a verb loses its last consonant: `fazê-lo`, `vamo-nos`.
    stem = verb[:-1] + unicodedata.normalize("NFD", verb[-1])[0]
    spellings = [verb, *(stem + lost for lost in "rsz")]
    lemmas = (lemma for spelling in spellings for lemma in dictionary.lemmas(spelling))
    has_verb = any(is_verb(lemma, dictionary) for lemma in lemmas)
    if not has_verb and (token in dictionary or len(verb) < 3):
        return ()
    if found["tense"]:
        verb = (verb if verb.endswith("r") else stem + "r") + found["tense"]
    return (verb, *pronouns)


def _contractions() -> Iterator[tuple[str, Pieces]]:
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
    yield from contraction_table(
        "ao=a+o aos=a+os às=a+as daqui=de+aqui daí=de+aí dali=de+ali"
    ).items()


FACTS = Facts(
    abbreviations=Abbreviations(
        titles="Av Dr Dra Eng Exma Exmo Prof Sr Sra Srta Sta aprox",
        references="art cap fig p pág tel vol",
        others="a.C d.C etc",
    ),
    whole={"clitic": _CLITIC},
    split_clitics=_split_clitics,
    likenesses=[
        Likeness("nos", (), "PRON", ("me", "te", "se", "lhe", "lhes")),
        Likeness("nos", ("em", "os"), "ADP", ("nas", "dos", "aos")),
    ],
    contractions=dict(_contractions()),
    words=FunctionWords(
        negations="não nunca",
        negative_pronouns="ninguém nada* nenhum",
        only="só",
        conditions="se* caso*",
        recipient_markers="a",
        negative_conjunctions="nem*",
        negative_markers="sem*",
        additions="e*",
        contrasts="mas* senão",
        between="entre",
        together="juntas juntos",
        mutual_predicates="casar* encontrar* fundir*",
        attitudes="achar acreditar afirmar anunciar dizer negar pensar prometer querer",
        implicatives="começar conseguir continuar",
        hedges="alegadamente provavelmente supostamente talvez",
        source_markers="segundo*",
        factual_markers="ao* após depois",
        unreal_markers="para*",
    ),
)
