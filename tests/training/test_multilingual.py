"""One network for an English treebank with graphs, a German one without, and a helper."""

import json
import lzma
import shutil
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
import spacy
import torch
from helpers import REPOSITORY, SAMPLE, case, edges_of, table, tree_of

from spacy_arcparse.cli import main
from spacy_arcparse.errors import InputError, PipelineError
from spacy_arcparse.eud.templates import CARRIED_OVER, with_parts
from spacy_arcparse.eud.tree import Slot, Tree, Word
from spacy_arcparse.nn.tags import TagPartsClassifier
from spacy_arcparse.pipeline.splitter.tags import TagSet
from spacy_arcparse.pretrained.overlays import assembled, write_overlay
from spacy_arcparse.training.corpus import count_words, make_example
from spacy_arcparse.training.losses.splitter import tag_loss
from spacy_arcparse.training.mixture import create_treebank_mixture, read_split
from spacy_arcparse.treebank.reader import parse_sentence
from spacy_arcparse.treebank.universal import as_universal

CONFIG = REPOSITORY / "configs" / "multilingual.cfg"
GERMAN = """\
# text = Im Schuppen rostet sein Spaten.
1-2 Im _ _ _ _ _ _ _ _
1 In in ADP APPR _ 3 case _ _
2 dem der DET ART Case=Dat 3 det _ _
3 Schuppen Schuppen NOUN NOMEN Case=Dat 4 obl _ _
4 rostet rosten VERB VVFIN Mood=Ind 0 root _ _
5 sein sein DET PPOSAT Case=Nom|Gender[psor]=Masc 6 det:eigen _ _
6 Spaten Spaten NOUN NOMEN Case=Nom 4 nsubj _ SpaceAfter=No
7 . . PUNCT $. _ 4 punct _ _

"""
GERMAN = GERMAN.partition("\n")[0] + "\n" + GERMAN.partition("\n")[2].replace(" ", "\t")
GERMAN_TEXT, ENGLISH_TEXT = "Im Schuppen rostet sein Spaten.", "The baker kneads the dough."


def training_arguments(treebanks, transformer, output, steps):
    settings = {
        "paths.train": treebanks,
        "paths.dev": treebanks,
        "vars.transformer": transformer,
        "vars.layers": "[1,2]",
        "vars.adapter_rank": 0,
        "components.tok2vec.model.width": 48,
        "components.tok2vec.model.depth": 1,
        "components.tok2vec.model.hash_rows": 2000,
        "components.tok2vec.model.dropout": 0.0,
        "components.tok2vec.model.adapted_layers": 1,
        "components.arc_parser.model.projection_width": 24,
        "components.arc_parser.model.arc_width": 24,
        "components.eud_tree_splitter.model.width": 24,
        "corpora.train.even_words": 200,
        "corpora.train.universal_share": 0.5,
        "corpora.train.max_sentences": 1,
        "training.batcher.words": 80,
        "training.max_epochs": 0,
        "training.max_steps": steps,
        "training.optimizer.learn_rate": 0.01,
    }
    pairs = ((f"--{key}", str(value)) for key, value in settings.items())
    return ["train", str(CONFIG), "--output", str(output), *(part for p in pairs for part in p)]


@pytest.fixture(scope="module")
def treebanks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("treebanks")
    texts = {"en": SAMPLE.read_text(), "de_own": GERMAN * 3, "es": case("01").read_text()}
    for name, text in texts.items():
        (folder / name).mkdir()
        for split in ["train"] if name == "es" else ["train", "dev"]:
            (folder / name / f"{split}.conllu").write_text(text)
        source = {"name": name, "license": "CC0-1.0" if name == "es" else "MIT"}
        (folder / name / "source.json").write_text(json.dumps(source))
    return folder


@pytest.fixture(scope="module")
def built(tmp_path_factory, treebanks, tiny_bert):
    output = tmp_path_factory.mktemp("multilingual")
    main(training_arguments(treebanks, tiny_bert, output, steps=150))
    main(["specialize", str(output / "model-last"), str(treebanks), str(output / "pipelines")])
    return output


