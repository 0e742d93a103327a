"""Building a Doc from treebank sentences.

Each word becomes a Token, and so does whitespace other than a single space. Tags, the tree and
entities go into spaCy's own attributes. Comments, MISC, multiword tokens and the enhanced graph go
into `storage`, so that `to_treebank` can write the same sentences again.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from spacy.attrs import DEP, HEAD, IDX, LEMMA, MORPH, POS, SENT_START, TAG
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..eud.graph import NodeId
from ..treebank.entities import entities_in
from ..treebank.sentence import BLANK, Row, Sentence
from ..treebank.spacing import NO_SPACE, read_spacing
from . import storage
from .features import add_features, are_features
from .fused import fuse
from .multiword import Multiword, mark_multiwords, slice_token
from .stored_graph import GraphEntries, edges_with_confidences
from .tokens import NO_HEAD, Tokens
from .trees import Trees, to_spacy_label, write_trees
from .verbatim import keep_verbatim

_CONFIDENCE_NAMES = {"Head": storage.HEAD_CONFIDENCE, "Deprel": storage.DEP_CONFIDENCE}
_TREE_CONFIDENCES = re.compile(r"(?:^|\|)(Head|Deprel)Confidence=([01]\.[0-9]+)(?=$|\|)")


def restore_doc(vocab: Vocab, sentences: Sequence[Sentence], *, exact: bool = True) -> Doc:
    """The sentences as a Doc that has the text which they were parsed from.

    This differs from `sentences_to_doc` only for a token that is marked as fused (see `fused.py`),
    which becomes one Token again.
    """
    shortened, taken_out = zip(*map(fuse, sentences), strict=True) if sentences else ((), ())
    doc = sentences_to_doc(vocab, shortened, exact=exact)
    if any(taken_out):
        for words, found in zip(words_to_doc(vocab, shortened)[1], taken_out, strict=True):
            for number, fused in found.items():
                storage.put(doc[words[number - 1]], storage.FUSED, list(fused))
    return doc


def sentences_to_doc(vocab: Vocab, sentences: Sequence[Sentence], *, exact: bool = True) -> Doc:
    """The sentences as one Doc, with a Token for each word.

    With `exact`, the Doc also keeps the cells that spaCy would normalize or drop. A token that is
    marked as fused gives two Tokens here; `restore_doc` makes it one again.
    """
    doc, indices = words_to_doc(vocab, sentences)
    offsets = doc.to_array(IDX).reshape(-1).tolist()
    graph = GraphEntries()
    values: dict[str, dict[int, Any]] = defaultdict(dict)
    for sentence, words in zip(sentences, indices, strict=True):
        _add_annotations(values, graph, sentence, [offsets[index] for index in words])
    storage.put_all(doc, values | graph.by_name(), indices)
    if tags := [own for sentence in sentences for own in _tags(vocab, sentence.words)]:
        columns = np.zeros((len(doc), 4), np.uint64)
        columns[list(chain(*indices)) if len(tags) < len(doc) else slice(None)] = tags
        doc.from_array([LEMMA, POS, TAG, MORPH], columns)
        _write_trees(doc, sentences, indices)
    entities = [
        Span(doc, words[places[0]], words[places[-1]] + 1, label)
        for sentence, words in zip(sentences, indices, strict=True)
        for label, places in entities_in(sentence.words)
    ]
    if entities:
        doc.set_ents(entities, default="missing")
    if exact:
        keep_verbatim(doc, sentences, indices)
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
            if token.misc == BLANK and token is words[0]:  # as most are
                indices[-1].append(len(texts))
                texts.append(token.form)
                spaces.append(True)
                continue
            before, after = read_spacing(token.misc)
            add_whitespace(before)
            pieces = [token.form]
            if token.is_range:
                forms = [word.form for word in words]
                pieces = slice_token(token.form, forms)
                multiwords.append(Multiword(len(texts), forms, token[1:]))
            indices[-1] += range(len(texts), len(texts) + len(pieces))
            texts += pieces
            spaces += ["".join(pieces) != token.form] * (len(pieces) - 1) + [False]
            add_whitespace(after)
    doc = Doc(vocab, words=texts, spaces=spaces)
    mark_multiwords(doc, multiwords)
    return doc, indices


def _write_trees(doc: Doc, sentences: Sequence[Sentence], indices: list[list[int]]) -> None:
    heads = [NO_HEAD if head is None else head for own in sentences for head in own.heads]
    labels = [to_spacy_label(word.deprel) for sentence in sentences for word in sentence.words]
    if len(sentences) > 1 or len(heads) < len(doc) or NO_HEAD in heads:
        write_trees(Tokens([doc]), Trees.of(list(map(np.array, indices)), heads, labels))
        return
    # For one whole tree, arrays would cost more than they save.
    columns = np.empty((2, len(doc)), np.uint64)
    columns[0].view(np.int64)[:] = [head and head - word for word, head in enumerate(heads, 1)]
    columns[1] = list(map(doc.vocab.strings.add, labels))
    doc.from_array([HEAD, DEP], columns.T)
    if doc.to_array(SENT_START).view(np.int64).tolist() != (flags := [1] + [-1] * (len(doc) - 1)):
        doc.from_array([SENT_START], np.array(flags).astype(np.uint64))


def _add_annotations(
    values: dict[str, dict[int, Any]], graph: GraphEntries, sentence: Sentence, offsets: list[int]
) -> None:
    """Collect the comments, MISC and graph of a sentence whose words start at `offsets`."""
    values[storage.COMMENTS][offsets[0]] = list(sentence.comments)
    others = [row for row in sentence.rows if not row.id.isdigit()]
    in_ranges = {str(word) for row in others if row.is_range for word in row.span}
    for word, offset in zip(sentence.words, offsets, strict=True):
        if word.misc != BLANK and (word.misc != NO_SPACE or word.id in in_ranges):
            values[storage.MISC][offset] = word.misc
            for key, confidence in _TREE_CONFIDENCES.findall(word.misc):
                values[_CONFIDENCE_NAMES[key]][offset] = float(confidence)
    if empty_rows := {NodeId.parse(row.id): row for row in others if row.is_empty_node}:
        graph.add_graph(offsets, edges_with_confidences(sentence), empty_rows)
    else:
        graph.add_edges_of_words(offsets, sentence.words)


def _tags(vocab: Vocab, words: list[Row]) -> list[tuple[int, ...]]:
    """The keys of each word's lemma, UPOS, XPOS and features."""
    _, _, lemmas, upos, xpos, feats, *_ = zip(*words, strict=True)
    morphs = {own: add_features(vocab, own) for own in set(feats) if are_features(own)}
    # A blank FEATS beside given ones means that a tagged word has no features.
    featureless = 0 if set(feats) == {BLANK} else add_features(vocab, BLANK)
    add = vocab.strings.add
    return [
        (
            0 if lemma == BLANK else add(lemma),
            POS_IDS.get(pos, 0),
            0 if tag == BLANK else add(tag),
            featureless if morph == BLANK and pos != BLANK else morphs.get(morph, 0),
        )
        for lemma, pos, tag, morph in zip(lemmas, upos, xpos, feats, strict=True)
    ]
