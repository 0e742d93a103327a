import json
import re
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest
import spacy
import srsly
import torch
from helpers import REPOSITORY, SAMPLE, case, examples_of, small_pipeline
from spacy.cli import app
from spacy.cli.debug_config import debug_config
from spacy.cli.evaluate import evaluate
from spacy.cli.train import train
from spacy.tokens import Doc
from spacy.training import Example
from typer.testing import CliRunner

from spacy_arcparse import InputError
from spacy_arcparse.cli.options import unquoted
from spacy_arcparse.pipeline.scorers import score_graphs, score_trees
from spacy_arcparse.runtime.network import needs_torch
from spacy_arcparse.training.batcher import batch_by_length
from spacy_arcparse.training.corpus import create_conllu_corpus
from spacy_arcparse.training.optimizer import create_adamw

FAST = REPOSITORY / "configs" / "fast.cfg"


def train_briefly(output, path, **changes):
    overrides = {
        "paths.train": str(path),
        "paths.dev": str(path),
        "components.tok2vec.model.width": 16,
        "components.tok2vec.model.embed_width": 4,
        "corpora.train.min_words": 50,
        "training.max_epochs": 4,
    }
    train(FAST, output, overrides=overrides | changes)
    return spacy.load(output / "model-last")


def run_optimizer(steps, name="W", **settings):
    """The weights after each step on a constant gradient, where Adam moves by its rate."""
    optimizer = create_adamw(total_steps=steps, weight_decay=0.0, **settings)
    weights, history = np.zeros((1, 1), "f"), []
    for _ in range(steps + 1):
        optimizer((0, name), weights, np.ones((1, 1), "f"))
        optimizer.step_schedules()
        history.append(weights.item())
    return np.array(history)


def test_the_optimizer_equals_torchs_adamw():
    rng = np.random.default_rng(0)
    weights = rng.normal(size=(3, 4)).astype("f")
    parameter = torch.nn.Parameter(torch.tensor(weights))
    ours, theirs = (
        create_adamw(0.1),
        torch.optim.AdamW([parameter], 0.1, (0.9, 0.98), weight_decay=0.05),
    )
    for scale in (5, 0.01, 1):
        gradient = (rng.normal(size=(3, 4)) * scale).astype("f")
        parameter.grad = torch.tensor(gradient)
        torch.nn.utils.clip_grad_norm_(parameter, 1.0)
        theirs.step()
        ours((0, "W"), weights, gradient)
        assert not gradient.any()
    np.testing.assert_allclose(weights, parameter.detach(), atol=1e-5)


@pytest.mark.parametrize("shape", [(4, 9), (9, 4)])
def test_an_orthogonal_step_is_as_long_in_each_direction_of_the_gradient(shape):
    left, _, right = np.linalg.svd(np.random.default_rng(0).normal(size=shape), full_matrices=False)
    gradient, weights = ((left * [1, 0.3, 0.1, 0.03]) @ right).astype("f"), np.zeros(shape, "f")
    optimizer = create_adamw(1.0, groups={"all": {"pattern": "W", "orthogonal": True}})
    optimizer((0, "W"), weights, gradient)
    by_direction = left.T @ -weights @ right.T / (0.2 * 9**0.5)
    # The step is computed in bfloat16 where the processor has that.
    np.testing.assert_allclose(by_direction, np.diag(by_direction.diagonal()), atol=0.03)
    np.testing.assert_allclose(by_direction.diagonal(), 1, atol=0.35)


def test_groups_have_their_own_rate_and_warm_up():
    settings = {
        "learn_rate": 1.0,
        "warmup": 0.2,
        "groups": {"slow": {"pattern": "^ref", "learn_rate": 0.1, "warmup": 0.5}},
    }
    rest, slow = (
        -np.diff(run_optimizer(98, name, **settings), prepend=0) for name in ("W", "refinement.W")
    )
    assert (rest.argmax(), slow.argmax()) == (19, 49)
    assert (rest.max(), slow.max(), rest[9], rest[59]) == pytest.approx(
        (1, 0.1, 0.5, 0.5), rel=1e-3
    )


