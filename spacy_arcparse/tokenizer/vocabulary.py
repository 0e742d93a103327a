"""The words of the treebank, which the tokenizer's models look up."""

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
        """Whether the chunk's first word is known, and is mostly written in lower case."""
        return self.get(_LETTERS.findall(chunk)[0].lower(), False)
