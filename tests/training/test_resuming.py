import os
import time
from dataclasses import replace

import pytest
import spacy
import torch
from helpers import REPOSITORY, SAMPLE, case, tree_of
from spacy.tokens import Doc

import spacy_arcparse
from spacy_arcparse import read_conllu
from spacy_arcparse.doc.examples import UNSURE_BOUNDARIES
from spacy_arcparse.doc.to_treebank import doc_to_sentences
from spacy_arcparse.files.conllu import read_sentences, write_sentences
from spacy_arcparse.runtime.network import network_of
from spacy_arcparse.training import loop
from spacy_arcparse.training.checkpoint import Checkpoint
from spacy_arcparse.training.starting import take_weights
from spacy_arcparse.training.teacher import read_teacher_runs


@pytest.fixture
def train(arcparse):
    def run(output, steps, *options, treebank=SAMPLE):
        settings = {
            "paths.train": treebank,
            "paths.dev": treebank,
            "components.tok2vec.model.width": 32,
            "components.tok2vec.model.depth": 1,
            "components.tok2vec.model.word_rows": 1000,
            "components.tok2vec.model.part_rows": 1000,
            "corpora.train.min_words": 0,
            "training.batcher.words": 40,
            "training.max_epochs": 0,
            "training.max_steps": steps,
            "training.optimizer.learn_rate": 0.01,
        }
        overrides = [f"--{name}={value}" for name, value in settings.items()]
        config = REPOSITORY / "configs/fast.cfg"
        return arcparse("train", config, "--output", output, *overrides, *options)

    return run


def weights(folder):
    return [pipe.model.to_bytes() for _, pipe in spacy.load(folder / "model-last").pipeline]


def test_a_resumed_run_equals_an_unbroken_one(train, tmp_path, monkeypatch):
    options = ["--training.eval_frequency=2", "--training.optimizer.averaging_start=0.3"]
    options += ["--parses", case("17"), "--share", 1]
    assert train(tmp_path / "whole", 4, *options).code == 0
    save = Checkpoint.save

    def save_and_stop(self, evaluations):
        save(self, evaluations)
        if len(evaluations) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "save", save_and_stop)
    assert train(tmp_path / "broken", 4, *options).code == 130
    assert weights(tmp_path / "broken") != weights(tmp_path / "whole")
    assert "other settings" in train(tmp_path / "broken", 6, *options).err
    resumed = train(tmp_path / "broken", 4, *options)
    assert [line.split()[1] for line in resumed.out.splitlines()[-3:]] == ["------", "6", "8"]
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")


def test_the_student_learns_trees_from_the_teacher_but_no_boundaries(train, tmp_path):
    first, second = (
        [("Tea", 2, "nsubj"), ("steams", 0, "root"), ("slowly", 2, "advmod")],
        [("Slowly", 2, "advmod"), ("boil", 0, "root"), ("eggs", 2, "obj")],
    )
    rows = (
        f"{word}\t{form}\t_\t{'ADV' if label == 'advmod' else 'X'}\t_\t_\t{head}\t{label}\t_\t_\n"
        + "\n" * (word == 3)
        for word, (form, head, label) in [*enumerate(first, 1), *enumerate(second, 1)]
    )
    (tmp_path / "parses.conllu").write_text("".join(rows) * 4)
    assert train(tmp_path / "alone", 20).code == 0
    assert train(tmp_path / "taught", 20, "--parses", tmp_path, "--share", 1).code == 0
    nlp = spacy.load(tmp_path / "taught/model-last")
    for gold in list(read_conllu(tmp_path / "parses.conllu", nlp.vocab))[:2]:
        doc = Doc(nlp.vocab, [token.text for token in gold], sent_starts=[True, False, False])
        assert tree_of(nlp(doc)) == tree_of(gold)
    alone = spacy.load(tmp_path / "alone/model-last")
    seen = [own.get_pipe("arc_parser").cfg["boundaries_seen"] for own in (nlp, alone)]
    assert seen[0] == seen[1]


def test_held_out_sentences_are_dropped_whatever_their_case(vocab, tmp_path):
    sentences = list(read_sentences(SAMPLE))
    shouted = [
        replace(own, rows=[row._replace(form=row.form.upper()) for row in own.rows])
        for own in sentences
    ]
    write_sentences(shouted, tmp_path / "parses.conllu")
    runs, dropped = read_teacher_runs(tmp_path, sentences[2:])
    assert dropped == len(sentences) - 2
    references = [run.example(vocab).reference for run in runs]
    assert [token.dep_.lower() for doc in references for token in doc] == [
        word.deprel for sentence in sentences[:2] for word in sentence.words
    ]


