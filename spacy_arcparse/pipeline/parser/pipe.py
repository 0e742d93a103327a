"""The `arc_parser` pipe."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple, Self

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_get_examples

from ...arrays import Array, Indices
from ...doc.examples import ANY_LANGUAGE, AlignedExample, align, original_references
from ...doc.glossary import add_to_glossary
from ...doc.tokens import Tokens
from ...doc.trees import ROOT, UNSPECIFIED, to_spacy_label, write_trees
from ...errors import InputError
from ...extras import from_train_extra
from ...meaning.noun_chunks import offer_ud_noun_chunks, ud_noun_chunks
from ...runtime.network import network_of
from ...treebank.sentence import MAX_SENTENCE_WORDS
from ..base import (
    GUESSED_TREES,
    GetExamples,
    HeadPipe,
    Scorer,
    check_choice,
    check_max_length,
    first_rows,
)
from ..handover import PARSED, ParsedBatch
from ..head import Encoded, Head
from ..new_labels import confusions, likest
from ..segmentation import Probabilities, binding_flags, by_punctuation, segment
from . import decoding
from .constraints import Constraints
from .conventions import learn_conventions
from .forest import Decoding, Parse, Request, UnsatisfiableError
from .gaps import N_FEATURES, line_starts
from .gold import GoldTree, gold_gaps, gold_trees, made_projective
from .labels import LabelSet
from .results import ScoredTree, scored_tree, write_confidences
from .screening import Facts

# A key in the calibration. The option of this name overrules it.
BOUNDARY_THRESHOLD = "boundary_threshold"
# Until training has shown this many boundaries inside Docs, punctuation decides on sentences.
_BOUNDARIES_TO_LEARN = 200
_MAX_SECOND_ORDER_WORDS = 300


class _Parsed(NamedTuple):
    tokens: Tokens
    sentences: list[Indices]
    parse: Parse
    handed_over: dict[str, Any]


class ArcParser(HeadPipe):
    def __init__(
        self,
        nlp: Language,
        model: Head,
        name: str,
        *,
        decoder: str | None,
        loss: str | None,
        filter_loss: bool,
        mbr: bool,
        pseudo_projective: bool,
        unique_arguments: bool,
        max_length: int,
        noun_chunks: bool,
        layout: bool,
        lines_are_paragraphs: bool,
        boundary_threshold: float | None,
        valid_ud: bool | None,
        scorer: Scorer | None,
    ) -> None:
        self.ud_noun_chunks = noun_chunks
        super().__init__(nlp, model, name, scorer)
        self.max_length = check_max_length(max_length)
        settings = network_of(model).settings
        second_order, has_filter = "sibling_width" in settings, "kept_heads" in settings
        decoders = ["eisner"] if second_order else ["chu_liu_edmonds", "eisner"]
        losses = ["crf"] if second_order else ["local", "crf"]
        check_choice("decoder for this architecture", decoder := decoder or decoders[0], decoders)
        check_choice("loss for this architecture", loss := loss or losses[0], losses)
        if not filter_loss and not has_filter:
            raise ValueError("This architecture has no filter, so remove filter_loss = false.")
        self._decoding = Decoding(
            projective=decoder == "eisner",
            crf=loss == "crf",
            second_order=second_order,
            mbr=mbr,
            unique_arguments=unique_arguments,
            filter_loss=filter_loss and has_filter,
        )
        # While it is adapted: the network that it started from.
        self.anchor: Callable[[Sequence[Doc]], Encoded] | None = None
        self._pseudo_projective, self._valid_ud = pseudo_projective, valid_ud
        self._reads_layout, self._lines_are_paragraphs = layout, lines_are_paragraphs
        if boundary_threshold is not None and not 0 < boundary_threshold < 1:
            raise ValueError(f"boundary_threshold lies between 0 and 1, not {boundary_threshold}.")
        self._boundary_threshold = boundary_threshold
        self._word_limit = _MAX_SECOND_ORDER_WORDS if second_order else MAX_SENTENCE_WORDS
        # Foreign labels are those of the other treebanks that the network has learned.
        no_labels: dict[str, list[str]] = {"untrained_labels": [], "foreign_labels": []}
        self._set_cfg(labels=[ROOT, UNSPECIFIED], boundaries_seen=0, **no_labels)
        self._set_cfg(**learn_conventions([]))

    @property
    def labels(self) -> tuple[str, ...]:
        foreign = set(self.cfg["foreign_labels"])
        return tuple(label for label in self._labels.plain if label not in foreign)

    @property
    def label_data(self) -> list[str]:
        return list(self._labels.names)

    def add_label(self, label: str) -> int:
        """A trained parser does not predict the label until an update has shown it."""
        if not isinstance(label, str) or not label:
            raise ValueError(f"A label is a string that is not empty, not {label!r}.")
        if (label := to_spacy_label(label)) in self.cfg["foreign_labels"]:
            self._admit({label})
            return 1
        if label in self._labels.ids:
            return 0
        self._set_cfg(
            labels=[*self._labels.names, label],
            untrained_labels=[*self.cfg["untrained_labels"], label],
        )
        if self.is_built:
            network_of(self.model).grow(**self._sizes())
        return 1

    def extend_labels(self, examples: Sequence[Example]) -> None:
        known = self._labels.names
        self._admit(shown := self._labels_of(examples))
        new = sorted(shown - set(known))
        self._set_cfg(labels=known + new)
        found = learn_conventions(example.reference for example in examples)
        self._set_cfg(habits=sorted({*self.cfg["habits"], *found["habits"]}))
        if copulas := self.cfg["copulas"]:
            self._set_cfg(copulas=sorted({*copulas, *found["copulas"]}))
        like = likest(new, known, confusions(examples, attrgetter("dep_")))
        network_of(self.model).grow(like, **self._sizes())

    def narrow(self, treebank: str, examples: Sequence[Example]) -> None:
        own = {ROOT, UNSPECIFIED, *self._labels_of(examples)}
        if treebank == ANY_LANGUAGE:  # a sample may lack a rare relation
            own |= {label for label in self._labels.names if ":" not in label}
        self._set_cfg(
            foreign_labels=[label for label in self._labels.names if label not in own],
            **learn_conventions(example.reference for example in examples),
        )

    def widen(self, narrowed: Sequence[Self], examples: Sequence[Example]) -> None:
        known, seen = narrowed[0].cfg["labels"], narrowed[0].cfg["boundaries_seen"]
        new = [label for label in self._labels.names if label not in known]
        self._take_network(narrowed[0])
        self._set_cfg(labels=known + new, boundaries_seen=seen)
        network_of(self.model).grow(likest(new, known, Counter()), **self._sizes())

    def follow(self, teacher: Self) -> None:
        self._set_cfg(copulas=teacher.cfg["copulas"], habits=teacher.cfg["habits"])

    def initialize(
        self,
        get_examples: GetExamples,
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        validate_get_examples(get_examples, "ArcParser.initialize")
        self._give_back_shipped_weights()
        found = (
            self._labels_of(get_examples()) if labels is None else {*map(to_spacy_label, labels)}
        )
        known = self._labels.names
        if not found and known == [ROOT, UNSPECIFIED]:
            raise InputError(
                "the training data has no heads with labels. Give arc_parser examples with "
                "dependency trees, or add its labels with add_label."
            )
        names = known + sorted(found - set(known))
        self._set_cfg(labels=names, untrained_labels=[], boundaries_seen=0, calibration={})
        self._set_cfg(foreign_labels=[], **learn_conventions(original_references(get_examples())))
        self._initialize_model(get_examples, nlp)

    def predict(self, docs: Iterable[Doc]) -> _Parsed | None:
        """The batch's sentences with their parses, or None if it has no words."""
        if not (batch := self._encode(docs)):
            return None
        tokens = batch.tokens
        constraints = [Constraints(doc) for doc in batch.docs]
        sentences = self._find_sentences(batch, tokens, constraints)
        requests = _requests(tokens, sentences, constraints)
        facts = self._facts(tokens)
        try:
            parse = decoding.parse(batch, requests, self._labels, self._decoding, facts)
        except UnsatisfiableError as error:
            number, _ = tokens.locate(error.request.rows[0])
            raise constraints[number].unsatisfiable(error.request, tokens.bounds[number]) from None
        return _Parsed(tokens, sentences, parse, batch.handed_over)

    def set_annotations(self, docs: Iterable[Doc], scores: _Parsed | None) -> None:
        docs = list(docs)
        if self.ud_noun_chunks:
            for doc in docs:
                doc.noun_chunks_iterator = ud_noun_chunks
        if scores is None:
            return
        tokens, sentences, parse, handed_over = scores
        tokens, labels = tokens if tokens.docs == docs else Tokens(docs), parse.labels.tolist()
        syntax = write_trees(tokens, sentences, parse.heads, labels, tokens.flags)
        confidences = write_confidences(tokens, sentences, parse, self.cfg["calibration"])
        sizes = [len(doc.user_data) for doc in docs]
        handed_over[PARSED] = ParsedBatch(
            sentences, parse.heads, labels, confidences, syntax, sizes
        )

    def best_trees(self, sentence: Span | Doc, k: int = 3) -> list[ScoredTree]:
        """The `k` best trees of a sentence, or as many as it has. The first is the normal parse.

        A score is the tree's log probability; with `mbr`, its expected number of right heads.
        """
        if k < 1:
            raise ValueError(f"k must be at least 1, not {k}.")
        span = sentence[:] if isinstance(sentence, Doc) else sentence
        tokens = Tokens([span.doc])
        is_inside = (span.start <= tokens.words.rows) & (tokens.words.rows < span.end)
        if (binding_flags(tokens)[is_inside][1:] == 1).any():
            raise ValueError("best_trees takes one sentence: call it for each of doc.sents.")
        if not len(words := tokens.words.rows[is_inside]):
            return []
        if len(words) > self._word_limit:
            raise InputError(f"the sentence is longer than the limit of {self._word_limit:,} words")
        constraints, batch = Constraints(span.doc), self._encode([span.doc])
        assert batch is not None
        request = constraints.request(words, first_row=0)
        facts = self._facts(tokens)
        try:
            parses = decoding.best_parses(batch, request, self._labels, self._decoding, facts, k)
        except UnsatisfiableError:
            raise constraints.unsatisfiable(request, first_row=0) from None
        return [scored_tree(span, words.tolist(), parse, score) for score, parse in parses]

    def boundary_probabilities(self, docs: Sequence[Doc]) -> Probabilities | None:
        """[words]: that a sentence starts at each. None if the network does not decide on that."""
        if self.cfg["boundaries_seen"] < _BOUNDARIES_TO_LEARN or not (batch := self._encode(docs)):
            return None
        return decoding.boundary_probabilities(batch)

    def _join(self, nlp: Language) -> None:
        super()._join(nlp)
        if self.ud_noun_chunks:
            offer_ud_noun_chunks(nlp)

    def _find_sentences(
        self, batch: Encoded, tokens: Tokens, constraints: list[Constraints]
    ) -> list[Indices]:
        rows, flags, threshold = tokens.words.rows, binding_flags(tokens), 0.5
        if flags.all():
            probabilities: Probabilities = np.zeros(len(rows))
        elif self.cfg["boundaries_seen"] < _BOUNDARIES_TO_LEARN:
            probabilities = by_punctuation(tokens)
        else:
            probabilities = decoding.boundary_probabilities(batch)
            [threshold] = self.cfg["calibration"].get(BOUNDARY_THRESHOLD, [threshold])
            threshold = self._option("boundary_threshold", self._boundary_threshold, threshold)
        for fixed, (_, first, words) in zip(constraints, tokens.by_doc(rows), strict=True):
            if fixed:
                fixed.bind_boundaries(rows[words] - first, flags[words], probabilities[words])
        if self._lines_are_paragraphs:
            probabilities[list(line_starts(tokens))] = 1
        return segment(tokens, flags, probabilities, self.max_length, self._word_limit, threshold)

    def _facts(self, tokens: Tokens) -> Facts | None:
        is_wanted = self._option("valid_ud", self._valid_ud, False)
        return Facts.read(tokens, self.cfg["copulas"], self.cfg["habits"]) if is_wanted else None

    def _gold_trees(
        self, example: Example, aligned: AlignedExample, first_row: int = 0
    ) -> Iterator[GoldTree]:
        """As this pipe's decoder can learn them."""
        lifts = self._pseudo_projective or (self._decoding.crf and self._decoding.projective)
        for tree in gold_trees(example, aligned, first_row):
            if len(tree.heads) <= self._word_limit:
                yield made_projective(tree, with_marks=self._pseudo_projective) if lifts else tree

    def _admit(self, labels: set[str]) -> None:
        foreign = self.cfg["foreign_labels"]
        self._set_cfg(foreign_labels=[label for label in foreign if label not in labels])

    def _labels_of(self, examples: Iterable[Example]) -> set[str]:
        # From the references alone, so that no label is lost to a misalignment.
        references = (Example(example.reference, example.reference) for example in examples)
        trees = (tree for gold in references for tree in self._gold_trees(gold, align(gold)))
        return {label for tree in trees for label in tree.labels if label}

    def _loss(self, batch: Encoded, examples: list[Example]) -> Array:
        trees, gaps, starts = [], [], []
        for example, first in zip(examples, first_rows(batch.docs), strict=True):
            aligned = align(example)
            gaps.append(gold_gaps(example, aligned, first))
            for tree in self._gold_trees(example, aligned, first):
                trees.append(tree)
                starts.append((example.predicted, int(tree.rows[0]) - first))
        self.cfg["boundaries_seen"] += sum(int(gap.is_boundary.sum()) for gap in gaps)
        if self._labels.untrained:
            untrained = self.cfg["untrained_labels"]
            self._admit(shown := {label for tree in trees for label in tree.labels})
            self._set_cfg(untrained_labels=[label for label in untrained if label not in shown])
        anchor = self.anchor(batch.docs) if self.anchor else None
        tree_loss = from_train_extra("training.losses.parser.tree_loss")
        loss, guesses = tree_loss(batch, trees, self._labels, self._decoding, anchor)
        for number, guess in guesses.items():
            doc, start = starts[number]
            doc.user_data.setdefault(GUESSED_TREES, {})[str(start)] = tuple(guess)
        return loss + from_train_extra("training.losses.parser.boundary_loss")(batch, gaps)

    def _read_cfg(self) -> None:
        barred = self.cfg["untrained_labels"] + self.cfg["foreign_labels"]
        self._labels = LabelSet(self.cfg["labels"], barred)
        for label in self.labels:
            self.vocab.strings.add(label)
        add_to_glossary(self.labels)

    def _sizes(self) -> dict[str, Any]:
        reads_layout = self._option("layout", None, self._reads_layout)
        return {"n_labels": len(self._labels.names), "n_layout": N_FEATURES * reads_layout}


def _requests(
    tokens: Tokens, sentences: list[Indices], constraints: list[Constraints]
) -> list[Request]:
    if not any(constraints):
        return list(map(Request, sentences))
    requests = []
    for rows in sentences:
        number, _ = tokens.locate(rows[0])
        first = tokens.bounds[number]
        requests.append(constraints[number].request(rows - first, first))
    return requests
