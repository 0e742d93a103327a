"""Keeping those cells of a CoNLL-U file that spaCy would normalize or drop.

They are stored with the Doc, so that a file which is read and written again does not change.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..eud.graph import NodeId
from ..treebank.sentence import BLANK, Sentence, split_deps
from . import storage
from .features import are_features, in_ud_order
from .to_treebank import VerbatimCell, doc_to_sentences
from .trees import ROOT

_UPOS = {*POS_IDS, BLANK}


def keep_verbatim(doc: Doc, sentences: Sequence[Sentence], indices: list[list[int]]) -> None:
    """Write the Doc out again, and store each cell that then differs from the file's."""
    if all(map(is_plain, sentences)):
        return
    for sentence, written, words in zip(sentences, doc_to_sentences(doc), indices, strict=True):
        differences: dict[int, list[Any]] = {}
        for given, row in zip(sentence.rows, written.rows, strict=True):
            if given != row:
                word = given.span.start if given.is_range else max(NodeId.parse(given.id).word, 1)
                differences.setdefault(words[word - 1], []).extend(
                    list(VerbatimCell(row.id, column, given[column], row[column]))
                    for column in range(len(row))
                    if given[column] != row[column]
                )
        for index, columns in differences.items():
            storage.put(doc[index], storage.VERBATIM, columns)


def is_plain(sentence: Sentence) -> bool:
    """Whether the sentence is sure to come back from a Doc unchanged, as nearly all do.

    This test is far quicker than writing the sentence out and comparing.
    """
    ids, forms, lemmas, upos, _, feats, heads, deprels, deps, _ = zip(*sentence.words, strict=True)
    return (
        not any("." in row.id or "SpacesBefore" in row.misc for row in sentence.rows)
        and "".join(forms + lemmas).isprintable()
        and _UPOS.issuperset(upos)
        and all(map(_are_plain_features, feats))
        and _is_plain_tree(heads, deprels)
        and all(map(_are_plain_edges, deps, ids))
        and max(map(_last_head, deps)) <= len(ids)
    )


def _is_plain_tree(heads: tuple[str, ...], deprels: tuple[str, ...]) -> bool:
    """Whether the sentence has no tree at all, or a whole one with `root` as its root's label."""
    if BLANK in (cells := {*heads, *deprels}):
        return len(cells) == 1
    return ROOT not in cells and deprels[heads.index("0")] == "root"


@lru_cache(maxsize=4096)
def _are_plain_features(feats: str) -> bool:
    if not are_features(feats):
        return feats == BLANK
    return in_ud_order(_morphology().normalize_features(feats)) == feats


@lru_cache(maxsize=1)
def _morphology() -> Any:
    return Vocab().morphology


@lru_cache(maxsize=2**15)
def _are_plain_edges(deps: str, dependent: str) -> bool:
    """Whether the edges of a DEPS cell are distinct, sorted, and from other words or the root."""
    edges = split_deps(deps)
    if any(head == dependent or "." in head for head, _ in edges):
        return False
    numbered = [(int(head), label) for head, label in edges]
    return numbered == sorted(set(numbered))


@lru_cache(maxsize=2**15)
def _last_head(deps: str) -> int:
    return max((int(head) for head, _ in split_deps(deps)), default=0)
