import shutil
import subprocess
import sys

import pytest
import srsly
from helpers import REPOSITORY, SAMPLE
from spacy.util import load_config, load_model_from_config

SCORES = REPOSITORY / "benchmarks/studies.csv"
STUDIES = srsly.read_yaml(REPOSITORY / "configs/studies.yml")
HEADER = "study,max_words,language,system,seed,training words,parameters,UAS,LAS,ELAS"
HEADER += ",words a second,on gold words"


def script(name, *arguments):
    command = [sys.executable, REPOSITORY / "benchmarks" / name, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("name", STUDIES)
def test_the_systems_of_a_study_resolve_and_differ(name):
    study, configs = STUDIES[name], set()
    for system in study["systems"].values():
        settings = study.get("set", {}) | system.get("set", {})
        config = load_config(REPOSITORY / f"configs/{system['config']}.cfg", settings)
        configs.add(load_model_from_config(config, auto_fill=True).config.to_str())
    assert len(configs) == len(study["systems"])
    if "pairs" in study:
        assert {system for pair in study["pairs"] for system in pair} == set(study["systems"])


def test_a_study_trains_on_a_sample_and_skips_what_is_finished(tmp_path, tiny_bert):
    for split in ("train", "dev", "test"):
        shutil.copy(SAMPLE, tmp_path / f"en_ewt-ud-{split}.conllu")
    settings = {
        "vars.transformer": tiny_bert,
        "components.arc_parser.model.tok2vec.layers": [1],
        "training.max_steps": 1,
    }
    study = STUDIES["arc-vectors"] | {"seeds": {}, "set": settings}
    study["systems"] = {"default": study["systems"]["default"]}
    srsly.write_json(studies := tmp_path / "studies.yml", {"tiny": study})
    scores = tmp_path / "scores.csv"
    command = ["studies.py", "tiny", "--studies", studies, "--scores", scores, "--only", "en"]
    command += ["--sources", f"{tmp_path / 'none'},{tmp_path}", "--max-words", 100]
    first = script(*command, "--output", tmp_path / "runs")
    assert first.returncode == 0, first.stderr
    header, row = (written := scores.read_text()).splitlines()
    figures = dict(zip(header.split(","), row.split(","), strict=True))
    assert 50 < int(figures["training words"]) <= 100
    assert 0 < float(figures["gold heads kept"]) <= 100
    assert float(figures["words a second"]) > 0 == len(figures["ELAS"])
    assert script(*command, "--output", tmp_path / "again").returncode == 0
    assert (scores.read_text(), (tmp_path / "again").exists()) == (written, False)


def test_the_tables_pair_the_systems_by_language(tmp_path):
    elas = {"en": (70, 80), "ta": (40, 52), "fi": (60, 59)}
    rows = [
        f"splitting,30000,{language},{system},0,1000,5,1,1,{score},,{score + 2}"
        for language, pair in elas.items()
        for system, score in zip(("paper", "full"), pair, strict=True)
    ]
    unpaired = "splitting,30000,sv,full,0,1000,5,1,1,99,,"
    (tmp_path / "scores.csv").write_text("\n".join([HEADER, *rows, unpaired]))
    output = script("study_tables.py", "splitting", tmp_path / "scores.csv").stdout
    assert "| Tamil-TTB | 1,000 | 40.00 | 52.00 | 42.53 |" in output
    assert "| **mean** |  | 56.67 | 63.67 | 57.75 |" in output
    # The gains 10, 12 and -1 have a deviation of 7, and t is 4.303 for two degrees of freedom.
    assert "| full less paper | +7.00 | -10.39 to +24.39 | 2 of 3 | 0.5 |" in output
    assert "| System | Parameters above the encoder | ELAS on gold words |" in output
    assert "| paper | 5 | 58.67 |" in output


@pytest.mark.parametrize("name", STUDIES)
def test_the_manual_shows_the_tables_of_the_committed_scores(name):
    output = script("study_tables.py", name, SCORES)
    _, *tables = output.stdout.strip().split("\n\n")
    page = (REPOSITORY / "docs/papers.md").read_text("utf-8")
    assert tables, output.stderr
    assert [table for table in tables if table not in page] == []