def test_small_treebanks_are_repeated_and_large_ones_read_whole(treebanks):
    sizes = {name: count_words(read_split(treebanks / name, "train")) for name in ("en", "de_own")}
    words, texts = Counter(), Counter()
    for name, run in create_treebank_mixture(treebanks, even_words=100).runs():
        words[name] += count_words(run)
        texts[name, str(run[0])] += 1
    assert sizes["de_own"] < 100 < sizes["en"]
    assert 0 <= words["de_own"] - (100 * sizes["de_own"]) ** 0.5 < 20
    assert words["en"] == sizes["en"]
    assert max(count for (name, _), count in texts.items() if name == "en") == 1


def test_a_universal_sentence_keeps_markers_and_loses_subtypes():
    text = "1 a a NOUN N Case=Gen|Typo=Yes 0 root 0:root _\n2 b b X _ _ 1 obl:arg 1:obl:arg:v:loc _"
    rows = as_universal(parse_sentence(text.replace(" ", "\t"), "test"), {"arg"}).rows
    assert (rows[0].xpos, rows[0].feats) == ("_", "Case=Gen")
    assert (rows[1].deprel, rows[1].deps) == ("obl", "1:obl:v:loc")


def test_a_tag_scores_the_sum_of_its_parts():
    torch.manual_seed(0)
    parts = [[0, 3], [], [1, 2, 3], [4]]
    module, words = TagPartsClassifier(n_in=3, n_tags=4, n_parts=5, parts=parts), torch.randn(6, 3)
    torch.nn.init.normal_(module.bias)
    expected = torch.stack([module.parts(words)[:, own].sum(dim=1) for own in parts], 1)
    for is_train in (True, False):
        assert torch.allclose(
            module.train(is_train).score_tags(words), expected + module.bias, atol=1e-6
        )
    among = torch.tensor([2, 1])
    assert torch.allclose(
        module.score_some_tags(words, among), (expected + module.bias)[:, among], atol=1e-6
    )


def test_relations_that_come_to_the_same_share_their_probability():
    templates = ["{rel}", "{rel}:{marker}:{case}", "{rel}:{marker}", "conj:en>obl:{word}:gen"]
    carried = [with_parts(template, CARRIED_OVER) for template in templates]
    assert carried == ["{rel}", "{rel}:{marker}", "{rel}:{marker}", "conj>obl:{word}"]
    logits = torch.tensor([[0.4, 0.3, 0.2, 0.1]]).log()
    assert TagSet(carried).decode(logits.numpy()) == (["{rel}:{marker}"], [pytest.approx(0.5)])
    assert tag_loss(TagSet(carried), logits, ["{rel}:{marker}"]) == pytest.approx(-np.log(0.5))


def test_each_pipeline_has_its_own_words_lemmas_and_labels(built):
    assert sorted(path.name for path in (built / "pipelines").iterdir()) == ["de_own", "en", "xx"]
    german, english = (spacy.load(built / "pipelines" / name) for name in ("de_own", "en"))
    assert (german.lang, german.meta["name"], english.lang) == ("de", "arcparse_own", "en")
    assert german.meta["license"] == "CC0-1.0 AND MIT"  # the helper's too
    doc = german(GERMAN_TEXT)
    assert [(t._.form, t.lemma_, t.tag_, t.dep_) for t in doc] == [
        (row[1], row[2], row[4], row[7].replace("root", "ROOT")) for row in table(GERMAN)
    ]
    assert ("Spaten", "sein", "det:eigen") in edges_of(doc)
    assert "det:eigen" in set(german.get_pipe("arc_parser").labels) - set(
        english.get_pipe("arc_parser").labels
    )
    assert not {"det:eigen", "NOMEN"} & {x for t in english(GERMAN_TEXT) for x in (t.dep_, t.tag_)}
    assert {token.dep_ for token in german(ENGLISH_TEXT)} <= {*german.pipe_labels["arc_parser"]}
    assert set(german.get_pipe("arc_parser").cfg["calibration"]) == {"head", "dep"}


