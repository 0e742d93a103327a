"""The tagger's classes: the combinations of UPOS, XPOS and features that a treebank has."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import MORPH, POS, TAG
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.strings import get_string_id
from spacy.tokens import Token

from ...treebank.sentence import BLANK

COLUMNS = [POS, TAG, MORPH]
# [tags or words, column]: the keys of UPOS, XPOS and the features, or 0 for an unknown one.
Columns = NDArray[np.uint64]


class Tag(NamedTuple):
    """A word's UPOS, XPOS and features. A field is "" if it is unknown, and `feats` is "_" if the
    word is known to have none."""

    upos: str
    xpos: str
    feats: str

    @classmethod
    def of(cls, token: Token) -> "Tag":
        return cls(token.pos_, token.tag_, (str(token.morph) or BLANK) if token.has_morph() else "")


def fullest(tags: set[Tag]) -> list[Tag]:
    """The tags in sorted order, except those that are another tag with some columns left out."""
    partial_tags = {
        less for tag in tags for less in product(*({column, ""} for column in tag)) if less != tag
    }
    return sorted(tag for tag in tags if tag not in partial_tags)


def to_columns(tags: Sequence[Tag]) -> Columns:
    keys = [(POS_IDS[tag.upos], get_string_id(tag.xpos), get_string_id(tag.feats)) for tag in tags]
    return np.array(keys, np.uint64)
