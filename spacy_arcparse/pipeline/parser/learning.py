"""The half of the `arc_parser` pipe that learns: its labels, its conventions and its loss.

`ArcParser` in pipe.py inherits all this, and adds the options and prediction. What the parser has
learned outside its network is kept in `cfg`:

- `labels`: the network's classes, in order. A new label is appended, so old ones keep their place.
- `untrained_labels`: those that `add_label` has added and no update has shown yet.
- `foreign_labels`: those that only other treebanks of a multilingual network use.
- `boundaries_seen`: how many sentence boundaries inside Docs training has shown.
- The treebank's copulas and tolerated faults (see conventions.py).

Untrained and foreign labels are never predicted.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples

from ...arrays import Array
from ...doc.examples import ANY_LANGUAGE, AlignedExample, align, original_references
from ...doc.glossary import add_to_glossary
from ...doc.trees import ROOT, UNSPECIFIED, to_spacy_label
from ...errors import InputError
from ...extras import from_train_extra
from ...runtime.network import network_of
from ...treebank.sentence import MAX_SENTENCE_WORDS
from ..base import GUESSED_TREES, GetExamples, HeadPipe, Scorer, first_rows
from ..head import Encoded, Head
from ..new_labels import confusions, likest
from .conventions import TOLERATED, learn_conventions
from .forest import Decoding
from .gaps import N_FEATURES
from .gold import GoldTree, gold_gaps, gold_trees, made_projective
from .labels import LabelSet

# A sentence's sibling scores take memory in the cube of its length.
_MAX_SECOND_ORDER_WORDS = 300


class LearningParser(HeadPipe):
    """The base class of `ArcParser`, with all that training and adapting call."""

    def __init__(
        self,
        nlp: Language,
        model: Head,
        name: str,
        *,
        decoding: Decoding,
        pseudo_projective: bool,
        layout: bool,
        scorer: Scorer | None,
    ) -> None:
        super().__init__(nlp, model, name, scorer)
        self._decoding, self._pseudo_projective = decoding, pseudo_projective
        self._reads_layout = layout
        self._word_limit = _MAX_SECOND_ORDER_WORDS if decoding.second_order else MAX_SENTENCE_WORDS
        # While the parser is adapted, this encodes a batch with the weights that it started from.
        # The loss then holds the parser to what those weights had right.
        self.anchor: Callable[[Sequence[Doc]], Encoded] | None = None
        self._set_cfg(
            labels=[ROOT, UNSPECIFIED], boundaries_seen=0, untrained_labels=[], foreign_labels=[]
        )
        self._set_cfg(**learn_conventions([]))

    @property
    def labels(self) -> tuple[str, ...]:
        """The parser's relations, without pseudo-projective marks and without foreign labels."""
        foreign = set(self.cfg["foreign_labels"])
        return tuple(label for label in self._labels.plain if label not in foreign)

    @property
    def label_data(self) -> list[str]:
        """The network's classes, which `initialize` takes as `labels`."""
        return list(self._labels.names)

    def add_label(self, label: str) -> int:
        """Add a label, and return 1 if the parser lacked it and 0 otherwise.

        A trained parser does not predict a new label until an update has shown it.
        """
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
        """Add the examples' new labels, copulas and tolerated faults to a trained parser."""
        known = self._labels.names
        self._admit(shown := self._labels_of(examples))
        new = sorted(shown - set(known))
        self._set_cfg(labels=known + new)
        found = learn_conventions(example.reference for example in examples)
        self._set_cfg(**{TOLERATED: sorted({*self.cfg[TOLERATED], *found[TOLERATED]})})
        if copulas := self.cfg["copulas"]:  # an empty list allows any copula, and stays so
            self._set_cfg(copulas=sorted({*copulas, *found["copulas"]}))
        like = likest(new, known, confusions(examples, attrgetter("dep_")))
        network_of(self.model).grow(like, **self._sizes())

    def narrow(self, treebank: str, examples: Sequence[Example]) -> None:
        """Mark the labels that the treebank lacks as foreign, and take on its conventions."""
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
        self._set_cfg(**{key: teacher.cfg[key] for key in ("copulas", TOLERATED)})

    def initialize(
        self,
        get_examples: GetExamples,
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        """Build an untrained network for `labels`, or else for the labels of the examples."""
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

    def _gold_trees(
        self, example: Example, aligned: AlignedExample, first_row: int = 0
    ) -> Iterator[GoldTree]:
        """The example's gold trees, made projective if this parser's options require that.
        Sentences over the word limit are left out."""
        lifts = self._pseudo_projective or (self._decoding.crf and self._decoding.projective)
        for tree in gold_trees(example, aligned, first_row):
            if len(tree.heads) <= self._word_limit:
                yield made_projective(tree, with_marks=self._pseudo_projective) if lifts else tree

    def _admit(self, labels: set[str]) -> None:
        """Stop treating these labels as foreign."""
        foreign = self.cfg["foreign_labels"]
        self._set_cfg(foreign_labels=[label for label in foreign if label not in labels])

    def _labels_of(self, examples: Iterable[Example]) -> set[str]:
        # From the references alone, so that no label is lost to a misalignment.
        references = (Example(example.reference, example.reference) for example in examples)
        trees = (tree for gold in references for tree in self._gold_trees(gold, align(gold)))
        return {label for tree in trees for label in tree.labels if label}

    def _loss(self, batch: Encoded, examples: list[Example]) -> Array:
        """The loss of trees and boundaries. It also counts the boundaries, notes which labels are
        now trained, and leaves the parser's guesses on the Docs for the splitter to learn from."""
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
        # Shipped weights settle this, whatever the option says, since it shapes their network.
        reads_layout = self._option("layout", None, self._reads_layout)
        return {"n_labels": len(self._labels.names), "n_layout": N_FEATURES if reads_layout else 0}
