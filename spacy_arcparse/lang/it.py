"""Italian, with the rules that take pronouns off a verb, as in `ridatemi`."""

import re
import unicodedata

from .clitics import is_verb, pronoun_endings
from .dictionary import Dictionary
from .facts import (
    Abbreviations,
    Facts,
    FunctionWords,
    Pieces,
    contraction_table,
)

_PRONOUNS = re.compile("([mtcvs]i|l[aeio]|gli|ne)|([mtcvs]e|glie)(l[aeio]|ne)")
# These imperatives double the first letter of the pronoun, which the treebanks leave on the verb.
_SHORT_HOST = re.compile("(?:ri)?(?:da|di|fa|sta|va)([mtcvln]?)")
_OTHER_HOSTS = ("ecco", "date", "dite", "fate", "state", "diamo")
# Words that only look like a verb with pronouns.
_PLAIN_WORDS = re.compile("dall[aeo]|dagli|fall[ae]|(?:ri)?fatti|valle|spinaci|.*mila")


def _split_clitics(token: str, dictionary: Dictionary) -> Pieces:
    if _PLAIN_WORDS.fullmatch(token):
        return ()
    # The longest host comes first, since `fatelo` is `fate lo` and not `fa te lo`.
    for host, pronouns in reversed(list(pronoun_endings(token, _PRONOUNS))):
        lemmas = dictionary.lemmas(token)
        if short := _SHORT_HOST.fullmatch(host):
            if short[1] == pronouns[0][0].strip("g") and all(
                is_verb(lemma, dictionary) for lemma in lemmas
            ):
                return (host, *pronouns)
        elif host.endswith(("r", "ndo")):
            verbs = [host + "e", host + "re", *dictionary.lemmas(host)]
            has_verb = any(is_verb(verb, dictionary) for verb in verbs)
            if has_verb and all(lemma in verbs or lemma.endswith("rsi") for lemma in lemmas):
                return (host, *pronouns)
        # The spelling shows no stress, so a listed word such as `portati` or `amavi` stays whole.
        elif not lemmas and pronouns != ("si",) and _is_imperative(host, dictionary):
            return (host, *pronouns)
    return ()


def _is_imperative(host: str, dictionary: Dictionary) -> bool:
    """Whether the host may be an imperative. The dictionary lists `porta` and `mandate` under
    nouns, so the infinitives that they would have are looked up too.
    """
    if not (found := re.fullmatch("(.{2,}?)(?:a|i|[aei]te|iamo)", host)) or len(host) < 4:
        return host in _OTHER_HOSTS
    lemmas = list(dictionary.lemmas(host))
    if host.endswith(("a", "ate")):
        lemmas.append(found[1] + "are")
    if host.endswith(("i", "ite")):
        lemmas += [found[1] + "ere", found[1] + "ire"]
    return any(is_verb(lemma, dictionary) for lemma in lemmas)


def _contractions() -> dict[str, Pieces]:
    stems = {"a": "a", "da": "da", "de": "di", "ne": "in", "su": "su"}
    endings = contraction_table("l=il llo=lo lla=la ll'=l' i=i gli=gli lle=le")
    pronouns = {f"glie{other}": ("glie", other) for other in ("lo", "la", "li", "le", "ne", "l'")}
    articles = {stem + end: (stems[stem], *endings[end]) for stem in stems for end in endings}
    return articles | pronouns | contraction_table("col=con+il coi=con+i")


# Italians type `citta'` for `città`. A few words end in a true apostrophe.
_TYPED_ACCENT = re.compile(r"(?i)(?!(?:be|ca|da|de|di|fa|mo|po|sta|va)'$)(\w*[aeiou])'")


def _with_typed_accent(form: str) -> str:
    if not (typed := _TYPED_ACCENT.fullmatch(form)):
        return form
    accent = "\u0301" if typed[1].lower().endswith(("che", "tre")) else "\u0300"
    return unicodedata.normalize("NFC", typed[1] + accent)


FACTS = Facts(
    abbreviations=Abbreviations(
        titles="Avv Dott Dr Ing Prof Sig Sigg avv cfr dott ing on prof sig",
        references="art cap fig n p pag tel vol",
        others="a.C d.C ecc es",
    ),
    split_clitics=_split_clitics,
    contractions=_contractions(),
    with_typed_accent=_with_typed_accent,
    words=FunctionWords(
        negations="non",
        negative_pronouns="nessuno niente nulla",
        only="solo",
        conditions="se* qualora*",
        plain_auxiliaries="avere essere",
        recipient_markers="a",
        negative_conjunctions="né*",
        negative_markers="senza",
        additions="e* ed*",
        contrasts="ma* bensì",
        between="fra* tra*",
        together="insieme",
        mutual_predicates="fondere incontrare sposare",
        attitudes="""
            affermare annunciare credere dichiarare dire negare pensare promettere sostenere sperare
        """,
        implicatives="cominciare continuare iniziare riuscire",
        hedges="forse presumibilmente presunto probabilmente quasi*",
        source_markers="secondo*",
        factual_markers="dopo",
        unreal_markers="affinché finché",
    ),
)
