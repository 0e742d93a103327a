"""The `clearnlp_labels` pipe."""

from collections.abc import Iterable
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from torch import Tensor

from ..base import GetExamples, HeadPipe, first_rows
from ..head import Encoded, Head
from ..parser.forest import Decoding
from ..parser.labels import LabelSet
from ..parser.loss import tree_loss
from .scheme import LABELS, gold_trees

_DECODING = Decoding(
    projective=False, crf=False, second_order=False, mbr=False, unique_arguments=False
)


class ClearNlpLabels(HeadPipe):
    def __init__(self, nlp: Language, model: Head, name: str) -> None:
        super().__init__(nlp, model, name, scorer=None)
        self._set_cfg(labels=list(LABELS))

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self._labels.names)

    def initialize(self, get_examples: GetExamples, *, nlp: Language | None = None) -> None:
        self._initialize_model(get_examples, nlp)

    def predict(self, docs: Iterable[Doc]) -> None:
        return None

    def set_annotations(self, docs: Iterable[Doc], scores: None) -> None:
        return None

    def _loss(self, batch: Encoded, examples: list[Example]) -> Tensor:
        firsts = zip(examples, first_rows(batch.docs), strict=True)
        trees = [tree for example, first in firsts for tree in gold_trees(example, first)]
        return tree_loss(batch, trees, self._labels, _DECODING)[0]

    def _read_cfg(self) -> None:
        self._labels = LabelSet(self.cfg["labels"])
        for label in self.labels:
            self.vocab.strings.add(label)

    def _sizes(self) -> dict[str, Any]:
        return {"n_labels": len(self._labels.names), "finds_sentences": False}