def test_carried_over_graphs_are_calibrated_on_the_treebanks_that_have_graphs(
    built, treebanks, arcparse, tmp_path
):
    def calibration(folder):
        return spacy.load(folder / "de_own").get_pipe("eud_tree_splitter").cfg["calibration"]

    assert calibration(built / "pipelines") == {}  # one treebank cannot be held out
    shutil.copytree(treebanks, two := tmp_path / "treebanks")
    shutil.copy(SAMPLE, two / "es" / "train.conllu")
    output = tmp_path / "out"
    assert arcparse("specialize", built / "model-last", two, output, "--only", "de_own").code == 0
    fitted = calibration(output)
    assert len(fitted["basic"]) == 2
    assert arcparse("calibrate", output / "de_own", two / "de_own" / "dev.conllu").code == 0
    assert calibration(output) == fitted


def test_a_conjunct_is_a_root_only_where_the_treebank_says_so(built):
    tree = Tree.of([Word("Sing", "", "", 0, "root"), Word("dance", "", "", 1, "conj")])
    split = [{2: Slot(1, "{rel}")}, {}, {2: Slot(0, "root")}, {}]
    splitter = spacy.load(built / "pipelines" / "de_own").get_pipe("eud_tree_splitter")
    predicted = split, tree, np.ones(2)
    assert [arc[:3] for arc in splitter._collator.arcs(*predicted)] == [(1, 2, "conj")]
    text = "1 Sing _ _ _ _ 0 root 0:root _\n2 dance _ _ _ _ 1 conj 0:root|1:conj _"
    shown = make_example(splitter.vocab, [parse_sentence(text.replace(" ", "\t"), "test")])
    splitter.narrow("de_own", [shown])
    assert {arc[:3] for arc in splitter._collator.arcs(*predicted)} == {
        (1, 2, "conj"),
        (0, 2, "root"),
    }


def test_xx_has_universal_labels_alone(built):
    doc = spacy.load(built / "pipelines" / "xx")(f"{GERMAN_TEXT} {ENGLISH_TEXT}")
    assert doc[0].text == "Im"
    assert all(token.pos_ and not token.tag_ and not token.lemma_ for token in doc)
    assert not any(":" in token.dep_ or "psor" in str(token.morph) for token in doc)


def test_a_foreign_label_is_admitted_when_it_is_added(built):
    parser = spacy.load(built / "pipelines" / "en").get_pipe("arc_parser")
    assert [parser.add_label("det:eigen"), parser.add_label("det:eigen")] == [1, 0]
    assert "det:eigen" in parser.labels


def test_the_encoder_is_told_the_treebank(built):
    folder, key = built / "pipelines" / "en", "components.tok2vec.model.treebank"
    own, other = (spacy.load(folder, config={key: name})("Dogs.").tensor for name in ("en", "es"))
    assert not np.allclose(own, other, atol=0.01)
    with pytest.raises(PipelineError, match="no treebank 'fr', only: xx, de_own, en, es"):
        spacy.load(folder, config={key: "fr"})("Dogs.")


def test_an_overlay_leaves_out_the_network_and_restores_the_pipeline(built, tmp_path):
    base, german = built / "pipelines" / "xx", built / "pipelines" / "de_own"
    write_overlay(german, base, overlay := tmp_path / "de.zip")
    for shared in ("tok2vec", "arc_parser", "eud_tree_splitter"):
        assert f"{shared}/model".encode() not in overlay.read_bytes()
    with assembled(base, overlay) as whole:
        nlp = spacy.load(whole)
    assert nlp.to_bytes() == spacy.load(german).to_bytes()
    host = spacy.blank("de")  # a sourced pipe saves its encoder, which must stay German
    host.add_pipe("arc_parser", source=nlp)
    host.to_disk(tmp_path / "host")
    copied = spacy.load(tmp_path / "host")(nlp.make_doc(GERMAN_TEXT))
    assert [t._.head_confidence for t in copied] == [t._.head_confidence for t in nlp(GERMAN_TEXT)]
    overlay.write_bytes(overlay.read_bytes()[:-30])
    with pytest.raises(PipelineError, match="de.zip is damaged"), assembled(base, overlay):
        pass


