"""The `treebank_tagger` pipe: UPOS, XPOS, features and lemmas in one pass."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import LEMMA
from spacy.language import Language
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.strings import get_string_id
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from torch import Tensor

from ...arrays import Indices, slices
from ...doc.examples import UNALIGNED, align
from ...doc.features import add_features
from ...doc.multiword import form_of
from ...doc.words import Words
from ...errors import InputError
from ...runtime.shim import shim_of
from ...words.lemmas import LemmaExample, SuffixLemmatizer, TaggedForm, amend_rules, learn_rules
from ..base import GetExamples, HeadPipe, Scorer, first_rows
from ..head import Encoded, Head
from ..new_labels import confusions, likest
from .choosing import best_tags, tag_loss
from .tags import COLUMNS, Columns, Tag, fullest, to_columns

_SPACE_XPOS = "_SP"
_SPACE_COLUMNS = (POS_IDS["SPACE"], get_string_id(_SPACE_XPOS), 0)


class _Tagged(NamedTuple):
    words: Words
    tags: Indices  # [words], into the pipe's tags


class TreebankTagger(HeadPipe):
    """It fills in what a Doc lacks, and prefers the tags that agree with what the Doc has."""

    def __init__(self, nlp: Language, model: Head, name: str, *, scorer: Scorer | None) -> None:
        super().__init__(nlp, model, name, scorer)
        self._set_cfg(tags=[], lemma_rules={})

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(" ".join(filter(None, tag)) for tag in self._tags)

    def initialize(self, get_examples: GetExamples, *, nlp: Language | None = None) -> None:
        validate_get_examples(get_examples, "TreebankTagger.initialize")
        found, lemmas = _annotations(get_examples())
        tags, rules = fullest(found), learn_rules(lemmas)
        if not rules and not any(map(any, tags)):
            raise InputError("the training data has no tags, features or lemmas for the tagger")
        self._set_cfg(tags=list(map(list, tags)), lemma_rules=rules)
        self._initialize_model(get_examples, nlp)

    def extend_labels(self, examples: Sequence[Example]) -> None:
        known, (found, lemmas) = self._tags, _annotations(examples)
        new = [tag for tag in fullest(found | set(known)) if tag not in known]
        rules = amend_rules(self.cfg["lemma_rules"], lemmas)
        self._set_cfg(tags=list(map(list, known + new)), lemma_rules=rules)
        like = likest(new, known, confusions(examples, Tag.of))
        shim_of(self.model).grow(like, **self._sizes())

    def predict(self, docs: Iterable[Doc]) -> _Tagged | None:
        if not (batch := self._encode(docs)):
            return None
        rows = batch.words.rows
        given = np.concatenate([doc.to_array(COLUMNS) for doc in batch.docs])[rows]
        return _Tagged(batch.words, best_tags(batch, rows, given, self._columns))

    def set_annotations(self, docs: Iterable[Doc], scores: _Tagged | None) -> None:
        if scores is None:
            return
        docs, attributes = list(docs), [*COLUMNS, LEMMA]
        given = np.concatenate([doc.to_array(attributes) for doc in docs])
        merged = np.where(given == 0, self._predicted(docs[0].vocab, scores, len(given)), given)
        for doc, rows in zip(docs, slices(map(len, docs)), strict=True):
            doc.from_array(attributes, merged[rows])

    def _predicted(self, vocab: Vocab, tagged: _Tagged, n_tokens: int) -> Columns:
        """[tokens, 4]: the keys of the tag's columns and of the lemma."""
        words, tags = tagged.words, tagged.tags.tolist()
        for tag in map(self._tags.__getitem__, set(tags)):
            vocab.strings.add(tag.xpos)
            if tag.feats:
                add_features(vocab, tag.feats)
        keys = np.zeros((n_tokens, len(COLUMNS) + 1), np.uint64)
        if len(words.rows) < n_tokens:
            vocab.strings.add(_SPACE_XPOS)
            keys[:, :-1] = _SPACE_COLUMNS
        keys[words.rows, :-1] = self._columns[tagged.tags]
        if self.cfg["lemma_rules"]:
            lemmas = map(
                self._lemmatizer.lemma, words.form_of_each(), (self._tags[i] for i in tags)
            )
            keys[words.rows, -1] = list(map(vocab.strings.add, lemmas))
        return keys

    def _loss(self, batch: Encoded, examples: list[Example]) -> Tensor:
        rows, gold = [], []
        for example, first in zip(examples, first_rows(batch.docs), strict=True):
            aligned = align(example)
            words = aligned.words[aligned.to_gold[aligned.words] != UNALIGNED]
            rows.append(words + first)
            gold.append(example.reference.to_array(COLUMNS)[aligned.to_gold[words]])
        return tag_loss(batch, np.concatenate(rows), np.concatenate(gold), self._columns)

    def _read_cfg(self) -> None:
        self._tags = list(map(Tag._make, self.cfg["tags"]))
        self._columns = to_columns(self._tags)
        self._lemmatizer = SuffixLemmatizer(self.cfg["lemma_rules"])

    def _sizes(self) -> dict[str, Any]:
        return {"n_tags": len(self._tags)}


def _annotations(examples: Iterable[Example]) -> tuple[set[Tag], list[LemmaExample]]:
    """The gold tags, and the words that have a gold lemma."""
    words = [
        (form_of(token), Tag.of(token), token.lemma_)
        for example in examples
        for token in example.reference
        if not token.text.isspace()
    ]
    lemmas = [(TaggedForm.of(form, *tag), lemma) for form, tag, lemma in words if lemma]
    return {tag for _, tag, _ in words}, lemmas
