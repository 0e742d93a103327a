"""The `eud_tree_splitter` pipe."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from torch import Tensor

from ..errors import InputError
from ..eud.case_labels import to_label
from ..eud.empty_nodes import collapse
from ..eud.tree import TREES, Arc, Split, Tree
from ..layers.head import Encoded, Head, initialize_head
from ..layers.paper_splitting import PaperSplit
from ..layers.shim import shim_of
from ..layers.splitting import FullSplit
from ..layers.tags import GoldGraph, Predicted
from ..layers.words import Indices, stored_entries
from ..treebank.metrics import Counts
from ..treebank.sentence import BLANK, MAX_SENTENCE_WORDS
from ..trees.properties import is_tree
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
from .examples import UNALIGNED, align
from .new_labels import likest
from .predicted_graphs import Placed, write_predictions
from .segmentation import binding_flags, by_punctuation, segment
from .sentences import given_sentences
from .to_treebank import sentence_graphs
from .tokens import NO_HEAD, Tokens
from .trees import read_trees, to_file_label, to_spacy_label, write_trees

_SPLITS: dict[str, type[FullSplit] | type[PaperSplit]] = {"full": FullSplit, "paper": PaperSplit}


class _Labelled(NamedTuple):
    tokens: Tokens
    sentences: list[Indices]
    predicted: list[Predicted]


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
        split: Callable[[Any], FullSplit | PaperSplit] = _SPLITS[self.cfg["split"]]
        return self._derived("tags", split)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        validate_get_examples(get_examples, "EudTreeSplitter.initialize")
        if not (graphs := _all_graphs(get_examples())):
            raise InputError(
                "the training data has no enhanced graphs. Give eud_tree_splitter a treebank with "
                "HEAD, DEPREL and DEPS, or remove it from the pipeline."
            )
        self.cfg |= {"tags": _SPLITS[self.cfg["split"]].learn(graphs), "calibration": {}}
        docs = [example.predicted for example in islice(get_examples(), 10)]
        initialize_head(self.model, docs, split=self.cfg["split"], **self._split.sizes)

    def _extend_labels(self, examples: Sequence[Example]) -> None:
        known, found = self.cfg["tags"], self._split.learn(_all_graphs(examples))
        relations, lexicon = list(known["relations"]), found["lexicon"] | known["lexicon"]
        for tree, own in enumerate(known["relations"]):
            new = sorted(set(found["relations"][tree]) - set(own))
            relations[tree] = own + new
            self.cfg["tags"] = known | {"relations": list(relations), "lexicon": lexicon}
            shim_of(self.model).grow(likest(new, own, Counter()), **self._split.sizes)

    @collector_paused()
    def predict(self, docs: Iterable[Doc]) -> _Labelled | None:
        """The batch's sentences with their four trees, or None if it has no words."""
        docs = list(docs)
        if not any(docs):
            return None
        batch, words = self._encode(docs)
        if not len(words.rows):
            return None
        flags = binding_flags(tokens := Tokens(docs, words))
        probabilities = np.zeros(len(flags)) if flags.all() else by_punctuation(tokens)
        sentences = segment(tokens, flags, probabilities, self.max_length)
        trees = [_complete_or_blank(tree) for tree in read_trees(tokens, sentences)]
        return _Labelled(tokens, sentences, self._split.predict(batch, sentences, trees))

    @collector_paused()
    def set_annotations(self, docs: Iterable[Doc], scores: _Labelled | None) -> None:
        if scores is None:
            return
        docs, (tokens, sentences, predicted) = list(docs), scores
        tokens = tokens if tokens.docs == docs else Tokens(docs)
        numbers = [tokens.locate(int(words[0]))[0] for words in sentences]
        unparsed = {
            number for number, own in zip(numbers, predicted, strict=True) if own.is_own_tree
        }
        if chosen := [index for index, number in enumerate(numbers) if number in unparsed]:
            trees = [predicted[index].tree for index in chosen]
            heads = [head for tree in trees for head in tree.heads]
            labels = [to_spacy_label(deprel) for tree in trees for deprel in tree.deprels]
            write_trees(tokens, [sentences[index] for index in chosen], heads, labels, tokens.flags)
        for number in set(numbers):
            storage.forget(docs[number], storage.EDGES)
            storage.forget(docs[number], storage.EMPTY_NODES)
            storage.stamp(docs[number])
        write_predictions(
            [
                Placed(
                    docs[number], words, tokens.bounds[number], tokens.offsets[words].tolist(), own
                )
                for number, words, own in zip(numbers, sentences, predicted, strict=True)
            ],
            self._split.collate,
            self.cfg["calibration"],
        )

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """The scorer's figures, and for each tree the F1 of its labelled edges."""
        examples = list(examples)
        scores = super().score(examples, **kwargs)
        counts = [Counts() for _ in TREES]
        split = self._split
        for start in range(0, len(examples), 256):
            some = examples[start : start + 256]
            labelled = self.predict(example.predicted for example in some)
            if labelled is None:
                continue
            found = zip(labelled.sentences, labelled.predicted, strict=True)
            predicted = {words.tobytes(): own for words, own in found}
            for example, first in zip(some, labelled.tokens.bounds, strict=False):
                for words, tree, arcs in _aligned_graphs(example):
                    if own := predicted.get((words + first).tobytes()):
                        pairs = zip(
                            self._edges(split.split(arcs, tree), tree),
                            self._edges(own.whole_split(), own.tree),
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


def _gold_graphs(doc: Doc) -> Iterator[tuple[Indices, Tree, list[Arc]]]:
    """The sentences that have a whole tree and a graph. A graph must reach all its nodes."""
    sentences = given_sentences(tokens := Tokens([doc]))
    graphs = sentence_graphs(storage.Stored(doc), sentences)
    for words, tree, (graph, _) in zip(
        sentences, read_trees(tokens, sentences), graphs, strict=True
    ):
        if graph.edges and _is_complete(tree) and len(words) <= MAX_SENTENCE_WORDS:
            for node in graph.unreachable():
                text = doc[words[0] : words[-1] + 1].text
                raise InputError(
                    f"node {node} is unreachable in the enhanced graph of {text[:60]!r}"
                )
            yield words, tree, collapse(graph)


def _all_graphs(examples: Iterable[Example]) -> list[tuple[Tree, list[Arc]]]:
    return [graph[1:] for example in examples for graph in _gold_graphs(example.reference)]


def _aligned_graphs(example: Example) -> Iterator[tuple[Indices, Tree, list[Arc]]]:
    """The gold graphs whose words the predicted Doc has too, with the indices of those."""
    if not stored_entries(example.reference, storage.EDGES):
        return
    to_gold = align(example).to_gold.tolist()
    from_gold = {gold: index for index, gold in enumerate(to_gold)}
    for words, tree, arcs in _gold_graphs(example.reference):
        own = [from_gold.get(gold, UNALIGNED) for gold in words.tolist()]
        if UNALIGNED not in own:
            yield np.array(own), tree, arcs


def _parsed_tree(doc: Doc, words: Indices, gold: Tree) -> Tree:
    """The tree that a parser has given these words during this update, or else the gold one."""
    heads, labels = doc.user_data.get(GUESSED_TREES, {}).get(str(words[0]), ((), ()))
    if len(heads) == len(words):
        return gold.with_syntax(heads, map(to_file_label, labels))
    [tree] = read_trees(Tokens([doc]), [words])
    return gold.with_syntax(tree.heads, tree.deprels) if _is_complete(tree) else gold


def _is_complete(tree: Tree) -> bool:
    return NO_HEAD not in tree.heads and is_tree(tree.heads) and BLANK not in tree.deprels


def _complete_or_blank(tree: Tree) -> Tree:
    return (
        tree
        if _is_complete(tree)
        else tree.with_syntax([NO_HEAD] * len(tree.ids), [""] * len(tree.ids))
    )
