"""What the fast encoder reads of a word form: hashes, two wordpieces, and hints.

The hints are the name of the word's treebank, and what the dictionary says about the form. They are
hashed into one table, and `count_hints` tells the module how many columns they take.

Features are cached by form, so one that depends on a word's context cannot be among them. Such a
feature is an argument of `FastEncoder.read`, as UPOS is, and of its copy in `export.int8_lstm`.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from tokenizers.models import WordPiece

from ..arrays import Indices
from .inputs import clip, hashed, hashed_parts
from .look_up import DictionaryHints, spellings_and_hints
from .pieces import plain_tokenizer

_load_tokenizer = lru_cache(maxsize=4)(plain_tokenizer)


@dataclass(frozen=True)
class FormFeatures:
    """Computes the features of forms. A field is "" if the encoder does without that feature."""

    tokenizer: str  # as JSON
    treebank: str
    dictionary: str  # the dictionary's language

    def __call__(self, forms: list[str]) -> Indices:
        """The features [forms, columns], in the order that `FastEncoder.embed` expects."""
        columns, spelled = [], forms
        if self.treebank:
            columns.append(hashed([[self.treebank]]).repeat(len(forms), axis=0))
        if self.dictionary:
            spelled, hints = spellings_and_hints(forms, self.dictionary)
            columns.append(hints)
        pieces = [_end_pieces(self.tokenizer, spelled)] if self.tokenizer else []
        return np.hstack([hashed_parts(forms), *pieces, *columns])


def count_hints(*, has_treebank: bool, has_dictionary: bool) -> int:
    """How many columns of hints a form has: one for its treebank, and the dictionary's."""
    return has_treebank + has_dictionary * len(DictionaryHints._fields)


def _end_pieces(tokenizer: str, forms: list[str]) -> Indices:
    """The IDs of each form's first and last wordpiece [forms, 2], or 0 if it has none."""
    loaded, forms = _load_tokenizer(tokenizer), list(map(clip, forms))
    ends = np.zeros((len(forms), 2), np.int64)
    # A shortcut: WordPiece never cuts a word that is in its vocabulary, and most words are.
    if isinstance(loaded.model, WordPiece):
        find = loaded.token_to_id
        ends.T[:] = [(form.isascii() and form.isalpha() and find(form)) or 0 for form in forms]
    others = (ends[:, 0] == 0).nonzero()[0].tolist()
    # The space makes byte-level tokenizers see the start of a word.
    words = [" " + forms[other] for other in others]
    encoding = loaded.encode(words, is_pretokenized=True, add_special_tokens=False)
    pieces = list(zip(encoding.word_ids, encoding.ids, strict=True))
    for column, by_word in enumerate((dict(reversed(pieces)), dict(pieces))):
        ends[others, column] = [by_word.get(word, 0) for word in range(len(others))]
    return ends
