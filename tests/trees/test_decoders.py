import itertools
import random
import subprocess
import sys

import networkx
import numpy as np
import pytest
from helpers import SHARED, all_trees, crosses, needs_treebanks, random_tree
from scipy.special import logsumexp

from spacy_arcparse.files.conllu import read_sentences
from spacy_arcparse.trees.properties import nonprojective_words
from spacy_arcparse.trees.pseudo_projective import lift, restore
from spacy_arcparse.trees.search import best_tree, marginals, ranked_trees
from spacy_arcparse.trees.spanning import chu_liu_edmonds

KINDS = pytest.mark.parametrize(
    ("projective", "second_order"), [(False, False), (True, False), (True, True)]
)


def triples(heads):
    for word, head in enumerate(heads, 1):
        between = range(word - 1, head, -1) if word > head else range(word + 1, head)
        if sibling := next((other for other in between if heads[other - 1] == head), None):
            yield word, head, sibling


def scored_trees(scores, projective, siblings):
    """By enumeration, best first."""
    found = []
    for heads in all_trees(len(scores) - 1, projective):
        score = sum(scores[arc] for arc in enumerate(heads, 1))
        if siblings is not None:
            score += sum(siblings[triple] for triple in triples(heads))
        if score > -np.inf:
            found.append((score, heads))
    return sorted(found, reverse=True)


def problems(second_order, forbidden, count=40):
    rng = np.random.default_rng(0)
    for size in itertools.islice(itertools.cycle(range(2, 7)), count):
        scores = rng.normal(size=(size, size)) * 2
        scores[rng.random((size, size)) < forbidden] = -np.inf
        yield scores, rng.normal(size=(size,) * 3) if second_order else None


@KINDS
@pytest.mark.parametrize("forbidden", [0, 0.4])
def test_best_tree_equals_exhaustive_search(projective, second_order, forbidden):
    for scores, siblings in problems(second_order, forbidden, count=100):
        expected = scored_trees(scores, projective, siblings)
        assert best_tree(scores, projective, siblings) == (expected[0][1] if expected else [])


@KINDS
def test_partition_and_marginals_equal_enumeration(projective, second_order):
    for scores, siblings in problems(second_order, 0):
        trees = scored_trees(scores, projective, siblings)
        total = logsumexp([score for score, _ in trees])
        of_arcs, of_siblings = np.zeros_like(scores), np.zeros((len(scores),) * 3)
        for score, heads in trees:
            of_arcs[range(1, len(scores)), heads] += np.exp(score - total)
            for triple in triples(heads):
                of_siblings[triple] += np.exp(score - total)
        found = marginals(scores, projective, siblings)
        assert found[0] == pytest.approx(total)
        np.testing.assert_allclose(found[1], of_arcs, atol=1e-8)
        if second_order:
            np.testing.assert_allclose(found[2], of_siblings, atol=1e-8)


@KINDS
@pytest.mark.parametrize("rivals", [[], [[1, 2]]])
def test_ranked_trees_equal_exhaustive_search(projective, second_order, rivals):
    for scores, siblings in problems(second_order, 0.2):
        if len(scores) > 2:
            expected = [
                tree
                for tree in scored_trees(scores, projective, siblings)
                if not rivals or tree[1][0] != tree[1][1]
            ][:25]
            found = list(itertools.islice(ranked_trees(scores, projective, siblings, rivals), 25))
            assert [heads for _, heads in found] == [heads for _, heads in expected]
            assert [score for score, _ in found] == pytest.approx([score for score, _ in expected])


@pytest.mark.parametrize("one_root", [True, False])
def test_long_sentences_agree_with_networkx(one_root):
    scores = np.random.default_rng(1).normal(size=(26, 26))
    graph = networkx.DiGraph()
    for word, head in itertools.product(range(1, 26), range(26)):
        if word != head:
            graph.add_edge(
                head, word, weight=scores[word, head] + (100 if head or not one_root else 10)
            )
    expected = {word: head for head, word in networkx.maximum_spanning_arborescence(graph).edges}
    assert dict(enumerate(chu_liu_edmonds(scores, one_root), 1)) == expected


@pytest.mark.parametrize("projective", [False, True])
def test_ties_still_give_a_tree(projective):
    assert best_tree(np.zeros((6, 6)), projective) in all_trees(5, projective)


def test_lifting_is_projective_and_restoring_gives_a_tree():
    rng = random.Random(0)
    for _ in range(200):
        heads, labels = random_tree(rng, 5), rng.choices("abc", k=5)
        assert bool(nonprojective_words(heads)) == crosses(heads)
        lifted, marked = lift(heads, labels)
        assert lifted in all_trees(5, True)
        restored, plain = restore(lifted, marked)
        assert restored in all_trees(5)
        assert plain == labels


@needs_treebanks
@pytest.mark.parametrize("path", sorted(SHARED.glob("ud/*/*dev.conllu")), ids=str)
def test_pseudo_projective_transform_restores_real_trees(path):
    right = []
    for sentence in read_sentences(path):
        restored, _ = restore(*lift(sentence.heads, [word.deprel for word in sentence.words]))
        right += [a == b for a, b in zip(restored, sentence.heads, strict=True)]
    assert np.mean(right) >= 0.999


def test_eisner_imports_where_numba_has_no_folder_to_write_to():
    program = (
        "from numba.core import caching; caching.CacheImpl._locator_classes.clear();"
        "import spacy_arcparse.trees.projective"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
