"""The `eud_tree_splitter` pipe."""

import random
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from spacy.attrs import IDX
from spacy.language import Language
from spacy.tokens import Doc, Token
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from torch import Tensor

from ..errors import InputError
from ..eud.case_labels import to_label
from ..eud.empty_nodes import collapse, restore
from ..eud.tree import TREES, Arc, Split, Tree
from ..layers.head import Encoded, Head, initialize_head
from ..layers.paper_splitting import PaperSplit
from ..layers.splitting import FullSplit
from ..layers.tags import GoldGraph, Predicted
from ..layers.words import Indices
from ..treebank.graphs import empty_node_row
from ..treebank.metrics import Counts
from ..treebank.sentence import BLANK, MAX_SENTENCE_WORDS, Row
from ..trees.properties import is_tree
from . import storage
from .base import GUESSED_TREES, HeadPipe, Scorer, check_choice, check_max_length, first_rows
from .confidence import calibrated
from .examples import UNALIGNED, align
from .graph import read_graph, write_arcs, write_graph
from .segmentation import binding_flags, by_punctuation, segment
from .sentences import NO_HEAD, given_sentences, word_indices
from .to_treebank import sentence_graphs, tag_columns
from .trees import read_trees, to_file_label, to_spacy_label, write_keeping_boundaries

_SPLITS: dict[str, type[FullSplit] | type[PaperSplit]] = {"full": FullSplit, "paper": PaperSplit}
_Sentences = list[tuple[Indices, Predicted]]


class EudTreeSplitter(HeadPipe):
    def __init__(
        self,
        vocab: Vocab,
        model: Head,
        name: str,
        *,
        split: str,
        predicted_trees: float,
        max_length: int,
        scorer: Scorer | None,
    ) -> None:
        super().__init__(vocab, model, name, scorer)
        self.max_length = check_max_length(max_length)
        check_choice("split", split, list(_SPLITS))
        if model.attrs["separate"] and split != "paper":
            raise ValueError('The model\'s separate = true needs split = "paper".')
        if not 0 <= predicted_trees <= 1:
            raise ValueError(f"predicted_trees is a share from 0 to 1, not {predicted_trees}.")
        self._predicted_trees = predicted_trees
        self.cfg |= {"split": split, "tags": None}

    @property
    def labels(self) -> tuple[str, ...]:
        """The relation templates of the four trees."""
        relations = self.cfg["tags"]["relations"] if self.cfg["tags"] else []
        return tuple(sorted({template for own in relations for template in own}))

    @property
    def _split(self) -> FullSplit | PaperSplit:
        return self._derived("tags", _SPLITS[self.cfg["split"]])

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        validate_get_examples(get_examples, "EudTreeSplitter.initialize")
        graphs = [
            (tree, arcs)
            for example in get_examples()
            for _, tree, arcs in gold_graphs(example.reference)
        ]
        if not graphs:
            raise InputError(
                "the training data has no enhanced graphs. Give eud_tree_splitter a treebank with "
                "HEAD, DEPREL and DEPS, or remove it from the pipeline."
            )
        self.cfg |= {"tags": _SPLITS[self.cfg["split"]].learn(graphs), "calibration": {}}
        docs = [example.predicted for example in islice(get_examples(), 10)]
        initialize_head(self.model, docs, split=self.cfg["split"], **self._split.sizes)

    def predict(self, docs: Iterable[Doc]) -> list[_Sentences]:
        """For each Doc, its sentences as token indices with their four trees."""
        docs = list(docs)
        if not any(docs):
            return [[] for _ in docs]
        batch = self._encode(docs)
        by_doc = [self._sentences(doc) for doc in docs]
        rows = [
            words + first
            for own, first in zip(by_doc, first_rows(docs), strict=True)
            for words in own
        ]
        trees = [
            _complete_or_blank(tree)
            for doc, own in zip(docs, by_doc, strict=True)
            for tree in read_trees(doc, own)
        ]
        predicted = iter(self._split.predict(batch, rows, trees))
        return [[(words, next(predicted)) for words in own] for own in by_doc]

    def set_annotations(self, docs: Iterable[Doc], scores: list[_Sentences]) -> None:
        split = self._split if any(scores) else None
        for doc, sentences in zip(docs, scores, strict=True):
            if split is None or not sentences:
                continue
            if any(own.is_own_tree for _, own in sentences):
                write_keeping_boundaries(
                    doc,
                    [
                        (
                            words,
                            own.tree.heads,
                            [to_spacy_label(word.deprel) for word in own.tree.words],
                        )
                        for words, own in sentences
                    ],
                )
            storage.forget(doc, storage.EDGES, storage.EMPTY_NODES)
            starts = doc.to_array(IDX).reshape(-1)
            for words, predicted in sentences:
                offsets = starts[words].tolist()
                arcs = split.collate(predicted.split, predicted.tree)
                arcs = self._with_confidence(arcs, predicted, doc, offsets)
                write_arcs(doc, offsets, [arc for arc in arcs if ">" not in arc.label])
                if paths := [arc for arc in arcs if ">" in arc.label]:
                    edges, copies = restore(paths, predicted.tree)
                    rows = {
                        node: empty_node_row(_row(doc[words[word - 1]], word) if word else None)
                        for node, word in copies.items()
                    }
                    write_graph(doc, offsets, edges, rows)
            storage.stamp(doc)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """The scorer's figures, and for each tree the F1 of its labelled edges."""
        examples = list(examples)
        scores = super().score(examples, **kwargs)
        counts = [Counts() for _ in TREES]
        split = self._split
        for start in range(0, len(examples), 256):
            some = examples[start : start + 256]
            for example, sentences in zip(
                some, self.predict(example.predicted for example in some), strict=True
            ):
                predicted = {tuple(words.tolist()): own for words, own in sentences}
                for words, tree, arcs in _aligned_graphs(example):
                    if own := predicted.get(tuple(words.tolist())):
                        pairs = zip(
                            self._edges(split.split(arcs, tree), tree),
                            self._edges(own.split, own.tree),
                            strict=True,
                        )
                        for count, pair in zip(counts, pairs, strict=True):
                            count.add(*pair)
        return scores | {
            f"eud_{name}": count.f1 if count.gold else None
            for name, count in zip(TREES, counts, strict=True)
        }

    def _edges(self, split: Split, tree: Tree) -> list[list[tuple[int, int, str]]]:
        lexicon = self.cfg["tags"]["lexicon"]
        return [
            [(word, slot.head, to_label(slot, word, tree, lexicon)) for word, slot in slots.items()]
            for slots in split
        ]

    def _sentences(self, doc: Doc) -> list[Indices]:
        words = word_indices(doc)
        flags = binding_flags(doc, words)
        probabilities = np.zeros(len(words)) if flags.all() else by_punctuation(doc, words)
        return segment(doc, words, flags, probabilities, self.max_length)

    def _with_confidence(
        self, arcs: list[Arc], predicted: Predicted, doc: Doc, offsets: list[int]
    ) -> list[Arc]:
        """Calibrate the labeller's probabilities together with those of the word's basic edge."""
        sureness = predicted.sureness or [basic_confidence(doc, offset) for offset in offsets]
        own = np.array([arc.confidence for arc in arcs])
        basic = np.array([sureness[arc.dependent - 1] for arc in arcs])
        is_basic = [arc.head == predicted.tree[arc.dependent].head for arc in arcs]
        calibration = self.cfg["calibration"]
        confidences = np.where(
            is_basic,
            calibrated(calibration.get("basic"), own * basic),
            calibrated(calibration.get("further"), own, basic),
        )
        return [
            Arc(*arc[:3], confidence)
            for arc, confidence in zip(arcs, confidences.tolist(), strict=True)
        ]

    def _loss(self, batch: Encoded, examples: list[Example]) -> Tensor:
        gold = []
        for example, first in zip(examples, first_rows(batch.docs), strict=True):
            for words, tree, arcs in _aligned_graphs(example):
                shown = (
                    _parsed_tree(example.predicted, words, tree)
                    if random.random() < self._predicted_trees
                    else tree
                )
                gold.append(GoldGraph(words + first, tree, arcs, shown))
        return self._split.loss(batch, gold)


