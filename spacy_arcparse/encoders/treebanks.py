"""Grouping a batch's word forms by treebank, for an encoder that has learned several.

Such an encoder is told each word's treebank, so that it follows that treebank's conventions.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..arrays import Indices
from ..doc.examples import ANY_LANGUAGE, TREEBANK
from ..doc.words import Words
from ..errors import PipelineError


class Group(NamedTuple):
    """The distinct forms of a batch that are read as one treebank's."""

    treebank: str
    language: str
    forms: list[str]


class Types(NamedTuple):
    """A batch's distinct forms. One that stands in two treebanks counts twice."""

    groups: list[Group]
    of_words: Indices  # [words]: the index of each word's form, counted through all the groups
    treebanks: Indices  # [words]: the index of each word's treebank among the known ones


def types_by_treebank(docs: Sequence[Doc], words: Words, known: list[str], default: str) -> Types:
    """Group the forms by the treebanks that the encoder knows.

    A training Doc names its own treebank, and any other Doc is read as `default`. If the encoder
    knows no treebanks, all Docs are.
    """
    names = known or [ANY_LANGUAGE]
    of_docs = [doc.user_data.get(TREEBANK, default) if known else default for doc in docs]
    if unknown := set(of_docs) - set(names):
        name = next(iter(unknown))
        raise PipelineError(f"The encoder knows no treebank {name!r}, only: {', '.join(names)}.")

    def group(name: str, forms: list[str]) -> Group:
        return Group(name, name.partition("_")[0] if known else docs[0].lang_, forms)

    if len(set(of_docs)) == 1:
        treebanks = np.full(len(words.types), names.index(of_docs[0]))
        return Types([group(of_docs[0], words.forms)], words.types, treebanks)
    treebanks = np.repeat(list(map(names.index, of_docs)), list(map(len, docs)))[words.rows]
    pairs, of_words = np.unique(treebanks * len(words.forms) + words.types, return_inverse=True)
    owners, forms = np.divmod(pairs, len(words.forms))
    groups = [
        group(names[owner], [words.forms[form] for form in forms[owners == owner]])
        for owner in np.unique(owners)
    ]
    return Types(groups, of_words, treebanks)
