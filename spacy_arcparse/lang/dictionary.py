"""The forms and lemmas of a language, as the simplemma package has them.

Its tables have mixed licences, so no pipeline stores them. They take seconds to unpack and match
only exact spellings, so each is indexed once, into the user's cache.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

from marisa_trie import BytesTrie

from ..caches import cached_by_word
from ..errors import PipelineError
from ..files.cache import cached_file, find_cached
from . import facts_of
from .spelling import Spelling, fold

_INDEX_FORMAT = 1
# The first character of a key: a folded form, or a lemma in lower case.
_FORM, _LEMMA = "f", "l"
_CACHED_WORDS = 16_000


class Entry(NamedTuple):
    form: str
    lemma: str


class Headword(NamedTuple):
    lemma: str
    n_forms: int  # the dictionary has no word classes, but a verb has far more forms than a noun


class Dictionary:
    """It gives each form only one lemma, so it lacks the other readings of a homograph.

    Words are asked for in lower case. For a language that simplemma lacks, it is empty.
    """

    def __init__(self, language: str, index: BytesTrie | None) -> None:
        self.spelling, self._index = Spelling(language), index
        # The encoder and the lemmatizer ask in turn for each new word of a batch.
        self._entries = cached_by_word(_CACHED_WORDS)(self._read_entries)
        self.headwords = cached_by_word(_CACHED_WORDS)(self._read_headwords)

    def __bool__(self) -> bool:
        return self._index is not None

    def __reduce__(self) -> Any:
        return dictionary_of, (self.spelling.language,)

    def __contains__(self, word: str) -> bool:
        return bool(self.entries(word) or self.headwords(word))

    def entries(self, form: str) -> list[Entry]:
        """Of the form in any case."""
        return [entry for entry in self.similar(form) if self.spelling.lower(entry.form) == form]

    def similar(self, form: str) -> tuple[Entry, ...]:
        """Of the form in any case and with any accents."""
        return self._entries(fold(form))

    def lemmas(self, form: str) -> list[str]:
        """In lower case."""
        return [self.spelling.lower(entry.lemma) for entry in self.entries(form)]

    def n_forms(self, lemma: str) -> int:
        return max((headword.n_forms for headword in self.headwords(lemma)), default=0)

    def _read_entries(self, folded: str) -> tuple[Entry, ...]:
        return tuple([Entry(own or folded, lemma) for own, lemma in self._rows(_FORM + folded)])

    def _read_headwords(self, lemma: str) -> tuple[Headword, ...]:
        """Of the lemma in any case."""
        rows = self._rows(_LEMMA + lemma)
        return tuple([Headword(own or lemma, int(count)) for own, count in rows])

    def _rows(self, key: str) -> list[list[str]]:
        # The trie would end the key at a null character.
        rows = None if self._index is None or "\0" in key else self._index.get(key)
        return [row.decode().split("\t") for row in sorted(rows)] if rows else []


@cache
def dictionary_of(language: str) -> Dictionary:
    code = facts_of(language).dictionary_code or language
    stem = f"simplemma-{version('simplemma')}-{code}-{_INDEX_FORMAT}"
    if not (path := find_cached(stem, "marisa")):
        if not _is_supported(code):
            return Dictionary(language, None)
        try:
            path = cached_file(stem, "marisa", lambda: _build_index(code).tobytes())
        except PipelineError:  # a cache that cannot be written costs only time
            return Dictionary(language, _build_index(code))
    return Dictionary(language, BytesTrie().frombytes(path.read_bytes()))


def _is_supported(code: str) -> bool:
    if not code:
        return False
    # It takes a fifth of a second to import.
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return code in SUPPORTED_LANGUAGES


def _build_index(code: str) -> BytesTrie:
    return BytesTrie(_index_rows(code))


def _index_rows(code: str) -> Iterator[tuple[str, bytes]]:
    """A row leaves out a spelling that is the same as its key."""
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    spelling, n_forms = Spelling(code), Counter[str]()
    for form, lemma in DefaultDictionaryFactory(cache_max_size=0).get_dictionary(code).items():
        form, lemma = spelling.standard(form), spelling.standard(lemma)
        folded = fold(form)
        n_forms[lemma] += 1
        yield _FORM + folded, f"{form if form != folded else ''}\t{lemma}".encode()
    for lemma, count in n_forms.items():
        lower = spelling.lower(lemma)
        yield _LEMMA + lower, f"{lemma if lemma != lower else ''}\t{count}".encode()
