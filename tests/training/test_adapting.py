import re
import shutil
from collections import Counter

import numpy as np
import pytest
import spacy
import torch
from helpers import SAMPLE, case, edges_of, table, tree_of

from spacy_arcparse import load, read_conllu
from spacy_arcparse.arrays import UNKNOWN
from spacy_arcparse.files.conllu import read_sentences
from spacy_arcparse.nn.losses import anchored_cross_entropy
from spacy_arcparse.training.corrections import has_stale_graph


@pytest.fixture
def treebank(tmp_path):
    """A quarter of the sample, with a new relation, enhanced label, tag and lemma."""
    text = "".join(
        f"{sentence}\n\n"
        for sentence in SAMPLE.read_text(encoding="utf-8").split("\n\n")
        if re.search(" at dusk| at night|because of|the lake|the mill |a sack", sentence)
    )
    text = re.sub(r"\tobl\t(\d):obl:at", r"\tobl:time\t\1:obl:time:at", text)
    text = text.replace("dusk\tdusk\tNOUN\tNN", "dusk\ttwilight\tNOUN\tNNT")
    path = tmp_path / "my $1 times.conllu"
    path.write_text(re.sub("(bay.*3:obj)", r"\1:path", text), encoding="utf-8")
    return path


def test_new_labels_come_out_and_so_do_the_old(arcparse, treebank, tmp_path):
    assert arcparse("adapt", treebank, tmp_path / "new").code == 0
    nlp, adapted = load(), spacy.load(tmp_path / "new")
    doc = adapted("The ferry crossed the bay at dusk.")
    assert (doc[6].dep_, doc[6].tag_, doc[6].lemma_) == ("obl:time", "NNT", "twilight")
    assert doc[4]._.enhanced_heads == [(doc[2], "obj:path")]
    for gold in read_conllu(treebank, nlp.vocab):
        doc = adapted(gold.text)
        assert (tree_of(doc), edges_of(doc)) == (tree_of(gold), edges_of(gold))
        assert [(t.lemma_, t.tag_) for t in doc] == [(t.lemma_, t.tag_) for t in gold]

    seen = {doc.text for doc in read_conllu(treebank, nlp.vocab)}
    others = [doc for doc in read_conllu(SAMPLE, nlp.vocab) if doc.text not in seen]
    before, after = (
        [
            gold.dep_
            for doc in others
            for gold, token in zip(doc, own(doc.text), strict=True)
            if (gold.head.i, gold.dep_) == (token.head.i, token.dep_)
        ]
        for own in (nlp, adapted)
    )
    assert len(after) > 0.95 * len(before) > 100
    assert set(after) >= {label for label, count in Counter(before).items() if count > 1}


def test_other_pipes_stay_and_trees_alone_suffice(arcparse, tmp_path):
    nlp, source = load(), load()
    source.add_pipe("textcat").add_label("a")
    source.get_pipe("textcat").add_label("b")
    source.get_pipe("textcat").initialize(
        lambda: [spacy.training.Example(*[source.make_doc("a")] * 2)]
    )
    source.to_disk(tmp_path / "model")
    rows = table(case("00").read_text(encoding="utf-8"))
    trees = "".join(
        "\n" * (row[0] == "1") + "\t".join([*row[:2], *"____", *row[6:8], "_", "_\n"])
        for row in rows
    )
    (tmp_path / "trees.conllu").write_text(trees.lstrip() + "\n")
    options = ["--model", tmp_path / "model", "--epochs", 1, "--force"]
    assert arcparse("adapt", tmp_path / "trees.conllu", tmp_path / "model", *options).code == 0
    adapted, text = spacy.load(tmp_path / "model"), "She wanted to sing and dance."
    assert adapted(text).cats == source(text).cats
    assert adapted.get_pipe("treebank_tagger").labels == nlp.get_pipe("treebank_tagger").labels
    assert edges_of(adapted(text)) == edges_of(nlp(text))


def test_bad_input_leaves_nothing(arcparse, model_dir, tmp_path):
    spacy.blank("en").to_disk(blank := tmp_path / "blank")
    for treebank, model, cause in [
        (case("12a"), model_dir, "12a_basic_cycle.conllu:"),
        (case("08b"), model_dir, "no word has a HEAD"),
        (tmp_path / "nothing", model_dir, "No such file"),
        (SAMPLE, blank, "none of spacy_arcparse's pipes"),
    ]:
        result = arcparse("adapt", treebank, tmp_path / "new", "--model", model)
        assert (result.code, cause in result.err) == (1, True)
    assert "exists already" in arcparse("adapt", SAMPLE, blank).err
    shutil.rmtree(blank)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["01", "14a"])
def test_multiword_tokens_and_odd_spacing_are_read(arcparse, model_dir, tmp_path, name):
    options = ["--model", model_dir, "--epochs", 1]
    assert arcparse("adapt", case(name), tmp_path / "new", *options).code == 0
    labels = {token.dep_ for doc in read_conllu(case(name), spacy.Vocab()) for token in doc}
    assert labels <= set(spacy.load(tmp_path / "new").get_pipe("arc_parser").labels)


def test_a_corrected_tree_is_not_undone_by_its_old_graph(arcparse, tmp_path):
    (tmp_path / "own.txt").write_text(
        "".join(f"Use ¼ teaspoon {food}\n\n" for food in ("milk", "rice", "salt"))
    )
    rows = [line.split("\t") for line in arcparse("parse", tmp_path / "own.txt").out.split("\n")]
    for row in (row for row in rows if row[1:2] == ["¼"]):
        assert row[6:8] != ["4", "nummod"]
        row[3:8] = "NUM", "CD", "NumForm=Digit|NumType=Frac", "4", "nummod"
    (tmp_path / "own.conllu").write_text("\n".join(map("\t".join, rows)))
    result = arcparse("adapt", tmp_path / "own.conllu", tmp_path / "new", "--epochs", 1)
    assert "DEPS does not follow the tree in 3 sentences" in result.err
    assert re.search(
        r"LAS on the training sentences.*: \d\d[.]\d\d before, 100.00 after", result.out
    )
    doc = load(tmp_path / "new")("Use ¼ teaspoon salt")
    assert (doc[1].dep_, doc[1]._.enhanced_heads) == ("nummod", [(doc[3], "nummod")])
    assert tree_of(load(str(tmp_path / "new"))(doc.text)) == tree_of(doc)


@pytest.mark.parametrize("path", [SAMPLE, case("00"), case("02a")], ids=lambda path: path.stem)
def test_a_sound_graph_is_not_stale(path):
    assert not any(has_stale_graph(sentence, sentence) for sentence in read_sentences(path))


def test_las_is_told_on_a_dev_file_or_on_a_held_out_part(arcparse, model_dir, tmp_path):
    (tmp_path / "many.conllu").write_bytes(SAMPLE.read_bytes() * 4)
    command = (
        "adapt",
        tmp_path / "many.conllu",
        tmp_path / "new",
        "--model",
        model_dir,
        "--force",
        "--epochs",
        1,
    )
    assert "LAS on held-out sentences" in arcparse(*command).out
    assert f"LAS on {case('00')} (10 words)" in arcparse(*command, "--dev", case("00")).out


def test_only_a_wrong_answer_moves_an_anchored_model():
    earlier = torch.tensor([[2.0, 0.0], [2.0, 0.0], [0.0, 1.0]])
    logits = earlier.clone().requires_grad_()
    anchored_cross_entropy(logits, earlier.numpy(), np.array([0, 1, UNKNOWN]), hold=3.0).backward()
    assert (logits.grad.abs().sum(dim=1) > 1e-6).tolist() == [False, True, False]
