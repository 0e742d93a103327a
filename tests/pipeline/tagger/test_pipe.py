import pytest
import spacy
from helpers import SAMPLE, case, examples_of, words_of, written

import spacy_arcparse
from spacy_arcparse import InputError, read_conllu


def columns(doc):
    return [(token.pos_, token.tag_, str(token.morph), token.lemma_) for token in doc]


def test_it_gives_all_four_columns(nlp):
    for gold in read_conllu(SAMPLE, nlp.vocab):
        assert columns(nlp(words_of(gold))) == columns(gold)
    assert [token.pos_ for token in nlp("The\n dog")] == ["DET", "SPACE", "NOUN"]


def test_given_columns_stay_and_steer_the_rest(nlp):
    doc = nlp.make_doc("The baker kneads the dough.")
    doc[1].lemma_, doc[2].pos_, doc[4].tag_ = "cook", "NOUN", "UNHEARD"
    nlp(doc)
    assert (doc[1].lemma_, doc[4].tag_, doc[4].pos_) == ("cook", "UNHEARD", "NOUN")
    assert (doc[2].pos_, doc[2].tag_[:2]) == ("NOUN", "NN")


def test_it_needs_something_to_learn():
    nlp = spacy.blank("en")
    nlp.add_pipe("treebank_tagger")
    examples = examples_of(nlp, case("00"))
    for example in examples:
        example.reference = words_of(example.reference)
    with pytest.raises(InputError, match="no tags"):
        nlp.initialize(lambda: examples)


@pytest.mark.parametrize("text", ["The dog ran.", "Number=Sing is a word here."])
def test_features_outlive_a_memory_zone(tmp_path, text):
    nlp = spacy_arcparse.load()
    with nlp.memory_zone():
        tagged = written(nlp(text), tmp_path)
    (tmp_path / "in.conllu").write_text(tagged)
    assert written(read_conllu(tmp_path / "in.conllu", nlp.vocab), tmp_path) == tagged
