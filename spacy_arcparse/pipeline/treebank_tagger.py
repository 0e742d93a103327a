"""The `treebank_tagger` pipe: UPOS, XPOS, features and lemmas in one pass."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import islice, product

import numpy as np
from spacy.attrs import LEMMA, MORPH, POS, TAG
from spacy.language import Language
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.strings import get_string_id
from spacy.tokens import Doc, Token
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from torch import Tensor

from ..errors import InputError
from ..layers.head import Encoded, Head, initialize_head
from ..layers.shim import shim_of
from ..layers.tagging import Columns, best_tags, tag_loss
from ..layers.words import Indices, Words, plain_typography
from ..treebank.sentence import BLANK
from .base import HeadPipe, Scorer, first_rows
from .examples import UNALIGNED, align
from .lemmas import Rule, TaggedForm, amend_rules, learn_rules, lemma_of
from .multiword import form_of
from .new_labels import confusions, likest

_CACHED_LEMMAS = 50_000
_COLUMNS = [POS, TAG, MORPH]
_SPACE = (POS_IDS["SPACE"], get_string_id("_SP"), 0)
# UPOS, XPOS and the features, each "" if unknown.
_Tag = Sequence[str]


class TreebankTagger(HeadPipe):
    """It fills in what a Doc lacks, and prefers the tags that agree with what the Doc has."""

    def __init__(self, vocab: Vocab, model: Head, name: str, *, scorer: Scorer | None) -> None:
        super().__init__(vocab, model, name, scorer)
        self.cfg |= {"tags": [], "lemma_rules": {}}

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(" ".join(filter(None, tag)) for tag in self.cfg["tags"])

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        validate_get_examples(get_examples, "TreebankTagger.initialize")
        found, lemmas = _annotations(get_examples())
        tags, rules = _fullest(found), learn_rules(lemmas)
        if not rules and not any(map(any, tags)):
            raise InputError("the training data has no tags, features or lemmas for the tagger")
        self.cfg |= {"tags": tags, "lemma_rules": rules}
        docs = [example.predicted for example in islice(get_examples(), 10)]
        initialize_head(self.model, docs, n_tags=len(tags))

    def _extend_labels(self, examples: Sequence[Example]) -> None:
        known, (found, lemmas) = self.cfg["tags"], _annotations(examples)
        new = [tag for tag in _fullest(found | set(map(tuple, known))) if tag not in known]
        rules = amend_rules(self.cfg["lemma_rules"], lemmas)
        self.cfg |= {"tags": known + new, "lemma_rules": rules}
        like = likest([*map(tuple, new)], [*map(tuple, known)], confusions(examples, _tag_of))
        shim_of(self.model).grow(like, n_tags=len(self.cfg["tags"]))

    def predict(self, docs: Iterable[Doc]) -> tuple[Words, Indices] | None:
        """The words of the batch, and the index of each one's tag."""
        docs = list(docs)
        if not any(docs):
            return None
        batch, words = self._encode(docs)
        given = np.concatenate([doc.to_array(_COLUMNS) for doc in docs])[words.rows]
        return words, best_tags(batch, words.rows, given, self._derived("tags", _keys))

    def set_annotations(self, docs: Iterable[Doc], scores: tuple[Words, Indices] | None) -> None:
        if scores is None:
            return
        docs, (words, chosen) = list(docs), scores
        attributes = [*_COLUMNS, LEMMA]
        given = np.concatenate([doc.to_array(attributes) for doc in docs])
        predicted = np.zeros_like(given)
        strings = docs[0].vocab.strings
        for _, xpos, feats in map(self.cfg["tags"].__getitem__, set(chosen.tolist())):
            strings.add(xpos)
            strings.add(feats)
        if len(words.rows) < len(given):
            strings.add("_SP")
            predicted[:, :-1] = _SPACE
        predicted[words.rows, :-1] = self._derived("tags", _keys)[chosen]
        if self.cfg["lemma_rules"]:
            lemmas = self._derived("lemma_rules", partial(_Lemmas, self.cfg["tags"]))
            pairs = zip(
                map(words.forms.__getitem__, words.types.tolist()), chosen.tolist(), strict=True
            )
            predicted[words.rows, -1] = [strings.add(lemmas[pair]) for pair in pairs]
        merged = np.where(given == 0, predicted, given)
        for doc, first in zip(docs, first_rows(docs), strict=True):
            doc.from_array(attributes, merged[first : first + len(doc)])

    def _loss(self, batch: Encoded, examples: list[Example]) -> Tensor:
        rows, gold = [], []
        for example, first in zip(examples, first_rows(batch.docs), strict=True):
            aligned = align(example)
            words = aligned.words[aligned.to_gold[aligned.words] != UNALIGNED]
            rows.append(words + first)
            gold.append(example.reference.to_array(_COLUMNS)[aligned.to_gold[words]])
        tags = self._derived("tags", _keys)
        return tag_loss(batch, np.concatenate(rows), np.concatenate(gold), tags)


class _Lemmas(dict[tuple[str, int], str]):
    """By form and tag, worked out when first asked for."""

    def __init__(self, tags: Sequence[_Tag], rules: Mapping[str, Rule]) -> None:
        self.tags, self.rules = tags, rules

    def __missing__(self, key: tuple[str, int]) -> str:
        if len(self) >= _CACHED_LEMMAS:
            self.clear()
        return self.setdefault(key, lemma_of(_tagged(key[0], self.tags[key[1]]), self.rules))


def _annotations(
    examples: Iterable[Example],
) -> tuple[set[tuple[str, str, str]], list[tuple[TaggedForm, str]]]:
    """The gold tags, and the words that have a lemma with it."""
    words = [
        (form_of(token), _tag_of(token), token.lemma_)
        for example in examples
        for token in example.reference
        if not token.text.isspace()
    ]
    lemmas = [(_tagged(form, tag), lemma) for form, tag, lemma in words if lemma]
    return {tag for _, tag, _ in words}, lemmas


def _tag_of(token: Token) -> tuple[str, str, str]:
    return token.pos_, token.tag_, (str(token.morph) or BLANK) if token.has_morph() else ""


def _tagged(form: str, tag: _Tag) -> TaggedForm:
    return TaggedForm(plain_typography(form), tag[0], f"{tag[1]} {tag[2] or BLANK}")


def _fullest(tags: set[tuple[str, str, str]]) -> list[list[str]]:
    """Without the tags that are another one with columns left out."""
    parts = {
        part for tag in tags for part in product(*({column, ""} for column in tag)) if part != tag
    }
    return [list(tag) for tag in sorted(tags - parts)]


def _keys(tags: Sequence[_Tag]) -> Columns:
    keys = [
        (POS_IDS[upos], get_string_id(xpos), get_string_id(feats)) for upos, xpos, feats in tags
    ]
    return np.array(keys, np.uint64)
