"""The `arc_parser` pipe."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from torch import Tensor

from ..errors import InputError
from ..layers import parsing
from ..layers.head import Encoded, Head, initialize_head
from ..layers.labels import ROOT, UNSPECIFIED, LabelSet
from ..layers.parser_training import GoldTree, boundary_loss, tree_loss
from ..layers.parsing import Decoding, Parse, UnsatisfiableError
from ..layers.shim import shim_of
from ..layers.words import Indices
from ..nn.losses import UNKNOWN
from ..treebank.sentence import BLANK, MAX_SENTENCE_WORDS
from ..trees.properties import is_tree
from ..trees.pseudo_projective import lift, plain_label
from . import storage
from .base import (
    GUESSED_TREES,
    HeadPipe,
    Scorer,
    check_choice,
    check_max_length,
    collector_paused,
    first_rows,
)
from .confidence import calibrated
from .constraints import Constraints
from .examples import UNSURE_BOUNDARIES, AlignedExample, align
from .new_labels import confusions, likest
from .noun_chunks import ud_noun_chunks
from .segmentation import Probabilities, binding_flags, by_punctuation, segment
from .sentences import local_heads
from .tokens import NO_HEAD, Tokens
from .trees import to_spacy_label, write_trees

# Until training has shown this many boundaries inside Docs, punctuation decides on sentences.
_BOUNDARIES_TO_LEARN = 200
_MAX_SECOND_ORDER_WORDS = 300


class ScoredTree(NamedTuple):
    """One parse of a sentence, with an entry for each of its tokens."""

    heads: list[int]  # indices in the Doc, as `token.head.i`
    deps: list[str]
    score: float


class _Parsed(NamedTuple):
    tokens: Tokens
    sentences: list[Indices]
    parse: Parse


class ArcParser(HeadPipe):
    def __init__(
        self,
        vocab: Vocab,
        model: Head,
        name: str,
        *,
        decoder: str | None,
        loss: str | None,
        mbr: bool,
        pseudo_projective: bool,
        unique_arguments: bool,
        max_length: int,
        noun_chunks: bool,
        scorer: Scorer | None,
    ) -> None:
        super().__init__(vocab, model, name, scorer)
        self.max_length = check_max_length(max_length)
        second_order = model.attrs["second_order"]
        decoders = ["eisner"] if second_order else ["chu_liu_edmonds", "eisner"]
        losses = ["crf"] if second_order else ["local", "crf"]
        check_choice("decoder for this architecture", decoder := decoder or decoders[0], decoders)
        check_choice("loss for this architecture", loss := loss or losses[0], losses)
        self._decoding = Decoding(
            decoder == "eisner", loss == "crf", second_order, mbr, unique_arguments
        )
        self._pseudo_projective = pseudo_projective
        self._noun_chunks = noun_chunks
        self._word_limit = _MAX_SECOND_ORDER_WORDS if second_order else MAX_SENTENCE_WORDS
        self.cfg |= {"labels": [ROOT, UNSPECIFIED], "boundaries_seen": 0}
        if noun_chunks:
            vocab.get_noun_chunks = ud_noun_chunks

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self._label_set.plain)

    @property
    def _label_set(self) -> LabelSet:
        return self._derived("labels", LabelSet)

    @property
    def label_data(self) -> list[str]:
        return list(self.cfg["labels"])

    def add_label(self, label: str) -> int:
        if not isinstance(label, str) or not label:
            raise ValueError(f"A label is a string that is not empty, not {label!r}.")
        if (label := to_spacy_label(label)) in self.cfg["labels"]:
            return 0
        self._add_labels([label])
        return 1

    def _extend_labels(self, examples: Sequence[Example]) -> None:
        known = self.cfg["labels"]
        new = sorted(self._labels_of(examples) - set(known))
        self._add_labels(new, likest(new, known, confusions(examples, attrgetter("dep_"))))

    def _add_labels(self, new: list[str], like: Sequence[int] = ()) -> None:
        self.cfg["labels"] = self.cfg["labels"] + new
        for label in self.labels:
            self.vocab.strings.add(label)
        if shim_of(self.model).is_built:
            shim_of(self.model).grow(like, n_labels=len(self.cfg["labels"]))

    def _labels_of(self, examples: Iterable[Example]) -> set[str]:
        found: set[str] = set()
        for example in examples:
            # From the reference alone, so that no label is lost to a misalignment.
            reference = Example(example.reference, example.reference)
            for _, _, names in self._gold_trees(reference, align(reference)):
                found.update(filter(None, names))
        return found

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        validate_get_examples(get_examples, "ArcParser.initialize")
        found = (
            self._labels_of(get_examples()) if labels is None else {*map(to_spacy_label, labels)}
        )
        known = self.cfg["labels"]
        if not found and known == [ROOT, UNSPECIFIED]:
            raise InputError(
                "the training data has no heads with labels. Give arc_parser examples with "
                "dependency trees, or add its labels with add_label."
            )
        known = self.cfg["labels"] = known + sorted(found - set(known))
        for label in self.labels:
            self.vocab.strings.add(label)
        self.cfg |= {"boundaries_seen": 0, "calibration": {}}
        initialize_head(
            self.model,
            [example.predicted for example in islice(get_examples(), 10)],
            n_labels=len(known),
        )

    @collector_paused()
    def predict(self, docs: Iterable[Doc]) -> _Parsed | None:
        """The batch's sentences with their parses, or None if it has no words."""
        docs = list(docs)
        if not any(docs):
            return None
        batch, all_words = self._encode(docs)
        if not len(rows := all_words.rows):
            return None
        tokens = Tokens(docs, all_words)
        flags = binding_flags(tokens)
        if flags.all():
            probabilities: Probabilities = np.zeros(len(rows))
        elif self.cfg["boundaries_seen"] < _BOUNDARIES_TO_LEARN:
            probabilities = by_punctuation(tokens)
        else:
            probabilities = parsing.boundary_probabilities(batch, rows)
        constraints = []
        for doc, first, own in tokens.by_doc(rows):
            constraints.append(fixed := Constraints(doc))
            if fixed:
                fixed.bind_boundaries(rows[own] - first, flags[own], probabilities[own])
        sentences = segment(tokens, flags, probabilities, self.max_length, self._word_limit)
        requests = [parsing.Request(words) for words in sentences]
        for index, words in enumerate(sentences) if any(constraints) else ():
            number, _ = tokens.locate(words[0])
            first = tokens.bounds[number]
            requests[index] = constraints[number].request(words - first, first)
        try:
            parse = parsing.parse(batch, requests, self._label_set, self._decoding)
        except UnsatisfiableError as error:
            number, _ = tokens.locate(error.request.rows[0])
            words = error.request.rows - tokens.bounds[number]
            raise _refusal(docs[number], words, error.request) from None
        return _Parsed(tokens, sentences, parse)

    @collector_paused()
    def set_annotations(self, docs: Iterable[Doc], scores: _Parsed | None) -> None:
        docs = list(docs)
        for doc in docs if self._noun_chunks else ():
            doc.noun_chunks_iterator = ud_noun_chunks
        if scores is None:
            return
        tokens, sentences, (heads, labels, of_heads, of_labels) = scores
        rows = tokens.words.rows
        tokens = tokens if tokens.docs == docs else Tokens(docs)
        write_trees(tokens, sentences, heads, labels, tokens.flags)
        calibration = self.cfg["calibration"]
        confidences = {
            storage.HEAD_CONFIDENCE: calibrated(calibration.get("head"), of_heads).tolist(),
            storage.DEP_CONFIDENCE: calibrated(
                calibration.get("dep"), of_labels, of_heads
            ).tolist(),
        }
        offsets = tokens.offsets[rows].tolist()
        for doc, _, own in tokens.by_doc(rows):
            if own.start < own.stop:
                for name, values in confidences.items():
                    doc.user_data.update(
                        zip(storage.keys(name, offsets[own]), values[own], strict=True)
                    )
                storage.stamp(doc)

    def best_trees(self, sentence: Span | Doc, k: int = 3) -> list[ScoredTree]:
        """The `k` best trees of a sentence, or as many as it has. The first is the normal parse.

        A score is the tree's log probability; with `mbr`, its expected number of right heads.
        With a shared encoder, the Doc must have been through the pipeline.
        """
        if k < 1:
            raise ValueError(f"k must be at least 1, not {k}.")
        span = sentence[:] if isinstance(sentence, Doc) else sentence
        tokens = Tokens([doc := span.doc])
        words = tokens.words.rows
        inside = (span.start <= words) & (words < span.end)
        if (binding_flags(tokens)[inside][1:] == 1).any():
            raise ValueError("best_trees takes one sentence: call it for each of doc.sents.")
        if not len(words := words[inside]):
            return []
        if len(words) > self._word_limit:
            raise InputError(f"the sentence is longer than the limit of {self._word_limit:,} words")
        request = Constraints(doc).request(words, 0)
        try:
            parses = parsing.best_parses(
                self._encode([doc])[0], request, self._label_set, self._decoding, k
            )
        except UnsatisfiableError:
            raise _refusal(doc, words, request) from None
        return [_scored_tree(span, words, parse, score) for score, parse in parses]

    def _gold_trees(
        self, example: Example, aligned: AlignedExample
    ) -> Iterable[tuple[Indices, list[int], list[str]]]:
        """The sentences that have any gold head. An unknown label is ""."""
        sentences = aligned.sentences
        for words, heads in zip(sentences, local_heads(aligned.heads, sentences), strict=True):
            if max(heads) == NO_HEAD or len(heads) > self._word_limit:
                continue
            deps = (example.reference[gold].dep_ for gold in aligned.to_gold[words].tolist())
            names = [
                ROOT if not head else "" if head == NO_HEAD or dep in (BLANK, ROOT) else dep
                for head, dep in zip(heads, deps, strict=True)
            ]
            needs_lifting = self._pseudo_projective or (
                self._decoding.crf and self._decoding.projective
            )
            if needs_lifting and NO_HEAD not in heads and is_tree(heads):
                heads, marked = lift(heads, names)
                if self._pseudo_projective:
                    names = [new if old else "" for old, new in zip(names, marked, strict=True)]
            yield words, heads, names

    def _loss(self, batch: Encoded, examples: list[Example]) -> Tensor:
        labels = self._label_set
        gold, places, gaps = [], [], []
        for example, first in zip(examples, first_rows(batch.docs), strict=True):
            aligned = align(example)
            rows = aligned.words + first
            is_sure = (aligned.flags[1:] != 0) & (
                UNSURE_BOUNDARIES not in example.reference.user_data
            )
            gaps.append(np.stack([rows[:-1], rows[1:], aligned.flags[1:]])[:, is_sure])
            for words, heads, names in self._gold_trees(example, aligned):
                ids = [
                    labels.ids.get(name, labels.ids.get(plain_label(name), UNKNOWN))
                    for name in names
                ]
                gold.append(GoldTree(words + first, heads, ids))
                places.append((example.predicted, int(words[0])))
        before, after, flags = np.concatenate(gaps, axis=1)
        self.cfg["boundaries_seen"] += int((flags == 1).sum())
        loss, guesses = tree_loss(batch, gold, self._decoding)
        for index, (heads, ids) in guesses.items():
            doc, start = places[index]
            doc.user_data.setdefault(GUESSED_TREES, {})[str(start)] = (
                heads,
                [plain_label(labels.names[i]) for i in ids],
            )
        return loss + boundary_loss(batch, before, after, (flags == 1).astype(np.int64))


def _refusal(doc: Doc, words: Indices, request: parsing.Request) -> InputError:
    fixed = [words[word - 1] for word in sorted(request.labels or request.heads)]
    cause = "no word can be the root, or one head would have two subjects or two objects"
    return Constraints(doc).refusal(cause, fixed)


def _scored_tree(
    span: Span, words: Sequence[int] | Indices, parse: Parse, score: float
) -> ScoredTree:
    indices = [int(index) for index in words]
    arcs = {
        index: (indices[head - 1] if head else index, label)
        for index, head, label in zip(indices, parse.heads, parse.labels, strict=True)
    }
    heads, deps = [], []
    latest = indices[0]  # whitespace hangs on the word before it
    for index in range(span.start, span.end):
        latest = index if index in arcs else latest
        head, dep = arcs.get(index, (latest, UNSPECIFIED))
        heads.append(head)
        deps.append(dep)
    return ScoredTree(heads, deps, score)
