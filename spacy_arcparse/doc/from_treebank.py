"""Treebank sentences as a Doc."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.attrs import LEMMA, MORPH, POS, TAG
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..eud.graph import NodeId
from ..treebank.sentence import BLANK, Row, Sentence, unblank
from ..treebank.spacing import read_spacing
from . import storage
from .features import add_features
from .fused import fuse
from .multiword import mark_multiword, slice_token
from .stored_graph import store_graph
from .to_treebank import Spelling, doc_to_sentences
from .tokens import NO_HEAD, Tokens
from .trees import to_spacy_label, write_trees

_FEATURES = re.compile(r"[^|=]+=[^|=]+(?:\|[^|=]+=[^|=]+)*")
_IMPLIED_BY_SPACING = (BLANK, "SpaceAfter=No")


def restore_doc(vocab: Vocab, sentences: Sequence[Sentence], *, exact: bool = True) -> Doc:
    """As `sentences_to_doc`, but a token that a Doc had as one Token is one again."""
    shortened, taken_out = zip(*map(fuse, sentences), strict=True) if sentences else ((), ())
    doc = sentences_to_doc(vocab, shortened, exact=exact)
    if any(taken_out):
        for words, found in zip(words_to_doc(vocab, shortened)[1], taken_out, strict=True):
            for number, fused in found.items():
                storage.put(doc[words[number - 1]], storage.FUSED, list(fused))
    return doc


def sentences_to_doc(vocab: Vocab, sentences: Sequence[Sentence], *, exact: bool = True) -> Doc:
    """With `exact`, the Doc also keeps the spelling of whatever spaCy would normalize or drop."""
    doc, indices = words_to_doc(vocab, sentences)
    offsets = [token.idx for token in doc]
    tags = np.zeros((len(doc), 4), np.uint64)
    for sentence, words in zip(sentences, indices, strict=True):
        has_features = any(word.feats != BLANK for word in sentence.words)
        columns = [_tags(vocab, word, has_features) for word in sentence.words]
        tags[words] = np.array(columns, np.uint64)
        _store_annotations(doc, sentence, [offsets[index] for index in words])
    doc.from_array([LEMMA, POS, TAG, MORPH], tags)
    write_trees(
        Tokens([doc]),
        [np.array(words) for words in indices],
        [NO_HEAD if head is None else head for sentence in sentences for head in sentence.heads],
        [to_spacy_label(word.deprel) for sentence in sentences for word in sentence.words],
    )
    storage.stamp(doc)
    if exact:
        _keep_verbatim(doc, sentences, indices)
    return doc


def words_to_doc(vocab: Vocab, sentences: Sequence[Sentence]) -> tuple[Doc, list[list[int]]]:
    """A Doc of the words and their spacing alone, and each sentence's words as token indices."""
    texts: list[str] = []
    spaces: list[bool] = []
    indices: list[list[int]] = []
    multiwords = []

    def add_whitespace(whitespace: str) -> None:
        if whitespace.startswith(" ") and texts and not (spaces[-1] or texts[-1].isspace()):
            spaces[-1], whitespace = True, whitespace[1:]
        if whitespace:
            texts.append(whitespace)
            spaces.append(False)

    for sentence in sentences:
        indices.append([])
        for token, words in sentence.tokens():
            before, after = read_spacing(token.misc)
            add_whitespace(before)
            pieces = [token.form]
            if token.is_range:
                forms = [word.form for word in words]
                pieces = slice_token(token.form, forms)
                multiwords.append((len(texts), forms, token))
            indices[-1] += range(len(texts), len(texts) + len(pieces))
            texts += pieces
            spaces += ["".join(pieces) != token.form] * (len(pieces) - 1) + [False]
            add_whitespace(after)
    doc = Doc(vocab, words=texts, spaces=spaces)
    for multiword in multiwords:
        mark_multiword(doc, *multiword)
    return doc, indices


def _store_annotations(doc: Doc, sentence: Sentence, offsets: list[int]) -> None:
    """The comments, MISC and graph of a sentence whose words start at `offsets`."""
    doc.user_data[storage.key(storage.COMMENTS, offsets[0])] = list(sentence.comments)
    for token, words in sentence.tokens():
        for word in words:
            if word.misc not in (_IMPLIED_BY_SPACING if word is token else [BLANK]):
                doc.user_data[storage.key(storage.MISC, offsets[int(word.id) - 1])] = word.misc
    empty_rows = {NodeId.parse(row.id): row for row in sentence.rows if row.is_empty_node}
    store_graph(doc, offsets, sentence.graph().edges, empty_rows)


def _tags(vocab: Vocab, word: Row, sentence_has_features: bool) -> tuple[int, ...]:
    # A blank FEATS beside given ones means that the word has no features.
    is_featureless = word.feats == BLANK and word.upos != BLANK and sentence_has_features
    morph = (
        add_features(vocab, word.feats) if is_featureless or _FEATURES.fullmatch(word.feats) else 0
    )
    add = vocab.strings.add
    return add(unblank(word.lemma)), POS_IDS.get(word.upos, 0), add(unblank(word.xpos)), morph


def _keep_verbatim(doc: Doc, sentences: Sequence[Sentence], indices: list[list[int]]) -> None:
    for sentence, written, words in zip(sentences, doc_to_sentences(doc), indices, strict=True):
        differences: dict[int, list[Any]] = {}
        for given, row in zip(sentence.rows, written.rows, strict=True):
            if given != row:
                word = given.span.start if given.is_range else max(NodeId.parse(given.id).word, 1)
                differences.setdefault(words[word - 1], []).extend(
                    list(Spelling(row.id, column, given[column], row[column]))
                    for column in range(len(row))
                    if given[column] != row[column]
                )
        for index, columns in differences.items():
            storage.put(doc[index], storage.VERBATIM, columns)
