"""What the networks read of a word: its normalized form, hashes of its parts, and its UPOS."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from string import ascii_letters, digits

import numpy as np
from spacy.attrs import POS
from spacy.lang.lex_attrs import word_shape
from spacy.parts_of_speech import ADJ
from spacy.strings import hash_string
from spacy.tokens import Doc

from ..arrays import Indices
from ..doc.words import plain_typography
from ..errors import InputError
from ..runtime.layout import UPOS_IDS

# A word is known by its first and last characters, so that a huge token costs no more than others.
_MAX_WORD_CHARACTERS = 64
# Forms that differ only within these classes have one shape, which is then worked out once.
_SHAPE_CLASSES = str.maketrans(ascii_letters + digits, "x" * 26 + "X" * 26 + "0" * 10)
_shape = lru_cache(maxsize=4096)(word_shape)


def clip(form: str) -> str:
    """The form as networks read it: of bounded length, with plain quotes and composed accents."""
    half = _MAX_WORD_CHARACTERS // 2
    if not form.isascii():
        form = plain_typography(unicodedata.normalize("NFC", form))
    return form if len(form) <= _MAX_WORD_CHARACTERS else form[:half] + form[-half:]


def upos_ids(docs: Sequence[Doc]) -> Indices:
    """The ID of each token's UPOS [tokens], for a network that reads tags. Untagged text is an
    error."""
    for doc in docs:
        if not doc.has_annotation("POS") and doc.text.strip():
            raise InputError(
                "This model reads UPOS tags, and the input has none. Give it tagged words, or put "
                "a morphologizer before it (in training, also in annotating_components)."
            )
    tags = np.concatenate([doc.to_array(POS).reshape(-1) for doc in docs]).astype(np.int64)
    return (tags - ADJ + 1).clip(0, UPOS_IDS - 1)


def hashed_parts(forms: Sequence[str]) -> Indices:
    """[forms, 9]: two hashes of each word, then those of its affixes and its shape."""
    return hashed(list(map(_parts, map(clip, forms))))


def hashed(rows: Sequence[Sequence[str]]) -> Indices:
    """The hash of each string [rows, strings]. No hash is negative."""
    hashes = np.fromiter(map(hash_string, chain.from_iterable(rows)), np.uint64)
    return (hashes >> 1).view(np.int64).reshape(len(rows), -1)


def _parts(form: str) -> tuple[str, ...]:
    """The strings to hash. The leading digit keeps equal strings of different kinds apart.

    The whole word comes twice, so that two words rarely share both rows of the embedding table.
    WORD_HASHES and PART_HASHES count these strings. The frozen encoder reads them as well as the
    fast one, so a change here needs newly trained pipelines of both kinds.
    """
    lower = form.lower()
    return (
        "0" + lower,
        "1" + lower,
        "2" + form[:1],
        "3" + lower[:3],
        "4" + lower[-1:],
        "5" + lower[-2:],
        "6" + lower[-3:],
        "7" + lower[-4:],
        "8" + _shape(form.translate(_SHAPE_CLASSES)),
    )
