"""A student of the tiny test pipeline, which knows the sample by heart."""

import gzip
import json
import shutil
from statistics import mean

import numpy as np
import pytest
import spacy
from helpers import SAMPLE, edges_of, tree_of
from tokenizers import Tokenizer, models, pre_tokenizers

from spacy_arcparse import read_conllu
from spacy_arcparse.encoders import fast
from spacy_arcparse.runtime.network import needs_torch, network_of
from spacy_arcparse.training.distillation import STUDENT_CONFIG
from spacy_arcparse.training.starting import take_weights
from spacy_arcparse.training.wordpieces import keep_wordpieces

SMALL = [
    *("--components.tok2vec.model.width", 48, "--components.tok2vec.model.depth", 1),
    *("--components.tok2vec.model.word_rows", 500, "--components.tok2vec.model.part_rows", 1000),
    *("--components.arc_parser.model.projection_width", 24),
    *("--components.arc_parser.model.arc_width", 24),
    *("--training.batcher.words", 100, "--training.optimizer.learn_rate", 0.01),
]


@pytest.fixture
def text(tmp_path, vocab, monkeypatch):
    monkeypatch.setattr("spacy_arcparse.jobs.folder.has_ray", lambda: False)
    (folder := tmp_path / "text").mkdir()
    sentences = [sentence.text for doc in read_conllu(SAMPLE, vocab) for sentence in doc.sents]
    (folder / "a.txt").write_text("\n\n".join(sentences))
    return folder


def test_a_student_parses_as_its_teacher_and_a_rerun_resumes(
    text, model_dir, nlp, arcparse, tmp_path
):
    command = ["distill", text, tmp_path / "out", "--model", model_dir, "--epochs", 30, *SMALL]
    result = arcparse(*command)
    assert (result.code, result.out.splitlines()[-1]) == (0, str(tmp_path / "out" / "en"))
    student = spacy.load(tmp_path / "out" / "en")
    paragraphs = (text / "a.txt").read_text().split("\n\n")
    pairs = list(zip(student.pipe(paragraphs), nlp.pipe(paragraphs), strict=True))
    for read in (tree_of, edges_of, lambda doc: [token.lemma_ for token in doc]):
        assert mean(read(ours) == read(theirs) for ours, theirs in pairs) > 0.7  # some are held out
    assert student.tokenizer.to_bytes() == nlp.tokenizer.to_bytes()
    assert student.get_pipe("arc_parser").cfg["calibration"]
    assert not needs_torch(student)
    assert "0 parsed, 1 done before" in arcparse(*command).err
    again = spacy.load(tmp_path / "out" / "en")
    assert again.to_bytes(exclude=["vocab"]) == student.to_bytes(exclude=["vocab"])


def test_several_teachers_share_one_network(text, model_dir, arcparse, tmp_path):
    german = spacy.load(model_dir, config={"nlp.lang": "de"})
    german.to_disk(tmp_path / "german")
    for language in ("de", "en"):
        shutil.copytree(text, tmp_path / "texts" / language)
        (folder := tmp_path / "treebanks" / language).mkdir(parents=True)
        shutil.copy(SAMPLE, folder / "train.conllu")
        (folder / "dev.conllu").write_text("1\tGo\t_\t_\t_\t_\t0\troot\t_\t_\n\n")
    options = ["--treebank", tmp_path / "treebanks", "--epochs", 1, *SMALL]
    teachers = ["--model", model_dir, tmp_path / "german"]
    assert arcparse("distill", tmp_path / "texts", tmp_path / "out", *teachers, *options).code == 0
    de, en = (tmp_path / "out" / language for language in ("de", "en"))
    assert (de / "tok2vec/model").read_bytes() == (en / "tok2vec/model").read_bytes()
    assert spacy.load(de).lang == "de"
    assert spacy.load(de).get_pipe("eud_tree_splitter").cfg["calibration"]
    assert not np.allclose(spacy.load(de)("1 2").tensor, spacy.load(en)("1 2").tensor)


def test_given_parses_teach_a_student_of_the_users_own_config(model_dir, arcparse, tmp_path):
    (parses := tmp_path / "parses").mkdir()
    (parses / "A.CONLLU.gz").write_bytes(gzip.compress(SAMPLE.read_bytes()))
    (parses / "._A.conllu").write_bytes(b"\0\5")  # as macOS leaves them
    config = spacy.util.load_config(STUDENT_CONFIG)
    config["nlp"]["pipeline"].remove("eud_tree_splitter")
    del config["components"]["eud_tree_splitter"]
    config.to_disk(own := tmp_path / "own.cfg", interpolate=False)
    options = ["--model", model_dir, "--parsed", "--config", own, "--epochs", 1, *SMALL]
    assert arcparse("distill", parses, tmp_path / "out", *options).code == 0
    student = spacy.load(tmp_path / "out" / "en")
    assert student.pipe_names == ["tok2vec", "treebank_tagger", "arc_parser"]
    [kept] = (tmp_path / "out" / "distilling" / "parses" / "en").iterdir()
    assert kept.read_bytes() == SAMPLE.read_bytes()
    (parses / "a.conllu").write_text("1\tGo\n\n")
    assert f"{parses / 'a.conllu'}:1:" in arcparse("distill", parses, tmp_path / "b", *options).err


def test_bad_input_is_told_and_nothing_is_replaced(text, model_dir, arcparse, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    for cause, arguments in {
        "no such folder": [tmp_path / "none", tmp_path / "a"],
        "must not lie in": [text, text / "a"],
        "is not empty": [empty, text],
        "too little text": [empty, tmp_path / "b"],
        "no .conllu file": [text, tmp_path / "d", "--parsed"],
        "none.cfg": [text, tmp_path / "e", "--config", tmp_path / "none.cfg"],
        "train.conllu:1: there is no tree": [text, tmp_path / "c", "--treebank", empty],
    }.items():
        result = arcparse("distill", *arguments, "--model", model_dir)
        assert (result.code, cause in result.err) == (1, True), result.err
    assert [file.name for file in text.iterdir()] == ["a.txt"]


def test_a_table_keeps_the_vectors_of_the_words_that_were_read(monkeypatch):
    pieces = ["<unk>", "▁", "▁dog", "▁cat", "s", "▁rain", "d", "o", "g", "я"]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=0))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.add_special_tokens(["<unk>"])
    table = np.random.default_rng(0).normal(size=(len(pieces), 4)).astype(np.float16)
    monkeypatch.setattr(fast, "from_train_extra", lambda _: lambda *_: (table, tokenizer.to_str()))
    nlp = spacy.blank("en")
    model = {"@architectures": "spacy_arcparse.FastEncoder.v1", "width": 8, "wordpieces": "own"}
    nlp.add_pipe("tok2vec", config={"model": model | {"dictionary": True}})
    nlp.initialize()
    before = nlp("DOGS rain").tensor
    keep_wordpieces(nlp, {"en": ["DOGS", "rain"]})  # the dictionary respells the first
    kept = json.loads(network_of(nlp.get_pipe("tok2vec").model).cfg["tokenizer"])["model"]["vocab"]
    assert set(pieces) - {piece for piece, _ in kept} == {"▁cat", "я"}
    assert np.allclose(nlp("DOGS rain").tensor, before)
    assert nlp("cats я").tensor.any()

    further = spacy.blank("en")  # a run that starts from it has the whole table again
    further.add_pipe("tok2vec", config={"model": model | {"dictionary": True}})
    further.initialize()
    assert take_weights(further, [nlp], "pruned") == ["tok2vec"]
    assert np.allclose(further("DOGS rain").tensor, before)
