"""The pipes' registered scorers, which `spacy train` and `nlp.evaluate` call.

They follow UD's official definitions: punctuation counts, and LAS ignores subtypes. Words are
compared by their place in the text, so the two Docs' tokens and sentences may differ.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from spacy import registry
from spacy.attrs import LEMMA, MORPH, POS, TAG
from spacy.tokens import Doc
from spacy.training import Example

from ..doc.examples import UNALIGNED, align, word_spans
from ..doc.sentences import given_sentences, word_indices
from ..doc.storage import Stored
from ..doc.to_treebank import sentence_graphs
from ..doc.tokens import NO_HEAD, Tokens
from ..doc.trees import to_file_label
from ..eud.empty_nodes import collapse
from ..eud.tree import universal
from ..treebank.metrics import Counts, is_punctuation, universal_path

_Span = tuple[int, int]
_Arc = tuple[_Span, _Span | None, str]  # dependent, head, label


@registry.scorers("spacy_arcparse.tree_scorer.v1")
def create_tree_scorer(punctuation: bool = True) -> Callable:
    return partial(score_trees, punctuation=punctuation)


@registry.scorers("spacy_arcparse.graph_scorer.v1")
def create_graph_scorer() -> Callable:
    return score_graphs


@registry.scorers("spacy_arcparse.tag_scorer.v1")
def create_tag_scorer() -> Callable:
    return _score_tags


def _score_tags(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Accuracy on the aligned words that have the column in the reference."""
    columns = {"pos_acc": POS, "tag_acc": TAG, "morph_acc": MORPH, "lemma_acc": LEMMA}
    right, given = np.zeros((2, len(columns)))
    for example in examples:
        aligned = align(example)
        words = aligned.words[aligned.to_gold[aligned.words] != UNALIGNED]
        gold = example.reference.to_array(list(columns.values()))[aligned.to_gold[words]]
        found = example.predicted.to_array(list(columns.values()))[words]
        given += (gold != 0).sum(axis=0)
        right += ((gold != 0) & (gold == found)).sum(axis=0)
    counts = zip(columns, right.tolist(), given.tolist(), strict=True)
    return {name: hits / total if total else None for name, hits, total in counts}


def score_trees(
    examples: Iterable[Example], *, punctuation: bool = True, **kwargs: Any
) -> dict[str, Any]:
    """UAS, LAS and the scores of sentences. Words without a gold head are left out."""
    heads, labelled, sentences = Counts(), Counts(), Counts()
    by_label: dict[str, Counts] = defaultdict(Counts)
    for example in examples:
        reference = example.reference
        spans = _spans(reference)
        gold_heads = Tokens([reference]).heads
        unscored = {
            span
            for index, span in spans.items()
            if gold_heads[index] == NO_HEAD
            or (not punctuation and is_punctuation(reference[index].text))
        }
        if reference.has_annotation("SENT_START"):
            sentences.add(_sentence_spans(reference), _sentence_spans(example.predicted))
        if len(unscored) == len(spans):
            continue
        gold, found = (
            [arc for arc in _tree_arcs(doc) if arc[0] not in unscored]
            for doc in (reference, example.predicted)
        )
        heads.add((arc[:2] for arc in gold), (arc[:2] for arc in found))
        labelled.add(gold, found)
        for label in {arc[2] for arc in gold + found}:
            by_label[label].add(
                *([arc for arc in arcs if arc[2] == label] for arcs in (gold, found))
            )
    return {
        "dep_uas": _f1(heads),
        "dep_las": _f1(labelled),
        "dep_las_per_type": {
            label: {"p": count.precision, "r": count.recall, "f": count.f1}
            for label, count in sorted(by_label.items())
        }
        or None,
        "sents_p": sentences.precision if sentences.gold else None,
        "sents_r": sentences.recall if sentences.gold else None,
        "sents_f": _f1(sentences),
    }


def score_graphs(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """The F1 of enhanced edges without labels (EUAS), with universal relations (EULAS) and with
    whole labels (ELAS). Docs without a gold graph are left out."""
    views: dict[str, Callable[[str], str]] = {
        "euas": lambda label: "",
        "eulas": universal_path,
        "elas": str,
    }
    counts = {name: Counts() for name in views}
    for example in examples:
        if gold := _graph_arcs(example.reference):
            found = _graph_arcs(example.predicted)
            for name, view in views.items():
                counts[name].add(
                    *([(*arc[:2], view(arc[2])) for arc in arcs] for arcs in (gold, found))
                )
    return {name: _f1(count) for name, count in counts.items()}


def _f1(counts: Counts) -> float | None:
    return counts.f1 if counts.gold else None


def _spans(doc: Doc) -> dict[int, _Span]:
    """Each word's place in the text, by its token index."""
    words = word_indices(doc)
    return dict(zip(words.tolist(), word_spans(doc, words), strict=True))


def _sentence_spans(doc: Doc) -> list[_Span]:
    spans = _spans(doc)
    return [(spans[words[0]][0], spans[words[-1]][1]) for words in given_sentences(Tokens([doc]))]


def _tree_arcs(doc: Doc) -> list[_Arc]:
    spans, heads = _spans(doc), Tokens([doc]).heads.tolist()
    return [
        (span, spans.get(heads[index]), universal(to_file_label(doc[index].dep_)))
        for index, span in spans.items()
    ]


def _graph_arcs(doc: Doc) -> list[_Arc]:
    spans, sentences = _spans(doc), given_sentences(Tokens([doc]))
    return [
        (
            spans[words[arc.dependent - 1]],
            spans[words[arc.head - 1]] if arc.head else None,
            arc.label,
        )
        for words, (graph, _) in zip(
            sentences, sentence_graphs(Stored(doc), sentences), strict=True
        )
        for arc in collapse(graph)
    ]