def basic_confidence(doc: Doc, offset: int) -> float:
    """That the word's basic edge is right. A tree that came without confidences is trusted."""
    names = (storage.HEAD_CONFIDENCE, storage.DEP_CONFIDENCE)
    head, label = (doc.user_data.get(storage.key(name, offset)) for name in names)
    return 1.0 if head is None or label is None else head * label


def gold_graphs(doc: Doc) -> Iterator[tuple[Indices, Tree, list[Arc]]]:
    """The sentences that have a whole tree and a graph. A graph must reach all its nodes."""
    sentences = given_sentences(doc)
    graphs = sentence_graphs(read_graph(doc), sentences)
    for words, tree, (graph, _) in zip(sentences, read_trees(doc, sentences), graphs, strict=True):
        if graph.edges and _is_complete(tree) and len(words) <= MAX_SENTENCE_WORDS:
            for node in graph.unreachable():
                text = doc[words[0] : words[-1] + 1].text
                raise InputError(
                    f"node {node} is unreachable in the enhanced graph of {text[:60]!r}"
                )
            yield words, tree, collapse(graph)


def _aligned_graphs(example: Example) -> Iterator[tuple[Indices, Tree, list[Arc]]]:
    """The gold graphs whose words the predicted Doc has too, with the indices of those."""
    if not storage.has_any(example.reference, storage.EDGES):
        return
    to_gold = align(example).to_gold.tolist()
    from_gold = {gold: index for index, gold in enumerate(to_gold)}
    for words, tree, arcs in gold_graphs(example.reference):
        own = [from_gold.get(gold, UNALIGNED) for gold in words.tolist()]
        if UNALIGNED not in own:
            yield np.array(own), tree, arcs


def _parsed_tree(doc: Doc, words: Indices, gold: Tree) -> Tree:
    """The tree that a parser has given these words during this update, or else the gold one."""
    heads, labels = doc.user_data.get(GUESSED_TREES, {}).get(str(words[0]), ((), ()))
    if len(heads) == len(words):
        return gold.with_syntax(heads, map(to_file_label, labels))
    [tree] = read_trees(doc, [words])
    return (
        gold.with_syntax(tree.heads, [word.deprel for word in tree.words])
        if _is_complete(tree)
        else gold
    )


def _is_complete(tree: Tree) -> bool:
    return (
        NO_HEAD not in tree.heads
        and is_tree(tree.heads)
        and all(word.deprel != BLANK for word in tree.words)
    )


def _complete_or_blank(tree: Tree) -> Tree:
    return (
        tree
        if _is_complete(tree)
        else tree.with_syntax([NO_HEAD] * len(tree.ids), [""] * len(tree.ids))
    )


def _row(token: Token, word: int) -> Row:
    return Row(str(word), *tag_columns(token))