def test_bad_input_is_told(train, tmp_path):
    assert "nothing: No such file" in train(tmp_path, 1, "--parses", tmp_path / "nothing").err
    assert "12a" in train(tmp_path, 1, "--parses", case("12a")).err
    assert "needs --parses" in train(tmp_path, 1, "--share", 2).err
    assert "needs --parses" in train(tmp_path, 1, "--held-out", SAMPLE).err
    assert "no_such" in train(tmp_path, 1, "--components.arc_parser.no_such=1").err
    (tmp_path / "checkpoint").write_bytes(b"rubbish")
    assert "checkpoint is damaged" in train(tmp_path, 1).err


def test_the_steps_of_helpers_reach_the_weights(train, tmp_path, monkeypatch):
    examples, parent = loop._examples, os.getpid()

    def idle_in_the_parent(nlp, step, training):
        if os.getpid() == parent and step.number % 30:
            time.sleep(0.5)  # so that the helper takes the others
            return []
        return examples(nlp, step, training)

    monkeypatch.setattr(loop, "_examples", idle_in_the_parent)
    result = train(tmp_path, 60, "--processes", 2, "--training.eval_frequency=30")
    assert result.code == 0
    meta = spacy.load(tmp_path / "model-last").meta
    assert meta["performance"]["dep_las"] > 0.5


def test_a_dead_helper_stops_the_run_and_a_rerun_finishes_it(train, tmp_path, monkeypatch):
    options = ["--processes", 2, "--training.eval_frequency=3"]
    with monkeypatch.context() as patch:
        patch.setattr(loop, "_learn", lambda *_: os._exit(1))
        result = train(tmp_path, 6, *options)
    assert (result.code, "a training process died" in result.err) == (1, True)
    resumed = train(tmp_path, 6, *options)
    assert [line.split()[1] for line in resumed.out.splitlines()[-3:]] == ["------", "3", "6"]


def test_processes_share_weights_without_a_file_for_each(train, tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (len(os.listdir("/dev/fd")) + 60, limits[1]))
    try:
        assert train(tmp_path, 4, "--processes", 2, "--training.eval_frequency=2").code == 0
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_parses_of_running_text_teach_every_column_and_the_boundaries(vocab, tmp_path):
    sentences = list(read_sentences(SAMPLE))
    marked = [replace(own, comments=["# newpar"] * (n % 5 == 0)) for n, own in enumerate(sentences)]
    write_sentences(marked, tmp_path / "parses.conllu")
    runs, _ = read_teacher_runs(tmp_path, [])
    references = [run.example(vocab).reference for run in runs]
    assert not any(UNSURE_BOUNDARIES in doc.user_data for doc in references)
    assert max(len(list(doc.sents)) for doc in references) > 1
    taught = [
        word[1:9] for doc in references for own in doc_to_sentences(doc) for word in own.words
    ]
    assert taught == [word[1:9] for own in sentences for word in own.words]
    restyled = [run.example(vocab, variants=1).reference for run in runs]
    assert [doc.text for doc in restyled] != [doc.text for doc in references]
    assert [doc[0].lemma_ for doc in restyled] == [doc[0].lemma_ for doc in references]


def test_a_run_starts_from_the_pipes_that_fit(train, tmp_path):
    assert train(tmp_path / "first", 2, "--components.tok2vec.model.depth=2").code == 0
    other = [
        "--start-from",
        tmp_path / "first/model-last",
        "--components.arc_parser.model.arc_width=8",
    ]
    result = train(tmp_path / "second", 2, *other)
    assert "weights of tok2vec treebank_tagger eud_tree_splitter\n" in result.out


def test_a_shallower_encoder_ends_in_the_norm_that_the_pipes_know():
    shipped = spacy_arcparse.load()
    config = shipped.config.copy()
    config["components"]["tok2vec"]["model"]["depth"] = 1
    shallow = spacy.util.load_model_from_config(config, disable=shipped.pipe_names[1:])
    deep_encoder = network_of(shipped.get_pipe("tok2vec").model).body().module
    rows, width = deep_encoder.table.shape
    network = network_of(shallow.get_pipe("tok2vec").model)
    network.build(table_rows=rows, table_width=width)
    encoder = network.body().module
    assert take_weights(shallow, [shipped], "en") == ["tok2vec"]
    assert torch.equal(encoder.norms[0].weight, deep_encoder.norms[0].weight)
    assert torch.equal(encoder.norms[-1].weight, deep_encoder.norms[-1].weight)
