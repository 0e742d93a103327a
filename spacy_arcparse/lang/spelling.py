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
    """The text without what people leave out: capitals, accents and the Persian half-space."""
    return text.lower() if text.isascii() else text.lower().translate(_WITHOUT_ACCENTS)


def without_accents(text: str) -> str:
    return text.translate(_WITHOUT_ACCENTS)


def difference(first: str, second: str) -> tuple[str, str]:
    """What is left of each string after their common prefix."""
    if first == second:
        return "", ""
    shared = min(len(first), len(second))
    while not first.startswith(second[:shared]):
        shared -= 1
    return first[shared:], second[shared:]


def _lower_with_dotless_i(text: str) -> str:
    return text.translate(_TURKISH_LOWER).lower()


class Spelling:
    """A language's rules for upper and lower case, and for the standard way to write a word."""

    def __init__(self, language: str = "") -> None:
        self.language, facts = language, facts_of(language)
        self._stand_ins, self._has_dotless_i = facts.stand_ins, facts.has_dotless_i
        self.with_typed_accent = facts.with_typed_accent
        self.lower = _lower_with_dotless_i if facts.has_dotless_i else str.lower

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Spelling, (self.language,)

    def standard(self, text: str) -> str:
        """The text with composed accents and the language's own letters, without stress marks."""
        if text.isascii():
            return text
        text = unicodedata.normalize("NFC", text)
        if self._stand_ins:
            return text.translate(self._stand_ins)
        return _STRESS_MARK.sub("", text) if "\u0301" in text and self.language else text

    def as_read(self, form: str) -> str:
        """The form as a network reads it: standard, and with Italian `citta'` as `città`."""
        return self.with_typed_accent(self.standard(form))

    def upper(self, text: str) -> str:
        return (text.translate(_TURKISH_UPPER) if self._has_dotless_i else text).upper()

    def capitalize(self, lower: str) -> str:
        return self.upper(lower[:1]) + lower[1:] if self._has_dotless_i else lower.capitalize()
