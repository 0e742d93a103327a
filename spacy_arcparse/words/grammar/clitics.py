"""Pronouns that are written onto a verb. Each function gives a lower-case token's words, or ()."""

import re
import unicodedata
from collections.abc import Callable, Iterator

from ..dictionary import Dictionary
from ..gold_tokens import Pieces

_LEAST_FORMS_OF_A_VERB = 12

_SPANISH_PRONOUNS = re.compile("(se)?(te|os)?(me|nos)?(l[aeo]s?)?")
_SPANISH_SHORT_HOSTS = {"de": "dé"} | {
    host: host for host in ("da", "den", "di", "haz", "pon", "sal", "ten", "ve", "ven", "id")
}
_SPANISH_PLAIN_WORDS = re.compile("sales?|salte|vel[aeo]s?|idos")
_SPANISH_SYLLABLE = re.compile("[iu]?[aeoáéó][iu]?|[iu]?[iuíú]")
_SPANISH_SHORT_COMPOUND = re.compile(".{2,}(?:pon|ten|ven|haz)")

_ITALIAN_PRONOUNS = re.compile("([mtcvs]i|l[aeio]|gli|ne)|([mtcvs]e|glie)(l[aeio]|ne)")
# These double the first letter of the pronoun, which the treebanks leave on the verb.
_ITALIAN_SHORT_HOST = re.compile("(?:ri)?(?:da|di|fa|sta|va)([mtcvln]?)")
_ITALIAN_OTHER_HOSTS = ("ecco", "date", "dite", "fate", "state", "diamo")
_ITALIAN_PLAIN_WORDS = re.compile("dall[aeo]|dagli|fall[ae]|(?:ri)?fatti|valle|spinaci|.*mila")

_PORTUGUESE_TOKEN = re.compile(
    r"(?P<verb>\w+)(?P<pronouns>(?:-(?:me|te|se|lhes?|[nv]os|[ln]?[oa]s?|(?:m|t|lh)[oa]s?|[nv]o)){1,2})"
    r"(?:-(?P<tense>ei|ás|á|emos|eis|ão|ia|ias|íamos|íeis|iam))?"
)


def spanish(token: str, dictionary: Dictionary) -> Pieces:
    for written, pronouns in _endings(token, _SPANISH_PRONOUNS):
        host = _spanish_host(written, pronouns)
        if _is_spanish_verb(host, dictionary) and _is_free(token, written, host, dictionary):
            # An accent on i or u parts two vowels, and stays: `envía`, `oír`.
            is_own_accent = re.search("[íú][aeo]|[aeo][íú]", written) and written in dictionary
            return (written if is_own_accent else _SPANISH_SHORT_HOSTS.get(host, host), *pronouns)
    return ()


def _spanish_host(written: str, pronouns: Pieces) -> str:
    """The infinitive, gerund or imperative that may take these pronouns, without accents, or ""."""
    host = _without_acute(written)
    if host.endswith(("r", "ndo")):
        return host
    if "os" in pronouns:  # `sentaos` has lost a d
        return host + "d" if host[:-1] == written[:-1] and written.endswith(tuple("aeí")) else ""
    if host.endswith("mo") and pronouns[0] in ("nos", "se"):  # and `vámonos` an s
        return host + "s"
    if host in _SPANISH_SHORT_HOSTS or _SPANISH_SHORT_COMPOUND.fullmatch(host):
        return host
    endings = ("a", "e") if pronouns[0] == "te" else ("a", "e", "an", "en", "d", "mos")
    is_long = len(_SPANISH_SYLLABLE.findall(host)) > 1 or host.endswith("d")
    return host if host.endswith(endings) and is_long else ""


def _is_spanish_verb(host: str, dictionary: Dictionary) -> bool:
    """The dictionary lists `ayuda` as a noun, but `ayudan` shows the verb."""
    if not host or host in _SPANISH_SHORT_HOSTS:
        return bool(host)
    if host.endswith("r"):
        return any(_is_verb(entry.form, dictionary) for entry in dictionary.similar(host))
    entries = dictionary.similar(host) + dictionary.similar(host + "n")
    return any(_is_verb(entry.lemma, dictionary) for entry in entries)