def test_adapting_xx_teaches_words_lemmas_and_tags(built, treebanks, arcparse, tmp_path):
    model = ["--model", built / "pipelines" / "xx", "--lang", "de", "--epochs", 2]
    arguments = [treebanks / "de_own" / "train.conllu", tmp_path / "de", "--learn-rate", 0.003]
    assert arcparse("adapt", *arguments, *model).code == 0
    nlp = spacy.load(tmp_path / "de")
    assert (nlp.lang, nlp.meta["lang"]) == ("de", "de")
    found = [(t._.form, t.lemma_, t.tag_, t.dep_) for t in nlp(GERMAN_TEXT)]
    assert found[1] == ("dem", "der", "ART", "det")
    assert found[4] == ("sein", "sein", "PPOSAT", "det:eigen")
    result = arcparse("adapt", *arguments, "--force", *model[:2], "--lang", "qq")
    assert (result.code, "qq" in result.err) == (1, True)


def test_adapters_start_from_the_trained_network(built, treebanks, tiny_bert, arcparse, tmp_path):
    start = ["--start-from", built / "model-last"]
    arguments = training_arguments(treebanks, tiny_bert, tmp_path, steps=2)
    slow = ["--training.optimizer.learn_rate", 1e-6, "--vars.adapter_rank", 2]
    assert arcparse(*arguments, *start, *slow).code == 0
    before, after = (spacy.load(folder / "model-last") for folder in (built, tmp_path))
    assert tree_of(after(ENGLISH_TEXT)) == tree_of(before(ENGLISH_TEXT))
    result = arcparse(*arguments, *start, "--components.tok2vec.model.width", 16)
    assert (result.code, "its tok2vec has other sizes" in result.err) == (1, True)


def test_bad_input_is_told(built, treebanks, model_dir, arcparse, tmp_path):
    network, output = built / "model-last", tmp_path / "out"
    shutil.copytree(treebanks, changed := tmp_path / "changed")
    shutil.copytree(treebanks / "en", changed / "fr")
    (changed / "en" / "train.conllu").write_text("1\tDogs\n")
    for cause, arguments in {
        "not trained on several treebanks": [model_dir, treebanks, output],
        "no subfolder with a dev.conllu": [network, tmp_path, output],
        "es: there is no dev.conllu": [network, treebanks, output, "--only", "es"],
        "did not learn the treebank 'fr'": [network, changed, output, "--only", "fr"],
        "train.conllu:1: ": [network, changed, output, "--only", "en"],
    }.items():
        result = arcparse("specialize", *arguments)
        assert (result.code, cause in result.err) == (1, True)
    assert not list(output.glob("*"))
    (changed / "fr").rename(changed / "xx")
    with pytest.raises(InputError, match="kept for the universal pipeline"):
        create_treebank_mixture(changed).names()


def test_a_list_is_fetched_from_an_unpacked_release(tmp_path):
    release, output = tmp_path / "ud", tmp_path / "out"
    for treebank in ("UD_German-GSD", "UD_Spanish-GSD"):
        (release / treebank).mkdir(parents=True)
    for split in ("train", "test"):
        (release / f"UD_German-GSD/de_gsd-ud-{split}.conllu").write_text(GERMAN * 20)
    spanish = case("01").read_bytes()
    (release / "UD_Spanish-GSD/es_gsd-ud-train.conllu.xz").write_bytes(lzma.compress(spanish))
    (listed := tmp_path / "list.yml").write_text(
        "de: {treebank: German-GSD, licence: MIT}\n"
        "es: {treebank: Spanish-GSD, licence: MIT, helper: true, release: r2.9}\n"
    )
    command = [sys.executable, REPOSITORY / "scripts/fetch_list.py", listed, release, "r1", output]
    subprocess.run(command, check=True)
    assert (output / "de/train.conllu").read_text() == GERMAN * 18
    assert (output / "de/dev.conllu").read_text() == GERMAN * 2
    assert [file.read_bytes() for file in output.glob("es/*.conllu")] == [spanish]
    assert json.loads((output / "es/source.json").read_text())["name"] == "UD Spanish-GSD r2.9"
    listed.write_text("de: {treebank: German-GSD, licence: MIT}\n")
    assert "does not list this" in subprocess.run(command, capture_output=True, text=True).stderr
