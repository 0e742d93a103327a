"""How a language writes its letters, and the other ways in which people type them."""

import re
import unicodedata
from dataclasses import dataclass

# By language: letters that keyboards and old fonts have in place of the standard ones.
_STAND_INS = {
    "fa": str.maketrans("يىك", "ییک"),
    "ro": str.maketrans("şţŞŢ", "șțȘȚ"),
}
_WITH_DOTLESS_I = ("az", "tr")
_TURKISH_LOWER, _TURKISH_UPPER = str.maketrans("Iİ", "ıi"), str.maketrans("ıi", "Iİ")
_STRESS_MARK = re.compile("(?i)(?<=[аеёиоуыэюяіїє])\u0301")
# Italians type `citta'` for `città`. A few words end in a true apostrophe.
_TYPED_ACCENT = re.compile(r"(?i)(?!(?:be|ca|da|de|di|fa|mo|po|sta|va)'$)(\w*[aeiou])'")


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


@dataclass(frozen=True)
class Spelling:
    language: str = ""

    def standard(self, text: str) -> str:
        """With composed accents and the language's own letters, and without stress marks."""
        if text.isascii():
            return text
        text = unicodedata.normalize("NFC", text)
        if self.language in _STAND_INS:
            return text.translate(_STAND_INS[self.language])
        return _STRESS_MARK.sub("", text) if self.language else text

    def as_read(self, form: str) -> str:
        """As a network that knows the language reads the word."""
        return self.with_typed_accent(self.standard(form))

    def with_typed_accent(self, form: str) -> str:
        """The form with the accent that its final apostrophe stands for, if any."""
        if self.language == "it" and (typed := _TYPED_ACCENT.fullmatch(form)):
            accent = "\u0301" if typed[1].lower().endswith(("che", "tre")) else "\u0300"
            return unicodedata.normalize("NFC", typed[1] + accent)
        return form

    def lower(self, text: str) -> str:
        return (
            text.translate(_TURKISH_LOWER) if self.language in _WITH_DOTLESS_I else text
        ).lower()

    def upper(self, text: str) -> str:
        return (
            text.translate(_TURKISH_UPPER) if self.language in _WITH_DOTLESS_I else text
        ).upper()

    def capitalize(self, lower: str) -> str:
        if self.language in _WITH_DOTLESS_I:
            return self.upper(lower[:1]) + lower[1:]
        return lower.capitalize()
