import os
import pickle

import pytest
from helpers import lemmatize
from hypothesis import given
from hypothesis import strategies as st

from spacy_arcparse import InputError
from spacy_arcparse.lang.spelling import difference
from spacy_arcparse.lemmas.lemmatizer import Lemmatizer
from spacy_arcparse.lemmas.scripts import Script
from spacy_arcparse.lemmas.tagged import TaggedForm
from spacy_arcparse.lemmas.v1 import SuffixLemmatizer
from spacy_arcparse.lemmas.word_list import WordList, read_word_list

PAST, PLURAL = ("VERB", "VBD", ""), ("NOUN", "NNS", "")
ENGLISH = """
    walked:walk jumped:jump played:play Talked:talk BARKED:bark went:go tried:try cried:cry
    stopped:stop planned:plan begged:beg liked:like moved:move saved:save
"""


def texts_of(pairs, tag):
    return [
        [(TaggedForm.of(form, *tag), lemma)]
        for form, lemma in (p.split(":") for p in pairs.split())
    ]


def lemmas(lemmatizer, forms, tag):
    forms = forms.split()
    return " ".join(lemmatize(lemmatizer, forms, [tag] * len(forms)))


@given(st.text("abc", min_size=1, max_size=8), st.text("abc", min_size=1, max_size=8))
def test_a_script_leads_from_its_form_to_its_lemma(form, lemma):
    script = Script.between(form, lemma)
    assert script is None or form == lemma or lemma in script.lemmas(form)


def test_it_keeps_exceptions_and_reaches_new_words_in_any_case():
    learned = Lemmatizer.learn(texts_of(ENGLISH, PAST), "xx", WordList())
    for copy in (
        learned,
        Lemmatizer(learned.to_bytes()),
        pickle.loads(pickle.dumps(learned)),
    ):
        assert lemmas(copy, "WENT fried Kicked ed", PAST) == "go fry kick ed"
        assert lemmas(copy, "seabed", ("NOUN", "NN", "")) == "seabed"


def test_it_learns_changes_at_the_front_and_inside():
    participles = "gemacht:machen gesagt:sagen gekauft:kaufen gelernt:lernen gesucht:suchen"
    plurals = "Häuser:Haus Männer:Mann Bäder:Bad Wälder:Wald Gräser:Gras"
    learned = Lemmatizer.learn(
        texts_of(participles, PAST) + texts_of(plurals, PLURAL), "xx", WordList()
    )
    assert lemmas(learned, "gekocht", PAST) == "kochen"
    assert lemmas(learned, "Dächer Da\u0308cher", PLURAL) == "Dach Dach"


def test_an_interjection_is_no_form_of_a_verb():
    learned = Lemmatizer.learn(texts_of(ENGLISH, PAST), "en", WordList())
    assert lemmas(learned, "damned", ("INTJ", "UH", "")) == "damned"


def test_shortcuts_spare_the_guesser_only_where_it_always_agrees(monkeypatch):
    learned = Lemmatizer.learn(texts_of(ENGLISH, PAST), "en", WordList())
    watched = [
        "kicked",
        "mended",
        "opened",
        "rained",
        "cooked",
        "filled",
        "pulled",
        "pushed",
        "washed",
        "wished",
    ]
    faster = learned.with_shortcuts(TaggedForm.of(form, *PAST) for form in watched)
    faster = Lemmatizer(faster.to_bytes())
    monkeypatch.setattr(faster._guesser, "guess", lambda word: "guessed")
    assert lemmas(faster, "Painted went zorked swam", PAST) == "paint go guessed guessed"
    assert lemmas(faster, "pears", PLURAL) == "guessed"


@given(st.text("ab", max_size=6), st.text("ab", max_size=6))
def test_a_difference_follows_the_longest_shared_start(first, second):
    shared = len(os.path.commonprefix([first, second]))
    assert difference(first, second) == (first[shared:], second[shared:])


