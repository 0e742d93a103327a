"""Constraints, the k best trees and confidences."""

import itertools
import math
import random

import numpy as np
import pytest
from helpers import all_trees, case, examples_of, random_tree, small_pipeline, train, tree_of
from spacy.tokens import Doc

from spacy_arcparse import InputError
from spacy_arcparse.pipeline.confidence import calibrated, fit_calibration
from spacy_arcparse.pipeline.parser.labels import make_arguments_unique


def barely_trained(**config):
    nlp = small_pipeline(**config)
    train(nlp, examples_of(nlp, case("00")), 3)
    return nlp


def sentence(nlp, length, heads=(), deps=()):
    doc = Doc(
        nlp.vocab, words=list("abcdefgh"[:length]), sent_starts=[True] + [False] * (length - 1)
    )
    for index, head in dict(heads).items():
        doc[index]._.fixed_head = doc[head]
    for index, dep in dict(deps).items():
        doc[index]._.fixed_dep = dep
    return doc


def as_indices(heads):
    return [head - 1 if head else index for index, head in enumerate(heads)]


@pytest.mark.parametrize("config", [{}, {"decoder": "eisner"}, {"loss": "crf"}, {"mbr": True}])
def test_constrained_parses_are_the_best_of_all_trees(config):
    nlp = barely_trained(**config)
    ranked = nlp.get_pipe("arc_parser").best_trees(sentence(nlp, 4), k=1000)
    trees = all_trees(4, config.get("decoder") == "eisner")
    assert sorted(tree.heads for tree in ranked) == sorted(map(as_indices, trees))
    assert all(first.score >= second.score - 1e-9 for first, second in itertools.pairwise(ranked))
    if config.get("loss") == "crf":
        assert sum(math.exp(tree.score) for tree in ranked) == pytest.approx(1)
    rng = random.Random(0)
    for _ in range(20):
        fixed = dict(rng.sample(list(enumerate(rng.choice(ranked).heads)), rng.randint(0, 3)))
        expected = next(
            tree
            for tree in ranked
            if all(tree.heads[index] == head for index, head in fixed.items())
        )
        assert tree_of(nlp(sentence(nlp, 4, fixed))) == list(
            zip(expected.heads, expected.deps, strict=True)
        )


def test_the_first_of_the_best_trees_is_the_parse(nlp):
    doc = nlp("A dog sleeps. The baker  wanted to\nrest.")
    for own in doc.sents:
        trees = nlp.get_pipe("arc_parser").best_trees(own, k=3)
        assert list(zip(trees[0].heads, trees[0].deps, strict=True)) == tree_of(own)
        assert len({tuple(tree.heads) for tree in trees}) == 3
    with pytest.raises(ValueError, match="one sentence"):
        nlp.get_pipe("arc_parser").best_trees(doc)


def test_fixed_arcs_may_cross_with_either_decoder():
    nlp, rng = barely_trained(decoder="eisner"), random.Random(0)
    for _ in range(10):
        heads = as_indices(random_tree(rng, 7))
        assert [token.head.i for token in nlp(sentence(nlp, 7, enumerate(heads)))] == heads


def test_fixed_labels_are_kept_even_if_unknown(nlp):
    doc = nlp(sentence(nlp, 4, {0: 3}, {0: "novel", 1: "obj", 2: "root"}))
    assert [token.dep_ for token in doc[:3]] == ["novel", "obj", "ROOT"]
    assert (doc[0].head.i, doc[0]._.head_confidence, doc[0]._.dep_confidence) == (3, 1, 1)


def test_fixed_heads_shape_the_sentences(nlp):
    joined, parted = (
        nlp.make_doc("The baker kneads the dough. Close the window!") for _ in range(2)
    )
    joined[6]._.fixed_head = joined[2]
    parted[1]._.fixed_head, parted[2]._.fixed_head, parted[6]._.fixed_dep = 1, 2, "ROOT"
    assert [len(list(nlp(doc).sents)) for doc in (joined, parted)] == [1, 3]


@pytest.mark.parametrize(
    ("heads", "deps", "message"),
    [
        ({0: 1, 1: 0}, {}, "'a'.*'b'.*cycle"),
        ({0: 0, 2: 2}, {}, "'a'.*'c'.*one root"),
        ({1: 0}, {1: "ROOT"}, "'b'.*only a root"),
        ({}, {0: "obj", 1: "det", 2: "obj"}, "'a'.*'b'.*'c'.*can be the root"),
    ],
)
def test_impossible_constraints_name_their_words(nlp, heads, deps, message):
    with pytest.raises(InputError, match=message):
        nlp(sentence(nlp, 3, heads, deps))


def test_unique_arguments():
    nlp = barely_trained(unique_arguments=True)
    doc = nlp(sentence(nlp, 4, {}, {0: "nsubj", 1: "nsubj", 2: "nsubj"}))
    assert len({token.head.i for token in doc[:3]}) == 3
    with pytest.raises(InputError, match="two objects"):
        nlp(sentence(nlp, 3, {0: 1, 2: 1}, {0: "obj", 2: "obj"}))


def test_unique_labels_equal_exhaustive_search():
    names, rng = ["ROOT", "nsubj", "csubj", "obj", "nsubj:outer"], np.random.default_rng(0)
    for fixed in [{}, {2: "obj"}] * 40:
        probabilities = np.pad(rng.dirichlet([2, 1, 2, 0.5], 5), ((0, 0), (1, 0)))
        greedy = ["ROOT"] + [names[index] for index in probabilities[1:].argmax(axis=1)]
        choices = [[fixed[word]] if word in fixed else names[1:] for word in range(2, 6)]
        legal = [
            own
            for own in itertools.product(*choices)
            if own.count("obj") < 2 and own.count("nsubj") + own.count("csubj") < 2
        ]
        best = max(
            legal, key=lambda own: probabilities[range(1, 5), list(map(names.index, own))].prod()
        )
        found = make_arguments_unique([0, 1, 1, 1, 1], greedy, probabilities, names, fixed)
        assert tuple(fixed.get(word, label) for word, label in enumerate(found, 1))[1:] == best


def test_calibration_mends_overconfidence():
    rng = np.random.default_rng(0)
    truth = rng.uniform(0.05, 0.99, 20_000)
    claimed = truth**3 / (truth**3 + (1 - truth) ** 3)
    weights = fit_calibration(rng.random(len(truth)) < truth, claimed)
    assert np.abs(calibrated(weights, claimed) - truth).max() < 0.02
