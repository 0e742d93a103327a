"""A word as the lemmatizer sees it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ..doc.words import plain_typography
from ..lang.spelling import Spelling
from ..treebank.sentence import BLANK


@lru_cache(maxsize=8192)
def _details(xpos: str, feats: str) -> str:
    """The string is long and stands in many keys. A cached one is hashed and stored only once."""
    return f"{xpos} {feats or BLANK}"


class TaggedForm(NamedTuple):
    form: str
    upos: str
    details: str  # XPOS and features

    @classmethod
    def of(cls, form: str, upos: str, xpos: str, feats: str) -> "TaggedForm":
        return cls(plain_typography(form), upos, _details(xpos, feats))

    def spelt(self, form: str) -> "TaggedForm":
        """A word with the same tags and this form."""
        return self if form == self.form else TaggedForm(form, self.upos, self.details)

    def standard(self, spelling: Spelling) -> "TaggedForm":
        """The word in the language's standard spelling, as `città` is for `citta'`."""
        if self.form.isascii() and not self.form.endswith("'"):
            return self
        return self.spelt(spelling.with_typed_accent(spelling.standard(self.form)))

    def lowered(self, spelling: Spelling) -> "TaggedForm":
        return self if self.form.islower() else self.spelt(spelling.lower(self.form))

    @property
    def is_evidence(self) -> bool:
        """False for a misspelt or shortened word, whose lemma says nothing of other words."""
        return "Typo=Yes" not in self.details and "Abbr=Yes" not in self.details


# The words of a text, each with its gold lemma, or "" if it has none.
GoldText = list[tuple[TaggedForm, str]]
Tag = tuple[str, str, str]  # UPOS, XPOS and features


class TaggedText(NamedTuple):
    """Words to lemmatize. Those with the same form and tag are of one *kind*, and most of the work
    is done once for each kind."""

    forms: Sequence[str]  # [kinds]
    tags: Sequence[Tag]  # [kinds]
    kinds: Sequence[int]  # [words]
    # Ranges of words. A word has no neighbours outside its own paragraph.
    paragraphs: Sequence[tuple[int, int]]


class Lemmas(NamedTuple):
    """The lemmas of a TaggedText."""

    of_kinds: list[str]  # "" for a kind whose words all get theirs from their neighbours
    in_context: dict[int, str]  # by word, the lemmas that overrule those of their kinds