def test_a_word_list_rules_out_stems_that_are_no_words(tmp_path):
    pairs = "sped:speed speed:speed coded:code codded:cod shed:shed overspeed:overspeed taste:taste"
    lines = [
        pair.replace(":", "\t") + "\tVERB\r\n" for pair in pairs.split() if "coded:" not in pair
    ]
    (tmp_path / "list").write_text("\ufeffcode\tcode\tVERB\n\n" + "".join(lines), encoding="utf-8")
    learned = Lemmatizer.learn(
        texts_of(ENGLISH, PAST), "xx", read_word_list(str(tmp_path / "list"), "en")
    )
    found = lemmas(learned, "sped coded shed oversped tasted", PAST)
    assert found == "speed code shed overspeed taste"


def test_a_bad_word_list_is_bad_input(tmp_path):
    (tmp_path / "list").write_text("went\tgo\nsped speed\n")
    with pytest.raises(InputError, match="list:2: expected a form"):
        read_word_list(str(tmp_path / "list"), "en")
    with pytest.raises(InputError, match="has no lemmas for 'xx'"):
        read_word_list("spacy-lookups-data", "xx")


def test_neighbours_decide_between_two_lemmas():
    clitic, other = ("AUX", "VBZ", ""), ("ADJ", "JJ", "")
    texts = [
        [(TaggedForm.of("'s", *clitic), lemma), (TaggedForm.of(following, *other), following)]
        for lemma, following in [("be", "late"), ("be", "red"), ("have", "been")] * 3
    ]
    learned = Lemmatizer.learn(texts, "xx", WordList())
    forms, tags = ["’s", "been", "'S", "odd"], [clitic, other] * 2
    assert lemmatize(learned, forms, tags)[::2] == ["have", "be"]
    assert lemmatize(learned, forms[:2], tags[:2], [(0, 1), (1, 2)])[0] == "be"


@pytest.mark.parametrize("is_old", [False, True])
def test_amended_lemmas_follow_the_majority_and_spare_other_words(is_old):
    learned = Lemmatizer.learn(texts_of("leaves:leave waves:wave", PLURAL), "xx", WordList())
    if is_old:
        learned = SuffixLemmatizer({"0 NOUN a": ("lower", "s", "")})
    amended = learned.amended(texts_of("leaves:leaf leaves:leave leaves:leaf", PLURAL))
    assert lemmas(amended, "leaves waves", PLURAL) == "leaf wave"
    assert lemmas(amended, "leaves", ("NOUN", "NNS", "Number=Plur")) == "leaf"


def test_a_user_treebank_gets_the_dictionary_for_forms_that_no_rule_gives():
    learned = Lemmatizer.learn(texts_of(ENGLISH, PAST), "en", WordList())
    for copy in (Lemmatizer(learned.to_bytes()), pickle.loads(pickle.dumps(learned))):
        assert lemmas(copy, "bought swam Caught", PAST) == "buy swim catch"
    assert b"swam" not in str(learned._record()).encode()


def test_marks_inside_lemmas_are_learned():
    firsts, seconds = (
        ["kahvi", "vesi", "maito", "olut", "viini"],
        ["kuppi", "lasi", "pullo", "kannu", "purkki"],
    )
    pairs = [f"{a}{b}:{a}#{b}" for a in firsts for b in seconds] + [
        f"{a}:{a}" for a in firsts + seconds
    ]
    learned = Lemmatizer.learn(texts_of(" ".join(pairs[1:]), PLURAL), "xx", WordList())
    assert lemmas(learned, "kahvikuppi vesilasi kahvi", PLURAL) == "kahvi#kuppi vesi#lasi kahvi"


def test_no_script_changes_a_number():
    pairs = " ".join(f"{number}1:{number}2" for number in range(10, 20))
    learned = Lemmatizer.learn(texts_of(pairs, PLURAL), "xx", WordList())
    assert lemmas(learned, "991", PLURAL) == "991"
