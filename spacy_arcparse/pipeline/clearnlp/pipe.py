"""The `clearnlp_labels` pipe, for code that expects the trees of spaCy's English pipelines.

The ClearNLP scheme differs from UD in its heads as well as its labels, so the pipe parses each
sentence again, with the parser's own decoding. It replaces `Token.head` and `Token.dep`, and leaves
the enhanced graph as it is.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

from spacy.lang.en.syntax_iterators import noun_chunks
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ...arrays import Array
from ...doc import storage
from ...doc.sentences import given_sentences
from ...doc.tokens import Tokens
from ...doc.trees import Trees, write_trees
from ...errors import PipelineError
from ...extras import from_train_extra
from ..base import GetExamples, HeadPipe, first_rows
from ..head import Encoded, Head
from ..parser import decoding
from ..parser.forest import Decoding
from ..parser.labels import LabelSet
from .scheme import LABELS, gold_trees

_DECODING = Decoding(
    projective=False,
    crf=False,
    second_order=False,
    mbr=False,
    unique_arguments=False,
    filter_loss=True,
)


class _Parsed(NamedTuple):
    tokens: Tokens
    trees: Trees


class ClearNlpLabels(HeadPipe):
    """A second parser, for the sentences that the first has found."""

    ud_noun_chunks = False  # the language's own rules read these labels

    def __init__(self, nlp: Language, model: Head, name: str) -> None:
        super().__init__(nlp, model, name, scorer=None)
        self._set_cfg(labels=list(LABELS))

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self._labels.names)

    def initialize(self, get_examples: GetExamples, *, nlp: Language | None = None) -> None:
        self._give_back_shipped_weights()
        self._initialize_model(get_examples, nlp)

    def narrow(self, treebank: str, examples: Sequence[Example]) -> None:
        """Do nothing, since this pipe's labels are the same for any treebank."""

    def widen(self, narrowed: Sequence[Self], examples: Sequence[Example]) -> None:
        self._take_network(narrowed[0])

    def predict(self, docs: Iterable[Doc]) -> _Parsed | None:
        if not (batch := self._encode(docs)):
            return None
        if not batch.tokens.flags.all() and any(map(_lacks_sentences, batch.docs)):
            raise PipelineError(f"{self.name} needs sentences: add it after arc_parser.")
        sentences = given_sentences(batch.tokens)
        parse = decoding.parse(batch, sentences, {}, self._labels, _DECODING)
        trees = Trees(sentences, parse.heads, parse.labels, self._labels.written)
        return _Parsed(batch.tokens, trees)

    def set_annotations(self, docs: Iterable[Doc], scores: _Parsed | None) -> None:
        docs = list(docs)
        for doc in docs:
            doc.noun_chunks_iterator = noun_chunks
        if scores is None:
            return
        tokens, trees = scores
        tokens = tokens if tokens.docs == docs else Tokens(docs)
        write_trees(tokens, trees, tokens.flags)
        for doc in docs:  # the confidences were those of the UD tree, which is gone
            storage.forget(doc, storage.HEAD_CONFIDENCE, storage.DEP_CONFIDENCE)

    def _loss(self, batch: Encoded, examples: list[Example]) -> Array:
        firsts = zip(examples, first_rows(batch.docs), strict=True)
        trees = [tree for example, first in firsts for tree in gold_trees(example, first)]
        tree_loss = from_train_extra("training.losses.parser.tree_loss")
        return tree_loss(batch, trees, self._labels, _DECODING)[0]

    def _read_cfg(self) -> None:
        self._labels = LabelSet(self.cfg["labels"])
        for label in self.labels:
            self.vocab.strings.add(label)

    def _sizes(self) -> dict[str, Any]:
        return {"n_labels": len(self._labels.names), "finds_sentences": False}


def _lacks_sentences(doc: Doc) -> bool:
    return not doc.has_annotation("SENT_START") and bool(doc.text.strip())


def refuse_clearnlp_labels(nlp: Language) -> None:
    """Raise PipelineError if `nlp` has this pipe. Work that compares a pipeline's trees with a UD
    treebank's calls this first."""
    for name, pipe in nlp.pipeline:
        if isinstance(pipe, ClearNlpLabels):
            raise PipelineError(
                f"{name} replaces the UD tree: remove it, and add it again afterwards"
            )