def test_the_last_weights_are_the_average():
    plain, averaged = run_optimizer(10), run_optimizer(10, averaging_start=0.5)
    assert averaged[-1] == pytest.approx(plain[6:].mean())


def test_averaging_changes_the_saved_weights(tmp_path):
    def weights(start):
        nlp = train_briefly(tmp_path, SAMPLE, **{"training.optimizer.averaging_start": start})
        return nlp.get_pipe("arc_parser").model.shims[0].body().module.scorer.filter

    assert torch.equal(weights(1.0), weights(1.0))
    assert not torch.equal(weights(1.0), weights(0.25))


def test_pipes_that_the_treebank_cannot_teach_are_left_out(tmp_path, capsys):
    nlp = train_briefly(tmp_path, case("01"))
    assert nlp.pipe_names == ["tok2vec", "treebank_tagger", "arc_parser"]
    assert "no DEPS, so eud_tree_splitter is left out" in capsys.readouterr().out
    assert nlp.config["training"]["max_steps"] == 4


@pytest.mark.parametrize(
    ("name", "message"),
    [("12a", ":12: .*cycle"), ("11b", ":3: .*unreachable"), ("08b", ":3: no word has a HEAD")],
)
def test_a_bad_treebank_is_refused_before_training(tmp_path, name, message, capsys):
    with pytest.raises(SystemExit):
        train_briefly(tmp_path, case(name))
    assert re.search(case(name).name + message, capsys.readouterr().out)
    assert list(tmp_path.iterdir()) == []


def test_the_callback_raises_rather_than_exits():
    paths = {"paths.train": str(case("12a")), "paths.dev": str(SAMPLE)}
    nlp = spacy.util.load_model_from_config(spacy.util.load_config(FAST, paths), auto_fill=True)
    with pytest.raises(InputError, match=r"^\S+12a_basic_cycle.conllu:12: .*cycle"):
        nlp.initialize()


def test_invalid_sentences_can_be_skipped(tmp_path, capsys):
    train_briefly(tmp_path, case("11b"), **{"vars.skip_invalid": True})
    assert "Skipped 1 invalid" in capsys.readouterr().out


def test_no_gold_reaches_the_pipeline_unasked():
    nlp = spacy.blank("en")
    examples = list(create_conllu_corpus(SAMPLE, max_sentences=3)(nlp))
    assert {len(list(example.reference.sents)) for example in examples} == {1, 2, 3}
    for doc in (example.predicted for example in examples):
        assert not any(
            map(doc.has_annotation, ["DEP", "POS", "TAG", "LEMMA", "MORPH", "SENT_START"])
        )
        assert not doc._.enhanced_graph.edges
    given = next(create_conllu_corpus(SAMPLE, gold_upos=True, gold_sentences=True)(nlp)).predicted
    assert (given[1].pos_, given[1].is_sent_start, given.has_annotation("DEP")) == (
        "NOUN",
        False,
        False,
    )


def test_batches_hold_every_item_once():
    items = ["x" * length for length in range(1, 60)]
    batches = list(batch_by_length(items, 100))
    assert sorted(item for batch in batches for item in batch) == items
    assert all(sum(map(len, batch[:-1])) < 100 for batch in batches)


def test_scorers_count_punctuation_and_ignore_subtypes(vocab):
    gold = Doc(vocab, words=["Go", "home", "!"], heads=[0, 0, 0], deps=["ROOT", "obl:to", "punct"])
    found = Doc(vocab, words=["Go", "home", "!"], heads=[0, 0, 1], deps=["ROOT", "obl", "punct"])
    assert score_trees([Example(found, gold)])["dep_las"] == pytest.approx(2 / 3)
    assert score_trees([Example(found, gold)], punctuation=False)["dep_las"] == 1
    gold = examples_of(spacy.blank("en"), case("00"))[1].reference
    found = gold.copy()
    found[3]._.enhanced_heads = [(found[1], "conj:or")]
    assert score_graphs([Example(found, gold)]) == {"euas": 1, "eulas": 1, "elas": 7 / 8}


