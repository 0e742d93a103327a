import json
import re
from xml.etree import ElementTree

import pytest
from helpers import SAMPLE, case
from scipy import stats

from spacy_arcparse import read_conllu, render

HOSTILE = "<script>alert(1)</script>&$\\x{$\x01"
LEGEND = ["tree", "only in the graph", "relabelled in the graph"]


def texts(svg):
    """Where each text stands."""
    nodes = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return [(node.text, float(node.get("x")), float(node.get("y"))) for node in nodes]


def test_the_tree_is_above_the_words_and_further_edges_below(vocab):
    doc = list(read_conllu(case("00"), vocab))[1]
    (sent_id, _, _), *drawn = texts(render(doc, format="svg"))
    drawn, legend = drawn[:-3], [text for text, _, _ in drawn[-3:]]
    assert (sent_id, legend) == ("clean-2", LEGEND)
    [baseline] = [y for text, _, y in drawn if text == "Bakers"]
    assert sorted(text for text, _, y in drawn if y < baseline) == [
        "cc",
        "conj",
        "nsubj",
        "obj",
        "punct",
        "root",
    ]
    assert sorted(text for text, _, y in drawn if y > baseline and text.islower()) == [
        "conj:and",
        "nsubj",
        "obj",
    ]
    assert render(doc)._repr_html_().count("<svg") == 2  # the legend and the sentence


def test_empty_nodes_spans_and_right_to_left_text(vocab):
    [doc] = read_conllu(case("02a"), vocab, sentences_per_doc=2)
    assert "[chew]" in render(doc)
    assert "[chew]" not in render(list(doc.sents)[1])
    arabic = list(read_conllu(case("10"), vocab))[2]
    places = {text: x for text, x, _ in texts(render(arabic, format="svg"))}
    assert places[arabic[0].text] > places[arabic[1].text]


def test_words_stay_text_in_every_page(arcparse, tmp_path):
    gold, system = tmp_path / "gold.conllu", tmp_path / "<script>.conllu"
    gold.write_text(
        SAMPLE.read_text()
        .replace("baker", HOSTILE)
        .replace("NOUN", HOSTILE)
        .replace("\tobj\t", f"\t{HOSTILE}\t")
    )
    system.write_text(gold.read_text().replace("\tnsubj\t", f"\t{HOSTILE}\t"))
    for page in (arcparse("render", gold).out, arcparse("analyze", gold, gold, system).out):
        assert "&lt;script&gt;" in page
        assert "<script" not in page
        assert not re.search(r'(src|href)="(?!data:)', page)
    arcparse("render", gold, "--output", tmp_path / "out.svg")
    assert any(
        text and text.startswith("<script>")
        for text, _, _ in texts((tmp_path / "out.svg").read_text())
    )


def test_the_analysis_counts_and_tests_errors(arcparse, tmp_path):
    worse = tmp_path / "worse.conllu"
    worse.write_text(
        SAMPLE.read_text().replace("\tdet\t", "\tamod\t").replace(":nsubj:xsubj", ":obj")
    )
    numbers = json.loads(arcparse("analyze", SAMPLE, worse, SAMPLE, "--json").out)
    determiners = SAMPLE.read_text().count("\tdet\t")
    by_relation = numbers["errors_by"]["relation"]
    assert by_relation["det"]["error_rate"] == {"worse": 100, "sample": 0}
    assert by_relation["det"]["kruskal_wallis"]["p"] == pytest.approx(
        stats.kruskal([1] * determiners, [0] * determiners).pvalue
    )
    assert by_relation["iobj"]["mann_whitney"] == [
        {"systems": ["worse", "sample"], "p": None, "note": "too few words"}
    ]
    assert numbers["confusion"]["worse"]["det"] == {"amod": determiners}
    assert numbers["differing_words"][0]["word"] == "the"
    [bootstrap] = numbers["bootstrap"]
    assert bootstrap["las_difference"] == pytest.approx(
        numbers["scores"]["worse"]["LAS"] - 100, abs=0.01
    )
    assert bootstrap["p"] < 0.01
    kinds = numbers["enhancements"]["worse"]
    assert (
        kinds["control"]["recall"],
        kinds["relative clauses"]["f1"],
        kinds["empty nodes"]["gold"],
    ) == (0, 100, 3)
    for groups in numbers["errors_by"].values():
        assert sum(group["words"] for group in groups.values()) == numbers["words"]
