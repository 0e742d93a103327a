"""Spanish, with the rules that take pronouns off a verb, as in `dárselo`."""

import re

from .clitics import is_verb, pronoun_endings, without_acute
from .dictionary import Dictionary
from .facts import (
    Abbreviations,
    Facts,
    FunctionWords,
    Pieces,
    contraction_table,
)

_PRONOUNS = re.compile("(se)?(te|os)?(me|nos)?(l[aeo]s?)?")
# Imperatives of one syllable, each with its spelling as a word by itself.
_SHORT_HOSTS = {"de": "dé"} | {
    host: host for host in ("da", "den", "di", "haz", "pon", "sal", "ten", "ve", "ven", "id")
}
_PLAIN_WORDS = re.compile("sales?|salte|vel[aeo]s?|idos")  # they only look as if they had pronouns
_SYLLABLE = re.compile("[iu]?[aeoáéó][iu]?|[iu]?[iuíú]")
_SHORT_COMPOUND = re.compile(".{2,}(?:pon|ten|ven|haz)")  # imperatives such as `propón`


def _split_clitics(token: str, dictionary: Dictionary) -> Pieces:
    for written, pronouns in pronoun_endings(token, _PRONOUNS):
        host = _host(written, pronouns)
        if _is_verb_form(host, dictionary) and _may_split(token, written, host, dictionary):
            # An accent on i or u parts two vowels, and stays: `envía`, `oír`.
            is_own_accent = re.search("[íú][aeo]|[aeo][íú]", written) and written in dictionary
            return (written if is_own_accent else _SHORT_HOSTS.get(host, host), *pronouns)
    return ()


def _host(written: str, pronouns: Pieces) -> str:
    """The infinitive, gerund or imperative that may take these pronouns, without accents, or ""."""
    host = without_acute(written)
    if host.endswith(("r", "ndo")):
        return host
    if "os" in pronouns:  # `sentaos` has lost a d
        return host + "d" if host[:-1] == written[:-1] and written.endswith(tuple("aeí")) else ""
    if host.endswith("mo") and pronouns[0] in ("nos", "se"):  # `vámonos` has lost an s
        return host + "s"
    if host in _SHORT_HOSTS or _SHORT_COMPOUND.fullmatch(host):
        return host
    endings = ("a", "e") if pronouns[0] == "te" else ("a", "e", "an", "en", "d", "mos")
    is_long = len(_SYLLABLE.findall(host)) > 1 or host.endswith("d")
    return host if host.endswith(endings) and is_long else ""


def _is_verb_form(host: str, dictionary: Dictionary) -> bool:
    """Whether the host is a verb's form. The dictionary lists `ayuda` as a noun, so the plural
    `ayudan` is looked up too.
    """
    if not host or host in _SHORT_HOSTS:
        return bool(host)
    if host.endswith("r"):
        return any(is_verb(form, dictionary) for form, _ in dictionary.similar(host))
    entries = dictionary.similar(host) + dictionary.similar(host + "n")
    return any(is_verb(lemma, dictionary) for _, lemma in entries)


def _may_split(token: str, written: str, host: str, dictionary: Dictionary) -> bool:
    """Whether the token may be split, as plain words such as `tomate` and `hablase` may not."""
    if host in _SHORT_HOSTS or host.endswith("r"):
        return not _PLAIN_WORDS.fullmatch(token)
    is_accented, lemmas = without_acute(written) != written, dictionary.lemmas(token)
    if lemmas and not (is_accented or host.endswith(("ndo", "d"))):
        return False
    # Without an accent, it may also be a word that has lost one.
    similar = lemmas if is_accented else [lemma for _, lemma in dictionary.similar(token)]
    return all(is_verb(lemma, dictionary) for lemma in similar)


FACTS = Facts(
    abbreviations=Abbreviations(
        titles="Av Avda Dr Dra Dña EE Ing Lic Prof Sr Sra Sres Srta Sta aprox p.ej",
        references="art cap fig núm p pág págs tel vol",
        others="UU EE.UU a.C d.C ej etc ud uds",
    ),
    split_clitics=_split_clitics,
    contractions=contraction_table("al=a+el del=de+el"),
    words=FunctionWords(
        negations="nunca no*",
        negative_pronouns="nadie nada* ningún ninguno",
        only="solo sólo",
        conditions="si*",
        plain_auxiliaries="haber",
        recipient_markers="a",
        negative_conjunctions="ni*",
        negative_markers="sin*",
        additions="e* y*",
        contrasts="pero sino",
        between="entre",
        together="conjuntamente juntas juntos mutuamente",
        mutual_predicates="""
            acordar casar* comparar competir conocer* encontrar* fusionar negociar reunir*
        """,
        attitudes="""
            afirmar anunciar asegurar creer decir declarar desear esperar explicar informar negar
            pensar planear prometer querer señalar sostener
        """,
        implicatives="acabar comenzar conseguir continuar empezar lograr seguir volver",
        hedges="""
            aparentemente casi* posiblemente presuntamente presunto probablemente quizá quizás
            supuestamente supuesto
        """,
        source_markers="según",
        factual_markers="al* después pese tras",
        unreal_markers="hasta para*",
        honorifics="don* doña señor señora sr. sra.",
    ),
)
