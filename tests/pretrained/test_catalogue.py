import zipfile

import pytest
import spacy
from helpers import table

import spacy_arcparse
from spacy_arcparse.pretrained.catalogue import folder_of, model_card


def test_each_pipeline_is_listed_as_its_card_describes_it(arcparse):
    listed = {pipeline.name: pipeline for pipeline in spacy_arcparse.pipelines()}
    assert (listed["en"].download, listed["en_accurate"].download) == (0, 500)
    assert (listed["en"].size < 25, listed["en_accurate"].size <= 10) == (True, True)
    lines = arcparse("models").out.splitlines()[2:]
    for line, (name, pipeline) in zip(lines, listed.items(), strict=True):
        assert line.split()[:2] == [name, pipeline.language]
        assert pipeline.licence in line
    for name, pipeline in list(listed.items())[:2]:
        card = model_card(name).read_text(encoding="utf-8")
        assert all(f"| {score:.2f} |" in card for score in pipeline.scores.values())
        nlp = spacy.load(folder_of(name))
        assert {"head", "dep"} <= set(nlp.get_pipe("arc_parser").cfg["calibration"])


def test_an_unknown_name_lists_the_names(arcparse):
    with pytest.raises(spacy_arcparse.InputError, match="'english'.* en, en_accurate"):
        spacy_arcparse.load("english")
    for command in (["parse", "--model"], ["download"], ["package"]):
        result = arcparse(*command, "english")
        assert (result.code, "en, en_accurate" in result.err) == (1, True)


def test_a_folder_of_the_same_name_wins(arcparse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text("Dogs barked.")
    (tmp_path / "en").mkdir()  # no pipeline, but perhaps a folder of English texts
    assert table(arcparse("parse", "in.txt", "--model", "en").out)[0][2] == "dog"
    spacy_arcparse.load(exclude=["treebank_tagger"]).to_disk("en_accurate")
    assert table(arcparse("parse", "in.txt", "--model", "en_accurate").out)[0][2] == "_"


def test_a_wheel_has_the_licence_and_the_card(arcparse, tmp_path):
    assert "needs no download" in arcparse("download", "en").out
    assert "no frozen transformer" in arcparse("package", "en", "--with-transformer").err
    with zipfile.ZipFile(arcparse("package", "en", "--output", tmp_path).out.strip()) as wheel:
        metadata = wheel.read("en_arcparse-0.1.0.dist-info/METADATA").decode()
    assert "License: CC-BY-SA-4.0" in metadata
    assert "UD English-EWT" in metadata
    assert len(list(tmp_path.iterdir())) == 1
