"""A list of forms and lemmas that the user names, and that candidate lemmas are checked against.

It takes the dictionary's place in guessing. Unlike the dictionary, it may have word classes and
frequencies, and it is saved with the pipeline. `known_words.py` has the rules that use it.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from spacy.util import load_language_data, registry

from ..doc.words import normalize
from ..errors import InputError
from ..files.streams import read_lines

LOOKUPS = "spacy-lookups-data"
ANY_UPOS = ""  # for the entries that have no word class
_MOST_FREQUENCIES = 80_000  # only the commonest words keep a frequency, which limits the size
# The fewest characters in a prefix, in an irregular form behind one, and in a compound's last part.
_LEAST_PREFIX, _LEAST_REST, _LEAST_TAIL = 2, 3, 5


@dataclass
class WordList:
    """The lemmas and forms of a word list, all in lower case."""

    lemmas: dict[str, set[str]] = field(default_factory=dict)  # by UPOS
    forms: dict[str, dict[str, list[str]]] = field(default_factory=dict)  # by UPOS, their lemmas
    rarities: dict[str, int] = field(default_factory=dict)  # minus a word's log probability

    def covers(self, upos: str) -> bool:
        return upos in self.lemmas or ANY_UPOS in self.lemmas

    def has(self, lemma: str, upos: str) -> bool:
        return lemma in self.lemmas.get(upos, ()) or lemma in self.lemmas.get(ANY_UPOS, ())

    def has_tail_of(self, lemma: str, upos: str) -> bool:
        """Whether the lemma ends in a listed one, as `coronavirus` ends in `virus`."""
        if not self.lemmas:
            return False
        starts = range(_LEAST_PREFIX, len(lemma) - _LEAST_TAIL + 1)
        return any(self.has(lemma[start:], upos) for start in starts)

    def lemmas_of(self, form: str, upos: str) -> list[str]:
        return self.irregular_lemmas(form, upos) or self.forms.get(ANY_UPOS, {}).get(form, [])

    def irregular_lemmas(self, form: str, upos: str) -> list[str]:
        """The form's lemmas under this UPOS, also behind a prefix, as `overfed` has `overfeed`."""
        if not (forms := self.forms.get(upos)):
            return []
        starts = 0, *range(_LEAST_PREFIX, len(form) - _LEAST_REST + 1)
        for start in [start for start in starts if form[start:] in forms]:
            lemmas = (form[:start] + lemma for lemma in forms[form[start:]])
            is_long = len(form) - start > _LEAST_TAIL  # then it is no chance likeness
            if found := [lemma for lemma in lemmas if is_long or self.has(lemma, upos)]:
                return found
        return []

    def add(self, form: str, lemma: str, upos: str) -> None:
        form, lemma = normalize(form).lower(), normalize(lemma).lower()
        self.lemmas.setdefault(upos, set()).add(lemma)
        if form != lemma:
            self.forms.setdefault(upos, {}).setdefault(form, []).append(lemma)

    def to_dict(self) -> dict[str, Any]:
        by_rarity = defaultdict(list)
        for word, rarity in sorted(self.rarities.items()):
            by_rarity[rarity].append(word)
        return {
            "lemmas": {upos: sorted(lemmas) for upos, lemmas in self.lemmas.items()},
            "forms": self.forms,
            "by_rarity": list(map(list, by_rarity.items())),
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "WordList":
        rarities: dict[str, int] = {}
        for rarity, words in stored["by_rarity"]:
            rarities |= dict.fromkeys(words, rarity)
        lemmas = {upos: set(lemmas) for upos, lemmas in stored["lemmas"].items()}
        return cls(lemmas, stored["forms"], rarities)


def read_word_list(source: str | None, language: str) -> WordList:
    """Read the list from a file's path or from `LOOKUPS`. None gives an empty list."""
    if source is None:
        return WordList()
    return _from_lookups(language) if source == LOOKUPS else _from_file(source)


def _from_file(path: str) -> WordList:
    """A line is a form, a tab and its lemma, and then perhaps a tab and the UPOS."""
    words = WordList()
    for number, line in read_lines(path):
        fields = [field.strip() for field in line.strip().split("\t")]
        if line.strip() and (len(fields) not in (2, 3) or not all(fields)):
            cause = "expected a form, a lemma and perhaps a UPOS, with tabs between them"
            raise InputError.at(path, number, cause)
        if line.strip():
            form, lemma, upos, *_ = *fields, ANY_UPOS
            words.add(form, lemma, upos)
    return words


def _from_lookups(language: str) -> WordList:
    paths = registry.lookups.get(language) if language in registry.lookups else {}

    def table(name: str) -> dict[str, Any]:
        return load_language_data(paths[name]) if name in paths else {}

    words = WordList()
    for upos, lemmas in table("lemma_index").items():
        for lemma in (lemma for lemma in lemmas if "_" not in lemma):
            words.add(lemma, lemma, upos.upper())
    # A language with an index lists only irregular forms beside it, and the others list all forms.
    forms = table("lemma_exc") if words.lemmas else {ANY_UPOS: table("lemma_lookup")}
    for upos, of_upos in forms.items():
        for form, lemmas in of_upos.items():
            for lemma in [lemmas] if isinstance(lemmas, str) else lemmas:
                words.add(form, lemma, upos.upper())
    if not words.lemmas:
        raise InputError(f"{LOOKUPS} is not installed, or has no lemmas for {language!r}")
    by_frequency = sorted(table("lexeme_prob").items(), key=lambda entry: -entry[1])
    plain = [entry for entry in by_frequency if entry[0].isalpha() and entry[0].islower()]
    words.rarities = {word: round(-logarithm) for word, logarithm in plain[:_MOST_FREQUENCIES]}
    return words