def _is_free(token: str, written: str, host: str, dictionary: Dictionary) -> bool:
    """Whether the Spanish token is no plain word, such as `tomate`, `pétalo` or `hablase`."""
    if host in _SPANISH_SHORT_HOSTS or host.endswith("r"):
        return not _SPANISH_PLAIN_WORDS.fullmatch(token)
    is_accented, lemmas = _without_acute(written) != written, dictionary.lemmas(token)
    if lemmas and not (is_accented or host.endswith(("ndo", "d"))):
        return False
    # Without an accent, it may also be a word that has lost one.
    similar = lemmas if is_accented else [entry.lemma for entry in dictionary.similar(token)]
    return all(_is_verb(lemma, dictionary) for lemma in similar)


def italian(token: str, dictionary: Dictionary) -> Pieces:
    if _ITALIAN_PLAIN_WORDS.fullmatch(token):
        return ()
    for host, pronouns in reversed(
        list(_endings(token, _ITALIAN_PRONOUNS))
    ):  # `fatelo` is `fate lo`
        lemmas = dictionary.lemmas(token)
        if short := _ITALIAN_SHORT_HOST.fullmatch(host):
            if short[1] == pronouns[0][0].strip("g") and all(
                _is_verb(lemma, dictionary) for lemma in lemmas
            ):
                return (host, *pronouns)
        elif host.endswith(("r", "ndo")):
            verbs = [host + "e", host + "re", *dictionary.lemmas(host)]
            is_verb = any(_is_verb(verb, dictionary) for verb in verbs)
            if is_verb and all(lemma in verbs or lemma.endswith("rsi") for lemma in lemmas):
                return (host, *pronouns)
        # The spelling shows no stress, so a listed word such as `portati` or `amavi` stays whole.
        elif not lemmas and pronouns != ("si",) and _is_italian_imperative(host, dictionary):
            return (host, *pronouns)
    return ()


def _is_italian_imperative(host: str, dictionary: Dictionary) -> bool:
    """The dictionary lists `porta` and `mandate` under nouns, so their infinitives count too."""
    if not (found := re.fullmatch("(.{2,}?)(?:a|i|[aei]te|iamo)", host)) or len(host) < 4:
        return host in _ITALIAN_OTHER_HOSTS
    lemmas = dictionary.lemmas(host)
    lemmas += [found[1] + "are"] * host.endswith(("a", "ate"))
    lemmas += [found[1] + ending for ending in ("ere", "ire")] * host.endswith(("i", "ite"))
    return any(_is_verb(lemma, dictionary) for lemma in lemmas)


def portuguese(token: str, dictionary: Dictionary) -> Pieces:
    """In the future and the conditional, the pronoun stands before the ending: `dar-lhe-ei`."""
    if not (found := _PORTUGUESE_TOKEN.fullmatch(token)):
        return ()
    verb, pronouns = found["verb"], found["pronouns"].split("-")[1:]
    # Before `lo` and `nos`, a verb loses its last consonant: `fazê-lo`, `vamo-nos`.
    stem = verb[:-1] + unicodedata.normalize("NFD", verb[-1])[0]
    spellings = [verb, *(stem + lost for lost in "rsz")]
    lemmas = (lemma for spelling in spellings for lemma in dictionary.lemmas(spelling))
    is_verb = any(_is_verb(lemma, dictionary) for lemma in lemmas)
    if not is_verb and (token in dictionary or len(verb) < 3):
        return ()
    if found["tense"]:
        verb = (verb if verb.endswith("r") else stem + "r") + found["tense"]
    return (verb, *pronouns)


def _endings(token: str, pronouns: re.Pattern[str]) -> Iterator[tuple[str, Pieces]]:
    """Each way to end in pronouns, from the shortest host on."""
    for size in range(2, len(token) - 1):
        if found := pronouns.fullmatch(token, size):
            yield token[:size], tuple(filter(None, found.groups()))


def _is_verb(lemma: str, dictionary: Dictionary) -> bool:
    if lemma.endswith(("rse", "rsi")):
        return dictionary.n_forms(lemma) > 2 or _is_verb(lemma[:-2], dictionary)
    return lemma.endswith(("r", "re")) and dictionary.n_forms(lemma) >= _LEAST_FORMS_OF_A_VERB


def _without_acute(text: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).replace("\u0301", ""))


CLITICS: dict[str, Callable[[str, Dictionary], Pieces]] = {
    "es": spanish,
    "it": italian,
    "pt": portuguese,
}
