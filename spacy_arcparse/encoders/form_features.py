"""What the fast encoder reads of a word form: hashes, two wordpieces, and hints.

The hints are the name of the word's treebank, and what the dictionary says about the form. They are
hashed into one table, and `count_hints` tells the module how many columns they take.

Features are cached by form, so one that depends on a word's context cannot be among them. Such a
feature is an argument of `FastEncoder.read`, as UPOS is, and of its copy in `export.int8_lstm`.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from tokenizers.models import Unigram, WordPiece

from ..arrays import Indices
from .inputs import clip, hashed, hashed_parts
from .look_up import DictionaryHints, spellings_and_hints
from .pieces import plain_tokenizer

_SAMPLE = "aÄя字"  # a word that shows whether a tokenizer cuts or recodes letters before its model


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
        pieces = [_piece_finder(self.tokenizer).end_pieces(spelled)] if self.tokenizer else []
        return np.hstack([hashed_parts(forms), *pieces, *columns])


def count_hints(*, has_treebank: bool, has_dictionary: bool) -> int:
    """How many columns of hints a form has: one for its treebank, and the dictionary's."""
    return has_treebank + has_dictionary * len(DictionaryHints._fields)


class _PieceFinder:
    """Finds the first and the last wordpiece of forms.

    Most of a tokenizer's time goes into keeping offsets through its steps. A word of letters
    usually passes the first steps unchanged, and then it goes straight to the tokenizer's model.
    """

    def __init__(self, serialized: str) -> None:
        self._tokenizer = tokenizer = plain_tokenizer(serialized)
        self._model, self._normalizer = tokenizer.model, tokenizer.normalizer
        self._word_start: str | None = None  # what the model wants before a word, if that is known
        has_own_words = any(
            not own.special for own in tokenizer.get_added_tokens_decoder().values()
        )
        is_simple = isinstance(self._model, WordPiece | Unigram) and not has_own_words
        if is_simple and self._normalizer and tokenizer.pre_tokenizer:
            cut = [part for part, _ in tokenizer.pre_tokenizer.pre_tokenize_str(f" {_SAMPLE}")]
            word_start = "▁" if isinstance(self._model, Unigram) else ""
            if cut == [word_start + _SAMPLE]:
                self._word_start = word_start

    def end_pieces(self, forms: list[str]) -> Indices:
        """The IDs of each form's first and last wordpiece [forms, 2], or 0 if it has none."""
        return np.array([self._ends(clip(form)) for form in forms], np.int64)

    def _ends(self, form: str) -> tuple[int, int]:
        is_plain = self._word_start is not None and form.isalpha()
        if is_plain and self._normalizer.normalize_str(form) == form:
            if not self._word_start and (whole := self._model.token_to_id(form)):
                return whole, whole  # WordPiece never cuts a word that it has
            pieces = self._model.tokenize(f"{self._word_start}{form}")
            return pieces[0].id, pieces[-1].id
        # The space makes byte-level tokenizers see the start of a word.
        ids = self._tokenizer.encode(" " + form, add_special_tokens=False).ids or [0]
        return ids[0], ids[-1]


_piece_finder = lru_cache(maxsize=4)(_PieceFinder)
