"""How a language writes its letters, and the other ways in which people type them."""

import re
import unicodedata

from . import facts_of

_TURKISH_LOWER, _TURKISH_UPPER = str.maketrans("Iİ", "ıi"), str.maketrans("ıi", "Iİ")
_STRESS_MARK = re.compile("(?i)(?<=[аеёиоуыэюяіїє])\u0301")


class _WithoutAccents(dict[int, str]):
    """A table for `str.translate`, which fills itself."""

    def __missing__(self, code: int) -> str:
        parts = unicodedata.normalize("NFD", chr(code))
        kept = "".join(part for part in parts if not unicodedata.combining(part))
        self[code] = unicodedata.normalize("NFC", kept)
        return self[code]


_WITHOUT_ACCENTS = _WithoutAccents({ord("ı"): "i", ord("ς"): "σ", ord("\u200c"): ""})


def fold(text: str) -> str:
    """Without capitals, accents and the Persian half-space: all that people leave out."""
    return text.lower() if text.isascii() else text.lower().translate(_WITHOUT_ACCENTS)


def without_accents(text: str) -> str:
    return text.translate(_WITHOUT_ACCENTS)


def difference(first: str, second: str) -> tuple[str, str]:
    """The end of each, after the start that they share."""
    shared = min(len(first), len(second))
    while not first.startswith(second[:shared]):
        shared -= 1
    return first[shared:], second[shared:]


def _lower_with_dotless_i(text: str) -> str:
    return text.translate(_TURKISH_LOWER).lower()


class Spelling:
    def __init__(self, language: str = "") -> None:
        self.language, facts = language, facts_of(language)
        self._stand_ins, self._has_dotless_i = facts.stand_ins, facts.has_dotless_i
        self.with_typed_accent = facts.with_typed_accent
        self.lower = _lower_with_dotless_i if facts.has_dotless_i else str.lower

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Spelling, (self.language,)

    def standard(self, text: str) -> str:
        """With composed accents and the language's own letters, and without stress marks."""
        if text.isascii():
            return text
        text = unicodedata.normalize("NFC", text)
        if self._stand_ins:
            return text.translate(self._stand_ins)
        return _STRESS_MARK.sub("", text) if self.language else text

    def as_read(self, form: str) -> str:
        """As a network that knows the language reads the word."""
        return self.with_typed_accent(self.standard(form))

    def upper(self, text: str) -> str:
        return (text.translate(_TURKISH_UPPER) if self._has_dotless_i else text).upper()

    def capitalize(self, lower: str) -> str:
        return self.upper(lower[:1]) + lower[1:] if self._has_dotless_i else lower.capitalize()
