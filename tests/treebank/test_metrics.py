import io
import json
import random
import runpy

import pytest
from helpers import SAMPLE, SHARED, case, needs_treebanks, random_tree
from udtools import udeval


def random_analysis(rng, text):
    """Random sentences, tokens, multiword tokens, tags, trees and graphs over one text."""
    blocks = []
    while text:
        tokens = []
        while text and (not tokens or rng.random() < 0.8):
            size = rng.choice([1, 2, 2, 2])
            tokens.append(
                (
                    text[:size],
                    rng.choices("abA", k=rng.randint(2, 3))
                    if rng.random() < 0.3
                    else [text[:size]],
                )
            )
            text = text[size:]
        heads = random_tree(rng, sum(len(words) for _, words in tokens))
        lines, word = [], 0
        for surface, words in tokens:
            if len(words) > 1:
                lines.append(f"{word + 1}-{word + len(words)}\t{surface}" + "\t_" * 8)
            for form in words:
                head, word = heads[word], word + 1
                label = rng.choice(["obl", "obl:in", "obj"])
                deps = "|".join(sorted({f"{head}:{label}", f"{rng.choice([head, 0])}:obl:at"}))
                tags = (
                    rng.choice("ab_"),
                    rng.choice(["X", "NOUN"]),
                    "_",
                    rng.choice(["_", "Typo=Yes", "Case=Gen"]),
                )
                lines.append("\t".join([str(word), form, *tags, str(head), label, deps, "_"]))
        blocks.append("\n".join(lines) + "\n\n")
    return "".join(blocks)


@pytest.mark.parametrize("seed", range(25))
def test_scores_equal_the_official_ones(arcparse, tmp_path, seed):
    rng = random.Random(seed)
    text = "".join(rng.choices("ab", k=120))
    files = {name: random_analysis(rng, text) for name in ("gold", "system")}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    official = udeval.evaluate(
        *(udeval.load_conllu(io.StringIO(content), name, {}) for name, content in files.items())
    )
    ours = json.loads(arcparse("evaluate", tmp_path / "gold", tmp_path / "system", "--json").out)
    assert len(ours) == 10
    assert ours == {name: round(100 * official[name].f1, 2) for name in ours}


@needs_treebanks
def test_empty_nodes_are_scored_as_the_referee_does(arcparse, tmp_path):
    gold, system = SHARED / "ud/r2.7/et_ewt-ud-dev.conllu", tmp_path / "system.conllu"
    arcparse("oracle", gold, "--split", "paper", "--output", system)
    expected = runpy.run_path(str(SHARED / "tools/score.py"))["score"](gold, system)
    assert expected["ELAS"] < 100
    assert json.loads(arcparse("evaluate", gold, system, "--json").out) == expected


def test_texts_that_differ_are_refused_with_both_lines(arcparse, tmp_path):
    other = tmp_path / "other.conllu"
    other.write_text("# one more line\n" + case("00").read_text().replace("4\tshape", "4\tshake"))
    for command in ("evaluate", "analyze"):
        result = arcparse(command, case("00"), other)
        assert (
            result.err == f"{other}:14: the texts differ: 'shake' here, 'shape' at {case('00')}:13"
        )


def test_punctuation_can_be_left_out(arcparse, tmp_path):
    other = tmp_path / "other.conllu"
    other.write_text(SAMPLE.read_text().replace("\tpunct\t", "\tdep\t"))
    assert json.loads(arcparse("evaluate", SAMPLE, other, "--json").out)["LAS"] < 90
    assert (
        json.loads(arcparse("evaluate", SAMPLE, other, "--json", "--no-punctuation").out)["LAS"]
        == 100
    )
