"""The words that a tokenizer has seen."""

import re
from collections import Counter
from collections.abc import Iterable

_LETTERS = re.compile(r"\w*")


class Vocabulary(dict[str, bool]):
    """By lower-cased form, whether it is mostly written in lower case."""

    @classmethod
    def of(cls, forms: Iterable[str]) -> "Vocabulary":
        balance: Counter[str] = Counter()
        for form in forms:
            balance[form.lower()] += 1 if form.islower() else -1
        return cls({form: balance[form] >= 0 for form in sorted(balance)})

    def is_mostly_lower(self, chunk: str) -> bool:
        """Of the word that the chunk starts with."""
        return self.get(_LETTERS.findall(chunk)[0].lower(), False)
