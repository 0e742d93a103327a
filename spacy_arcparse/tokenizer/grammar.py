"""Splitting multiword tokens by the language's grammar, where the treebank does so too.

`lang/` has two kinds of rule: a table of regular contractions, such as German `im`, and a function
that takes pronouns off a verb, as in Spanish `dárselo`. Some treebanks leave such tokens whole, so
each rule is used only if the treebank mostly agrees with it.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from ..lang import facts_of
from ..lang.dictionary import dictionary_of
from ..lang.facts import Pieces

OF_CLITICS, OF_CONTRACTIONS = "clitics", "contractions"


@dataclass(frozen=True)
class Grammar:
    """The rules of the language that a treebank follows. All text is in lower case."""

    language: str
    rules: list[str]

    @classmethod
    def learn(cls, language: str, readings: Iterable[tuple[str, Pieces]]) -> "Grammar":
        """Keep a rule if the treebank agrees on most of the tokens that it would split."""
        balance: Counter[str] = Counter()
        for token, words in readings:
            for rule in (OF_CLITICS, OF_CONTRACTIONS):
                if by_rule := cls(language, [rule]).words_of(token):
                    balance[rule] += 1 if by_rule == words else -1
        return cls(language, sorted(rule for rule in balance if balance[rule] > 0))

    @cached_property
    def contractions(self) -> Mapping[str, Pieces]:
        return facts_of(self.language).contractions if OF_CONTRACTIONS in self.rules else {}

    @cached_property
    def has_clitics(self) -> bool:
        return OF_CLITICS in self.rules and facts_of(self.language).split_clitics is not None

    def words_of(self, token: str) -> Pieces:
        """The words that the token stands for, or () if no rule splits it."""
        words = self.contractions.get(token, ())
        if not words and self.has_clitics and (split := facts_of(self.language).split_clitics):
            return split(token, dictionary_of(self.language))
        return words
