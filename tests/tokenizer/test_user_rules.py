import pickle
import re

import pytest
import spacy
from helpers import examples_of


@pytest.fixture
def nlp(model_dir):
    return spacy.load(model_dir)


def words(nlp, text):
    return [token.text for token in nlp.make_doc(text)]


def test_settings_overrule_the_model_and_are_saved(nlp, tmp_path):
    text = "(gimme) ab-12, see:me camelHump New York."
    before = words(nlp, text)
    nlp.tokenizer.add_special_case("gimme", [{"ORTH": "gim", "NORM": "give"}, {"ORTH": "me"}])
    nlp.tokenizer.add_special_case("New York", [{"ORTH": "New York"}])
    nlp.tokenizer.token_match = re.compile(r"[a-z]+-\d+$").match
    nlp.tokenizer.url_match = re.compile(r"see:\w+$").match
    nlp.tokenizer.infix_finditer = re.compile("(?<=[a-z])(?=[A-Z])").finditer
    expected = ["(", "gim", "me", ")", "ab-12", ",", "see:me", "camel", "Hump", "New York", "."]
    assert not {"gim", "ab-12", "see:me", "Hump", "New York"} & set(before)
    nlp.to_disk(tmp_path)
    for copy in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert words(copy, text) == expected
        assert copy.make_doc(text)[1].norm_ == "give"
    explained = nlp.tokenizer.explain(text)
    assert [word for _, word in explained] == expected
    assert {("SPECIAL-2", "me"), ("TOKEN_MATCH", "ab-12"), ("URL_MATCH", "see:me")} <= {*explained}


def test_a_special_case_must_spell_its_text(nlp):
    with pytest.raises(ValueError, match="E997"):
        nlp.tokenizer.add_special_case("dont", [{"ORTH": "do"}, {"ORTH": "not"}])


def test_a_special_case_keeps_the_sentence_whole():
    tokenizer = {"@tokenizers": "spacy_arcparse.TreebankTokenizer.v2"}
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": tokenizer}})
    text = "Ask the Hrbmstr. He knows."
    assert nlp.make_doc(text)[-3].is_sent_start is None
    nlp.tokenizer.add_special_case("Hrbmstr.", [{"ORTH": "Hrbmstr."}])
    assert nlp.make_doc(text)[3].is_sent_start is False
    assert nlp.make_doc("Ask the Hrbmstr.\n\nHe knows.")[4].is_sent_start is None


def test_score(nlp):
    assert nlp.tokenizer.score(examples_of(nlp))["token_f"] == 1
