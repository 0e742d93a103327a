"""The ClearNLP labels, and where a CoNLL-U file has such a tree beside its UD one."""

from collections.abc import Iterator

from spacy.training import Example

from ...doc import storage
from ...doc.examples import align
from ...doc.tokens import NO_HEAD
from ...doc.trees import ROOT
from ..parser.gold import GoldTree

LABELS = (
    ROOT,
    *"""
    acl acomp advcl advmod agent amod appos attr aux auxpass case cc ccomp compound conj csubj
    csubjpass dative dep det dobj expl intj mark meta neg nmod npadvmod nsubj nsubjpass nummod oprd
    parataxis pcomp pobj poss preconj predet prep prt punct quantmod relcl xcomp
    """.split(),  # noqa: SIM905
)
# Attributes in MISC. The head counts as the HEAD column does.
HEAD_KEY, LABEL_KEY = "ClearHead", "ClearRel"


def gold_trees(example: Example, first_row: int) -> Iterator[GoldTree]:
    """The gold ClearNLP trees in MISC, for the sentences that have any head there. An example whose
    two Docs differ in their words gives none."""
    misc = storage.entries(example.reference, storage.MISC)
    if not any(HEAD_KEY in column for column in misc.values()):
        return
    aligned = align(example)
    if aligned.to_gold.tolist() != list(range(len(example.reference))):
        return
    offsets = [token.idx for token in example.reference]
    for words in aligned.sentences:
        columns = (misc.get(offsets[word], "") for word in words.tolist())
        heads, labels = zip(*(_arc(column, len(words)) for column in columns), strict=True)
        if max(heads) != NO_HEAD:
            yield GoldTree(words + first_row, list(heads), list(labels))


def _arc(misc: str, n_words: int) -> tuple[int, str]:
    attributes = dict(attribute.partition("=")[::2] for attribute in misc.split("|"))
    head = attributes.get(HEAD_KEY, "")
    if not head.isdigit() or int(head) > n_words:
        return NO_HEAD, ""
    return int(head), attributes.get(LABEL_KEY, "")
