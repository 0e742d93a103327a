import runpy
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import spacy
import torch
from helpers import REPOSITORY, SAMPLE, SMALL_ENCODER, case
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config, load_model_from_config, resolve_dot_names
from thinc.api import Adam

from spacy_arcparse.files.conllu import read_sentences, write_sentences
from spacy_arcparse.nn.parser import ParserNetwork
from spacy_arcparse.treebank.editing import without_final_stop

CONFIGS = REPOSITORY / "configs"
LABELS = 45


@pytest.mark.parametrize(
    "path",
    sorted(CONFIGS.glob("*/*.cfg")),
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_it_resolves_and_trains_with_a_small_encoder(path, tmp_path):
    data = str({"ptb": case("09"), "splitting": SAMPLE}.get(path.stem, case("17")))
    config = load_config(
        path, overrides={"paths.train": data, "paths.dev": data, "training.max_steps": 2}
    )
    *_, name = load_model_from_config(config, auto_fill=True).pipe_names
    model = config["components"][name]["model"]
    model["tok2vec"] = SMALL_ENCODER
    if "projection_width" in model:  # the large ones have 50 million parameters
        model["projection_width"] = 16
    nlp = init_nlp(config)
    before = nlp.get_pipe(name).model.to_bytes()
    train(nlp, tmp_path)
    assert spacy.load(tmp_path / "model-last").get_pipe(name).model.to_bytes() != before


@pytest.mark.parametrize(
    ("name", "millions"),
    [
        ("loc", 3.8),
        ("crf2o", 3.2),
        ("arcs-0", 3.3),
        ("arcs-0-large", 50),
        ("arcs-1", 3.5),
        ("arcs-2", 50),
        ("ptb", 3.5),
    ],
)
def test_parameters_follow_appendix_a(name, millions):
    nlp = load_model_from_config(load_config(CONFIGS / f"papers/{name}.cfg"), auto_fill=True)
    model = nlp.config["components"]["arc_parser"]["model"]
    if "layers" in model:
        x, d = model["projection_width"], model["arc_width"]
        expected = (
            2 * 1024 * x
            + x * x * d
            + (d * d + d) / 2
            + 2 * d * LABELS
            + 2 * LABELS**2
            + model["layers"] * 10 * d * d
        )
    else:
        x, y, z = model["arc_width"], model["label_width"], model.get("sibling_width", 0)
        expected = 2 * 1024 * (x + y) + x * x + y * y * LABELS + 3 * 1024 * z + z**3
    settings = nlp.get_pipe("arc_parser").model.shims[0].settings | {"upos_width": 0}
    with torch.device("meta"):
        network = ParserNetwork(**settings, n_in=1024, n_labels=LABELS)
    # The formulas leave out biases.
    assert sum(weights.numel() for weights in network.scorer.parameters()) == pytest.approx(
        expected, rel=0.015
    )
    assert expected / 1e6 == pytest.approx(millions, rel=0.025)


def test_the_comparison_prints_a_table_and_resumes(tmp_path):
    for split in ("train", "dev", "test"):
        shutil.copy(SAMPLE, tmp_path / f"{split}.conllu")
    command = [
        sys.executable,
        REPOSITORY / "benchmarks/compare.py",
        tmp_path,
        tmp_path,
        "--systems",
        "comparison/arcs-1",
    ]
    first = subprocess.run(
        [*command, "--training.max_steps", "1"], capture_output=True, text=True, check=True
    )
    oracle = [float(value) for value in first.stdout.splitlines()[-1].split("|")[-2].split("/")]
    assert (len(oracle), oracle[-1]) == (5, pytest.approx(100, abs=1))
    assert oracle == sorted(oracle)
    (tmp_path / "train.conllu").unlink()
    assert subprocess.run(command, capture_output=True, text=True).stdout == first.stdout


def test_the_files_are_what_the_table_of_systems_gives():
    built = dict(runpy.run_path(str(CONFIGS / "build.py"))["build_all"]())
    assert {path: path.read_text() for path in CONFIGS.glob("*/*.cfg")} == built


@pytest.mark.parametrize(
    "path", sorted(CONFIGS.glob("*/splitting.cfg")), ids=lambda path: path.parent.name
)
def test_the_splitter_alone_learns_where_sentences_end(path, tmp_path):
    """The treebank has no punctuation to cut at."""
    sentences = [without_final_stop(sentence) for sentence in read_sentences(SAMPLE)]
    write_sentences([replace(own, comments=[]) for own in sentences], data := tmp_path / "a.conllu")
    config = load_config(path, overrides={"paths.train": str(data), "paths.dev": str(data)})
    config["components"]["eud_tree_splitter"]["model"]["tok2vec"] = SMALL_ENCODER
    nlp = init_nlp(config)
    [corpus] = resolve_dot_names(nlp.config.interpolate(), ["corpora.train"])
    examples, optimizer = list(corpus(nlp)), Adam(0.003)
    for _ in range(25):
        nlp.update(examples, sgd=optimizer, exclude=["eud_tree_splitter"])
    doc = nlp("The baker kneads the dough She wanted to sing and dance")
    assert [sentence[0].text for sentence in doc.sents] == ["The", "She"]