def test_spacys_commands_work_on_a_trained_pipeline(arcparse, model_dir, tmp_path):
    debug_config(FAST, overrides={"paths.train": str(SAMPLE), "paths.dev": str(SAMPLE)})
    debug_config(model_dir / "config.cfg")
    arcparse("convert", SAMPLE, tmp_path / "dev.spacy")
    scores = evaluate(str(model_dir), tmp_path / "dev.spacy", silent=True)
    assert scores["dep_las"] == scores["elas"] == scores["eud_control"] == 1


def test_the_project_fetches_from_a_git_tag_trains_and_evaluates(tmp_path):
    source, project = tmp_path / "source", tmp_path / "project"
    source.mkdir()
    for split in ("train", "dev", "test"):
        shutil.copy(SAMPLE, source / f"en_ewt-ud-{split}.conllu")
    for command in (
        "init -q",
        "add .",
        "-c user.name=test -c user.email=test@example.org commit -qm data",
        "tag r2.16",
    ):
        subprocess.run(["git", *command.split()], cwd=source, check=True)
    for folder in ("configs", "benchmarks"):
        shutil.copytree(REPOSITORY / folder, project / folder)
    (project / "scripts").mkdir()
    for file in ("project.yml", "scripts/fetch.py"):
        shutil.copy(REPOSITORY / file, project / file)
    variables = [
        "--vars.source",
        source.as_uri(),
        "--vars.overrides",
        " --training.max_steps 1 --corpora.train.min_words 0",
    ]
    for command in ("train", "evaluate"):
        subprocess.run(
            [sys.executable, "-m", "spacy", "project", "run", command, project, *variables],
            check=True,
        )
    scores = json.loads((project / "metrics/English-EWT-r2.16/fast/scores.json").read_text())
    assert (scores["words"]["Words"], scores["trees"]["LAS"]) == (100, 100)
    assert scores["words"]["LAS"] < 100
    assert not needs_torch(spacy.load(project / "training/English-EWT-r2.16/fast/model-best"))


def test_an_update_leaves_no_wrapper_around_the_weights():
    nlp = small_pipeline()
    examples = examples_of(nlp, case("00"))
    nlp.initialize(lambda: examples)
    weights = nlp.get_pipe("arc_parser").model.shims[0].body().module.scorer.filter
    storage, before = weights.untyped_storage(), weights.detach().clone()
    nlp.update(examples)
    assert weights.untyped_storage() is storage
    assert not torch.equal(weights, before)


def test_a_loop_of_ones_own_gets_a_useful_rate_and_can_set_it():
    optimizer = create_adamw(0.004, total_steps=30_000, weight_decay=0.0)
    for rate in (0.0004, 0.02):
        weights = np.zeros((1, 1), "f")
        optimizer((0, "W"), weights, np.ones((1, 1), "f"))
        assert (optimizer.learn_rate, -weights.item()) == pytest.approx((rate, rate), rel=1e-3)
        optimizer.learn_rate = 0.02


@pytest.mark.parametrize("pipe", ["tok2vec", "treebank_tagger", "arc_parser", "eud_tree_splitter"])
def test_debug_model_works(pipe):
    paths = ["--paths.train", str(SAMPLE), "--paths.dev", str(SAMPLE)]
    sizes = ["--corpora.train.min_words", "0", "--components.tok2vec.model.width", "16"]
    result = CliRunner().invoke(app, ["debug", "model", str(FAST), pipe, "-P3", *paths, *sizes])
    assert result.exception is None
    assert "model looks good" in result.output


def test_quoted_paths_in_the_project_survive_windows_splitting():
    commands = srsly.read_yaml(REPOSITORY / "project.yml")["commands"]
    for line in (line for command in commands for line in command["script"] if '"' in line):
        scripts = "scripts/fetch(_list)?|benchmarks/(accuracy|studies|study_tables)"
        assert re.match(f"python (({scripts}).py|-m spacy_arcparse) ", line)
        line = re.sub(r"\$\{.*?\}", "a b", line)
        assert unquoted(shlex.split(line, posix=False)) == shlex.split(line)
