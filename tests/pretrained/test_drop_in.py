"""Pipes that are added with one line, and take the shipped weights."""

import json
import pickle

import pytest
import spacy
from helpers import SAMPLE, SMALL_ARCS, edges_of, examples_of, tree_of, words_of
from spacy.tokens import Doc

import spacy_arcparse
from spacy_arcparse.encoders import windows

TEXT = "Ada has a dog. She wanted to sleep in the barn."
PIPES = ("treebank_tagger", "arc_parser", "eud_tree_splitter")
CLEARNLP = "nsubj ROOT det dobj punct nsubj ROOT aux xcomp prep det pobj punct"


@pytest.fixture(scope="module")
def expected():
    return spacy_arcparse.load()(TEXT)


def blank_with(*names, lang="en", **config):
    nlp = spacy.blank(lang)
    for name in names:
        nlp.add_pipe(name, config=config)
    return nlp


def encoder_runs(nlp, monkeypatch):
    nlp("Warm up.")
    runs, call = [], windows._encode
    monkeypatch.setattr(windows, "_encode", lambda *given: runs.append(1) or call(*given))
    nlp("No other test has this text, " + str(id(nlp)))
    return len(runs)


def test_they_parse_as_the_shipped_pipeline_does_and_share_its_encoder(expected, monkeypatch):
    doc = (nlp := blank_with(*PIPES))(TEXT)
    assert (doc.to_json(), edges_of(doc)) == (expected.to_json(), edges_of(expected))
    assert [span.text for span in doc.noun_chunks] == ["Ada", "a dog", "She", "the barn"]
    assert encoder_runs(nlp, monkeypatch) == 1


@pytest.mark.parametrize("has_run", [False, True])
def test_the_result_is_saved_whole(expected, tmp_path, monkeypatch, has_run):
    nlp = blank_with(*PIPES[1:])
    if has_run:
        nlp(TEXT)
    pickled = pickle.loads(pickle.dumps(nlp))
    nlp.to_disk(tmp_path)
    copies = [pickled, spacy.load(tmp_path), blank_with(*PIPES[1:]).from_bytes(nlp.to_bytes())]
    for copy in copies:
        assert edges_of(copy(TEXT)) == edges_of(expected)
        with monkeypatch.context() as patch:
            assert encoder_runs(copy, patch) == 1
    sizes = [(tmp_path / name / "model").stat().st_size for name in PIPES[1:]]
    assert sizes[0] > 10e6 > 10 * sizes[1]


def test_it_runs_in_processes_and_as_a_wheel(arcparse, expected, tmp_path):
    nlp = blank_with(*PIPES[1:])
    assert [edges_of(doc) for doc in nlp.pipe([TEXT] * 2, n_process=2)] == [edges_of(expected)] * 2
    nlp.to_disk(tmp_path / "model")
    assert arcparse("package", tmp_path / "model", "--output", tmp_path).code == 0
    [wheel] = tmp_path.glob("*.whl")
    assert wheel.stat().st_size > 10e6


def test_initialize_starts_afresh_also_after_a_run():
    fresh, used = blank_with("arc_parser"), blank_with("arc_parser")
    used(TEXT)
    for nlp in (fresh, used):
        spacy.util.fix_random_seed(0)
        nlp.initialize(lambda nlp=nlp: examples_of(nlp))
    assert used.to_bytes(exclude=["vocab"]) == fresh.to_bytes(exclude=["vocab"])


def test_options_hold_and_other_models_stay_untrained():
    with pytest.warns(UserWarning, match="were cut"):
        assert len(list(blank_with("arc_parser", max_length=3)(TEXT).sents)) > 3
    with pytest.raises(ValueError, match="not trained"):
        blank_with("arc_parser", model=SMALL_ARCS)(TEXT)
    with pytest.raises(ValueError, match="no Polish pipeline.*pretrained"):
        blank_with("arc_parser", lang="pl")(TEXT)
    with pytest.raises(ValueError, match="no pipeline 'largest'"):
        blank_with("arc_parser", pretrained="largest")


