"""The forms and lemmas of a language, as the simplemma package has them.

Its tables have mixed licences, so no pipeline stores them. They take seconds to unpack and match
only exact spellings, so each is indexed once, into the user's cache. The index is a trie with two
kinds of key. A form without capitals and accents leads to its spellings and their lemmas. A lemma
in lower case leads to its spellings, the *headwords*, and their numbers of forms. Before each kind
of key stands a sieve, so that the trie is seldom asked in vain.
"""

import struct
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from marisa_trie import BytesTrie

from ..caches import cached_by_word
from ..errors import PipelineError
from ..files.cache import cached_file, find_cached
from . import facts_of
from .sieve import Sieve, hash_of
from .spelling import Spelling, fold

_INDEX_FORMAT = 2  # part of the file's name, so that a new layout makes a new file
# The first character of a key: a folded form, or a lemma in lower case.
_FORM, _LEMMA = "f", "l"
_SIZES = struct.Struct("<II")  # of the two sieves, with which the index's file begins
_CACHED_WORDS = 50_000  # in each of a dictionary's three caches


# These are plain tuples, which the garbage collector stops watching. It never stops for named ones,
# and a cache full of those made it walk the whole program every few thousand words.
Entry = tuple[str, str]  # a form and its lemma
# A lemma and its number of forms. There are no word classes, but a verb has far more than a noun.
Headword = tuple[str, int]


class _Index(NamedTuple):
    trie: BytesTrie
    forms: Sieve  # has each form in lower case, both with its accents and without them
    lemmas: Sieve  # has each lemma in lower case

    def to_bytes(self) -> bytes:
        forms, lemmas = self.forms.bits, self.lemmas.bits
        return b"".join([_SIZES.pack(len(forms), len(lemmas)), forms, lemmas, self.trie.tobytes()])

    @classmethod
    def read(cls, path: Path) -> "_Index":
        """Each part is read by itself, since a copy of the whole would double the memory."""
        with path.open("rb") as file:
            forms, lemmas = [Sieve(file.read(n)) for n in _SIZES.unpack(file.read(_SIZES.size))]
            return cls(BytesTrie().frombytes(file.read()), forms, lemmas)


class Dictionary:
    """A language's dictionary. It is empty and false if simplemma lacks the language.

    `lemmas(form)` and `headwords(lemma)` take a word in lower case. simplemma gives each spelling
    only one lemma and no word class, so the other readings of a homograph are missing.
    """

    def __init__(self, language: str, index: _Index | None) -> None:
        self.spelling, self._has_words = Spelling(language), index is not None
        self._trie, self._form_sieve, self._lemma_sieve = index or (BytesTrie(), Sieve(), Sieve())
        # The encoder and the lemmatizer ask in turn for each new word of a batch. With these
        # caches, the index is read once for both.
        self._entries = cached_by_word(_CACHED_WORDS)(self._read_entries)
        self.lemmas = cached_by_word(_CACHED_WORDS)(self._read_lemmas)
        self.headwords = cached_by_word(_CACHED_WORDS)(self._read_headwords)

    def __bool__(self) -> bool:
        return self._has_words

    def __reduce__(self) -> Any:
        return dictionary_of, (self.spelling.language,)

    def __contains__(self, word: str) -> bool:
        if self._form_sieve.passes(word) and self.lemmas(word):
            return True
        return self._lemma_sieve.passes(word) and bool(self.headwords(word))

    def forms_among(self, guesses: Iterable[str]) -> Iterator[str]:
        """Those of the guesses that have `lemmas`. The wrong ones take no room in the cache."""
        return filter(self.lemmas, self._form_sieve.passing(guesses))

    def lemmas_among(self, guesses: Iterable[str]) -> Iterator[str]:
        """Those of the guesses that have `headwords`. The wrong ones take no room in the cache."""
        return filter(self.headwords, self._lemma_sieve.passing(guesses))

    def similar(self, form: str) -> tuple[Entry, ...]:
        """The entries of the form in any case and with any accents."""
        return self._entries(fold(form))

    def n_forms(self, lemma: str) -> int:
        """The number of the lemma's forms, which is 0 if the dictionary lacks it."""
        most = 0
        for _, count in self.headwords(lemma):
            most = max(most, count)
        return most

    def _read_lemmas(self, form: str) -> tuple[str, ...]:
        """The lemmas of the form in any case, in lower case."""
        if not self._form_sieve.passes(form):
            return ()
        lower = self.spelling.lower
        return tuple([lower(lemma) for own, lemma in self.similar(form) if lower(own) == form])

    def _read_entries(self, folded: str) -> tuple[Entry, ...]:
        if not self._form_sieve.passes(folded):
            return ()
        return tuple([(own or folded, lemma) for own, lemma in self._rows(_FORM + folded)])

    def _read_headwords(self, lemma: str) -> tuple[Headword, ...]:
        """The headwords that spell the lemma in any case."""
        if not self._lemma_sieve.passes(lemma):
            return ()
        return tuple([(own or lemma, int(count)) for own, count in self._rows(_LEMMA + lemma)])

    def _rows(self, key: str) -> list[list[str]]:
        """The two fields of each value that the trie has under this key."""
        if "\0" in key:  # the trie would end the key there
            return []
        return [row.decode().split("\t") for row in sorted(self._trie.get(key, ()))]


@cache
def dictionary_of(language: str) -> Dictionary:
    """The dictionary for spaCy's language code. Its first use on a machine builds the index."""
    code = facts_of(language).dictionary_code or language
    stem = f"simplemma-{version('simplemma')}-{code}-{_INDEX_FORMAT}"
    if not (path := find_cached(stem, "index")):
        if not _is_supported(code):
            return Dictionary(language, None)
        try:
            path = cached_file(stem, "index", lambda: _build_index(code).to_bytes())
        except PipelineError:  # a cache that cannot be written costs only time
            return Dictionary(language, _build_index(code))
    return Dictionary(language, _Index.read(path))


def _is_supported(code: str) -> bool:
    if not code:
        return False
    # It takes a fifth of a second to import.
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return code in SUPPORTED_LANGUAGES


def _build_index(code: str) -> _Index:
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    spelling, n_forms, form_hashes = Spelling(code), Counter[str](), array("I")

    def rows() -> Iterator[tuple[str, bytes]]:
        """The trie's keys and values. A value leaves out a spelling that is the same as its key."""
        for form, lemma in DefaultDictionaryFactory(cache_max_size=0).get_dictionary(code).items():
            form, lemma = spelling.standard(form), spelling.standard(lemma)
            folded = fold(form)
            n_forms[lemma] += 1
            form_hashes.extend(map(hash_of, {folded, spelling.lower(form)}))
            yield _FORM + folded, f"{form if form != folded else ''}\t{lemma}".encode()
        for lemma, count in n_forms.items():
            lower = spelling.lower(lemma)
            yield _LEMMA + lower, f"{lemma if lemma != lower else ''}\t{count}".encode()

    trie = BytesTrie(rows())
    lemma_hashes = [hash_of(spelling.lower(lemma)) for lemma in n_forms]
    return _Index(trie, Sieve.of(form_hashes), Sieve.of(lemma_hashes))
