import random

import pytest
import spacy
from helpers import SAMPLE, tree_of, validation_errors, written
from spacy.tokens import Doc

from spacy_arcparse import read_conllu
from spacy_arcparse.eud.known_labels import with_known_labels
from spacy_arcparse.eud.tree import Arc, Tree


def loaded(model_dir, **settings):
    return spacy.load(model_dir, config={"components": {"arc_parser": settings}})


def word_salad(nlp, count, length=12):
    words, rng = [t.text for doc in read_conllu(SAMPLE, nlp.vocab) for t in doc], random.Random(0)
    starts = [True] + [False] * (length - 1)
    return [
        Doc(nlp.vocab, rng.choices(words, k=length), sent_starts=list(starts)) for _ in range(count)
    ]


@pytest.mark.parametrize("settings", [{}, {"decoder": "eisner"}, {"mbr": True}])
def test_even_random_words_get_valid_trees(model_dir, tmp_path, settings):
    def errors(nlp):
        written(nlp.pipe(word_salad(nlp, 60), disable=["eud_tree_splitter"]), tmp_path)
        return validation_errors(tmp_path / "out.conllu", level=3)

    assert len(errors(loaded(model_dir, valid_ud=False, **settings))) > 10
    assert errors(loaded(model_dir, **settings)) == []


def test_the_best_tree_is_the_repaired_one(nlp):
    for doc in nlp.pipe(word_salad(nlp, 20)):
        best = nlp.get_pipe("arc_parser").best_trees(doc, 2)[0]
        assert list(zip(best.heads, best.deps, strict=True)) == tree_of(doc)


def test_fixed_arcs_stay_though_they_are_invalid(nlp):
    doc = nlp.make_doc("The baker kneads the dough.")
    for index, label in [(0, "obj"), (1, "obj"), (5, "nsubj")]:
        doc[index]._.fixed_head, doc[index]._.fixed_dep = doc[2], label
    arcs = tree_of(nlp(doc))
    assert [arcs[0], arcs[1], arcs[5]] == [(2, "obj"), (2, "obj"), (2, "nsubj")]
    assert arcs[4] != (2, "obj")


def test_an_unknown_marker_is_left_out_of_a_label():
    tree = Tree(["go", "and", "x"], [""] * 3, [""] * 3, [0, 3, 1], ["root", "case", "obl:mine"])
    labels = ["obl:mine:and", "obl:and", "obl", "conj:zu>obl:to"]
    arcs = with_known_labels([Arc(1, 3, label) for label in labels], tree, {"obl:to"})
    assert [arc.label for arc in arcs] == ["obl:mine", "obl", "conj>obl:to"]
