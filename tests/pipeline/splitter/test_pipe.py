import pickle

import pytest
import spacy
from helpers import (
    SAMPLE,
    case,
    edges_of,
    examples_of,
    small_pipeline,
    train,
    tree_of,
    validation_errors,
)
from spacy.tokens import Doc

from spacy_arcparse import InputError, read_conllu, write_conllu


def test_the_pipeline_predicts_every_kind_of_enhancement(nlp):
    for gold in read_conllu(SAMPLE, nlp.vocab):
        doc = nlp(gold.text)
        assert edges_of(doc) == edges_of(gold)
        assert all(0 < edge.confidence <= 1 for edge in doc._.enhanced_graph.edges)
    [elided] = doc._.enhanced_graph.empty_nodes
    assert (elided.text, elided.lemma_, elided.anchor.text) == ("eat", "eat", "sheep")


@pytest.mark.parametrize("split", ["full", "paper"])
def test_the_splitter_stands_alone(split, tmp_path):
    nlp = small_pipeline("eud_tree_splitter", split=split)
    examples = examples_of(nlp, case("00"))
    train(nlp, examples, 80)
    scores = nlp.evaluate(examples)
    assert scores["eud_basic"] == scores["eud_conjunct"] == 1
    assert scores["elas"] == (1 if split == "full" else pytest.approx(20 / 22))
    nlp.to_disk(tmp_path)
    for own in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        doc = own(examples[1].text)
        assert tree_of(doc) == tree_of(examples[1].reference)
        assert edges_of(doc) == edges_of(nlp(examples[1].text))


@pytest.mark.parametrize("split", ["full", "paper"])
def test_an_untrained_network_still_writes_a_valid_file(split, tmp_path):
    nlp = small_pipeline("eud_tree_splitter", split=split)
    examples = examples_of(nlp)
    train(nlp, examples, 0)
    docs = list(nlp.pipe([example.text for example in examples] + ["Yes", "", "One. Two words."]))
    for token in (token for doc in docs for token in doc):
        token.pos_ = "X"
    write_conllu(docs, tmp_path / "out.conllu")
    assert validation_errors(tmp_path / "out.conllu") == []


def test_the_splitter_builds_on_any_parsers_tree(nlp):
    doc = Doc(nlp.vocab, words=["Birds", "sing"], heads=[0, 0], deps=["ROOT", "unheard:of"])
    doc = nlp(doc, disable=["arc_parser"])
    assert tree_of(doc) == [(0, "ROOT"), (0, "unheard:of")]
    assert edges_of(doc) == [("Birds", "sing", "unheard:of"), ("None", "Birds", "root")]


def test_unsound_training_data_is_refused():
    nlp = small_pipeline("eud_tree_splitter")
    with pytest.raises(InputError, match="unreachable"):
        nlp.initialize(lambda: examples_of(nlp, case("11b")))
    with pytest.raises(InputError, match="no enhanced graphs"):
        nlp.initialize(lambda: examples_of(nlp, case("17")))
    with pytest.raises(ValueError, match="full, paper"):
        small_pipeline("eud_tree_splitter", split="half")


@pytest.mark.parametrize("option", [{"predicted_trees": 0.5}, {"model": {"rounds": 1}}])
def test_options_that_the_papers_labeller_ignores_are_refused(option):
    nlp = small_pipeline("eud_tree_splitter", split="paper", **option)
    with pytest.raises(ValueError, match="reads no tree, so remove (rounds|predicted_trees)"):
        nlp.initialize(lambda: examples_of(nlp))
