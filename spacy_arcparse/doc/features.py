"""The FEATS column of CoNLL-U, into spaCy's morphology table and back."""

import re
from functools import lru_cache

from spacy.vocab import Vocab

from ..treebank.sentence import BLANK

# Whether a cell is a list of `Name=Value`. Few distinct cells recur often, so answers are cached.
are_features = lru_cache(4096)(re.compile(r"[^|=]+=[^|=]+(?:\|[^|=]+=[^|=]+)*").fullmatch)


def add_features(vocab: Vocab, feats: str) -> int:
    """Add a FEATS cell to the Vocab, and return its key as `Doc.from_array` takes it.

    The morphology table outlives a memory zone, so the string behind each of its keys must too.
    """
    key = vocab.morphology.add(feats)
    if key not in vocab.strings:  # a zone had met it first, as a word or from a stored Doc
        vocab.strings.add(vocab.morphology.normalize_features(feats), allow_transient=False)
    return key


@lru_cache(maxsize=4096)
def in_ud_order(feats: str) -> str:
    """The features sorted without regard to case, as UD requires, or `_` if there are none."""
    return "|".join(sorted(feats.split("|"), key=str.lower)) or BLANK
