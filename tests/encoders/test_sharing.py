"""A pipe keeps its encoder wherever it goes."""

import pickle

import pytest
import spacy
from helpers import edges_of, examples_of, tree_of
from spacy.pipeline.tok2vec import DEFAULT_TOK2VEC_MODEL
from spacy.tokens import Doc

from spacy_arcparse.encoders import windows

TEXT = "The baker kneads the dough. She wanted to sing and dance."
PIPES = ("arc_parser", "eud_tree_splitter")


@pytest.fixture
def host(model_dir):
    """Sourced pipes behind a stranger's encoder, of the same name and width as theirs."""
    nlp, source = spacy.blank("en"), spacy.load(model_dir)
    nlp.add_pipe("tok2vec", config={"model": DEFAULT_TOK2VEC_MODEL | {"width": 64, "depth": 1}})
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 64}
    nlp.add_pipe("tagger", config={"model": {"tok2vec": listener}})
    nlp.initialize(lambda: examples_of(nlp))
    for name in PIPES:
        nlp.add_pipe(name, source=source)
    return nlp


@pytest.fixture
def encoder_runs(monkeypatch):
    runs, encode = [], windows._encode
    monkeypatch.setattr(windows, "_encode", lambda *given: runs.append(1) or encode(*given))
    return runs


def analysis(doc):
    return tree_of(doc), edges_of(doc)


def weights(nlp, name):
    return nlp.get_pipe(name).model.to_bytes()


def test_sourced_pipes_train_on_their_encoder_and_so_does_the_host(host, nlp):
    before = {name: weights(host, name) for name in host.pipe_names}
    losses = [host.update(examples_of(host)) for _ in range(2)]
    assert losses[-1]["arc_parser"] < 20
    assert analysis(host(TEXT)) == analysis(nlp(TEXT))
    assert all(weights(host, name) != before[name] for name in host.pipe_names)


def test_sourced_pipes_are_saved_with_one_encoder(host, nlp, tmp_path, encoder_runs):
    expected = analysis(nlp(TEXT))
    host.to_disk(tmp_path / "first")
    spacy.load(tmp_path / "first").to_disk(tmp_path / "second")
    from_bytes = type(host).from_config(host.config).from_bytes(host.to_bytes())
    for copy in (spacy.load(tmp_path / "second"), from_bytes, pickle.loads(pickle.dumps(host))):
        encoder_runs.clear()
        assert (analysis(copy(TEXT)), len(encoder_runs)) == (expected, 1)
    carried = [
        b"part_rows" in (tmp_path / "second" / name / "model").read_bytes() for name in PIPES
    ]
    assert carried == [True, False]


def test_an_encoder_that_is_sourced_under_another_name_is_trained_and_saved(model_dir, tmp_path):
    nlp, source = spacy.blank("en"), spacy.load(model_dir)
    nlp.add_pipe("tok2vec", source=source, name="ours")
    nlp.add_pipe("arc_parser", source=source)
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path)):
        before = weights(pipeline, "ours")
        for _ in range(2):
            pipeline.update(examples_of(pipeline))
        assert weights(pipeline, "ours") != before


def test_both_pipelines_of_a_sourced_pipe_save_it_whole(model_dir, tmp_path, encoder_runs):
    source, host = spacy.load(model_dir), spacy.blank("en")
    host.add_pipe("arc_parser", source=source)
    expected = tree_of(source(TEXT))
    for name, nlp in {
        "source": source,
        "host": host,
        "copy": pickle.loads(pickle.dumps(source)),
    }.items():
        nlp.to_disk(tmp_path / name)
        loaded = spacy.load(tmp_path / name)
        encoder_runs.clear()
        assert (tree_of(loaded(TEXT)), len(encoder_runs)) == (expected, 1)


def test_a_changed_form_is_encoded_again(nlp):
    parser = nlp.get_pipe("arc_parser")
    changed = nlp.get_pipe("tok2vec")(nlp.make_doc("The baker kneads the dough."))
    fresh = nlp.make_doc(changed.text)
    changed[1]._.form = fresh[1]._.form = "sleeps"
    found = [token._.head_confidence for token in parser(changed)]
    assert found == [token._.head_confidence for token in parser(nlp.get_pipe("tok2vec")(fresh))]


def test_copies_of_an_encoder_have_their_own_moments(model_dir):
    nlp = spacy.load(model_dir)
    for name in PIPES:
        nlp.replace_listeners("tok2vec", name, ["model.tok2vec"])
    nlp.update(examples_of(nlp), sgd=(optimizer := nlp.resume_training()))
    owners = {shim for shim, parameter in optimizer.snapshot() if parameter == "mix.weight"}
    assert len(owners) == len(PIPES)


def test_sourced_pipes_run_in_a_spawned_process(host, nlp, monkeypatch):
    monkeypatch.setattr(spacy.language, "mp", spacy.language.mp.get_context("spawn"))
    [doc] = host.pipe([TEXT], n_process=2)
    assert analysis(doc) == analysis(nlp(TEXT))


def test_noun_chunks_of_sourced_pipes_survive_copies_and_processes(model_dir):
    nlp, source = spacy.blank("en"), spacy.load(model_dir)
    for name in ("treebank_tagger", "arc_parser"):
        nlp.add_pipe(name, source=source)
    [received] = nlp.pipe([TEXT], n_process=2)
    doc = nlp(TEXT)
    from_bytes = Doc(nlp.vocab).from_bytes(doc.to_bytes())
    for copy in (received, doc.copy(), from_bytes, pickle.loads(pickle.dumps(doc))):
        assert [chunk.text for chunk in copy.noun_chunks] == ["The baker", "the dough", "She"]


def test_a_languages_noun_chunks_return_once_the_parser_is_removed():
    def chunks():
        words, pos = ["le", "chat", "noir", "lui", "parle"], ["DET", "NOUN", "ADJ", "PRON", "VERB"]
        deps = ["det", "nsubj", "amod", "iobj", "ROOT"]
        doc = Doc(nlp.vocab, words, pos=pos, heads=[1, 4, 1, 4, 4], deps=deps)
        return [chunk.text for chunk in doc.noun_chunks]

    nlp = spacy.blank("fr")
    nlp.add_pipe("arc_parser")
    assert chunks() == ["le chat noir", "lui"]
    nlp.remove_pipe("arc_parser")
    assert chunks() == ["le chat noir"]
