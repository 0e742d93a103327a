"""A word as the lemmatizer sees it."""

import unicodedata
from typing import NamedTuple

from ...doc.words import plain_typography
from ...treebank.sentence import BLANK


class TaggedForm(NamedTuple):
    form: str
    upos: str
    details: str  # XPOS and features

    @classmethod
    def of(cls, form: str, upos: str, xpos: str, feats: str) -> "TaggedForm":
        return cls(plain_typography(form), upos, f"{xpos} {feats or BLANK}")

    def composed(self) -> "TaggedForm":
        if self.form.isascii():
            return self
        return self._replace(form=unicodedata.normalize("NFC", self.form))

    def lowered(self) -> "TaggedForm":
        return self if self.form.islower() else TaggedForm(self.form.lower(), *self[1:])


# The words of a text, each with its gold lemma, or "" if it has none.
GoldText = list[tuple[TaggedForm, str]]