def test_clearnlp_labels_leaves_the_graph_and_uses_the_pipelines_encoder(expected, monkeypatch):
    nlp = spacy_arcparse.load()
    nlp.add_pipe("clearnlp_labels")
    doc = nlp(TEXT)
    assert " ".join(token.dep_ for token in doc) == CLEARNLP
    assert (doc[11].head.text, doc[11]._.head_confidence) == ("in", None)
    for own in (doc, doc.copy(), Doc(nlp.vocab).from_bytes(doc.to_bytes())):
        assert [span.text for span in own.noun_chunks] == ["Ada", "a dog", "She", "the barn"]
    assert edges_of(doc) == edges_of(expected)
    assert str(spacy_arcparse.clauses(doc)) == str(spacy_arcparse.clauses(expected))
    assert encoder_runs(nlp, monkeypatch) == 1
    assert [len(doc) for doc in nlp.pipe(["", " \n", "Go"])] == [0, 1, 1]


def test_clearnlp_labels_says_what_it_needs(arcparse, tmp_path):
    blank_with("arc_parser", "clearnlp_labels").to_disk(tmp_path)
    assert "replaces the UD tree" in arcparse("calibrate", tmp_path, SAMPLE).err
    with pytest.raises(ValueError, match="add it after arc_parser"):
        blank_with("clearnlp_labels")(TEXT)
    with pytest.raises(ValueError, match="not for 'de'"):
        blank_with("clearnlp_labels", lang="de")(TEXT)


def test_it_replaces_the_parser_of_en_core_web_sm(tmp_path):
    pytest.importorskip("en_core_web_sm")
    nlp = spacy.load("en_core_web_sm", exclude=["parser"])
    for name in ("arc_parser", "eud_tree_splitter", "clearnlp_labels"):
        nlp.add_pipe(name, before="attribute_ruler")
    theirs = spacy.load("en_core_web_sm")(TEXT + " She flew to Paris.")
    nlp.to_disk(tmp_path)
    for doc in (nlp(theirs.text), spacy.load(tmp_path)(theirs.text)):
        assert (doc.to_json(), doc[1].pos_) == (theirs.to_json(), "VERB")
        assert list(map(str, doc.noun_chunks)) == list(map(str, theirs.noun_chunks))


def test_the_graph_survives_json(expected):
    stored = json.dumps(expected.to_json(underscore=["arcparse"]))
    doc = Doc(expected.vocab).from_json(json.loads(stored))
    assert (edges_of(doc), doc[0]._.head_confidence) == (
        edges_of(expected),
        expected[0]._.head_confidence,
    )


def test_spacy_explains_our_labels():
    nlp = spacy_arcparse.load()
    labels = [
        *nlp.pipe_labels["arc_parser"],
        *nlp.get_pipe("eud_tree_splitter").cfg["known_labels"],
    ]
    assert all(map(spacy.explain, labels))
    assert spacy.explain("obl:because_of") == "oblique nominal (because of)"


@pytest.mark.hub
def test_other_weights_are_chosen_once_for_all_pipes(expected):
    nlp = blank_with("arc_parser", pretrained="en_accurate")
    for name in ("eud_tree_splitter", "clearnlp_labels"):
        nlp.add_pipe(name)
    doc = nlp(words_of(expected))
    assert {pipe.cfg["shipped"]["name"] for _, pipe in nlp.pipeline} == {"en_accurate"}
    assert (" ".join(token.dep_ for token in doc), edges_of(doc)) == (CLEARNLP, edges_of(expected))
    german = blank_with("arc_parser", lang="de")("Der Hund schläft.")
    assert tree_of(german)[:3] == [(1, "det"), (2, "nsubj"), (2, "ROOT")]
