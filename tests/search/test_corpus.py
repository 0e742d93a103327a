"""Parquet, and the commands `search` and `count`."""

import csv
import io
import json
import math
import os
import shutil
import signal
import sys
import threading
from html.parser import HTMLParser

import duckdb
import pandas
import polars
import pyarrow.parquet
import pytest
from helpers import CASES, REPOSITORY, SAMPLE

from spacy_arcparse import Corpus

OBJECTS = "{upos:VERB}=verb >obj {lemma:data}"
HOSTILE = "');DROP/**/VIEW/**/words--<script>\x1b[2J"
DOCUMENTS = {
    ("a", "news"): ["We collect data", "They collect data", "We sell data", "We sell cars"],
    ("b", "mail"): ["I collect data", "I collect stamps"],
    (HOSTILE, "=1+1"): [f"=SUM(A1) eat {HOSTILE}"],
}


def conllu_of(documents):
    lines = []
    for (name, genre), texts in documents.items():
        lines += [f"# newdoc id = {name}", f"# fields = {json.dumps({'genre': genre})}"]
        for number, text in enumerate(texts, 1):
            lines.append(f"# sent_id = {number}")
            parts = ("PRON", "2:nsubj"), ("VERB", "0:root"), ("NOUN", "2:obj")
            for word, (form, (upos, edge)) in enumerate(zip(text.split(), parts, strict=True), 1):
                feats = "Number=Sing" if form in ("I", "data") else "_"
                cells = word, form, form.lower(), upos, "_", feats, *edge.split(":"), edge, "_"
                lines.append("\t".join(map(str, cells)))
            lines.append("")
    return "\n".join([*lines, ""])


@pytest.fixture
def corpus(arcparse, tmp_path):
    (tmp_path / "in.conllu").write_text(conllu_of(DOCUMENTS))
    path = tmp_path / "it's a [corpus]*.parquet"
    assert arcparse("convert", tmp_path / "in.conllu", path).code == 0
    return path


def test_every_readable_case_comes_back_from_parquet(arcparse, tmp_path):
    compared = 0
    for path in (SAMPLE, *CASES.glob("*.conllu")):
        if (direct := arcparse("convert", path, "-")).code == 0:
            assert arcparse("convert", path, tmp_path / "out.parquet").code == 0
            assert arcparse("convert", tmp_path / "out.parquet", "-").out == direct.out, path
            compared += 1
    assert compared > 10


def test_a_corpus_of_format_1_opens_whole(arcparse):
    stored = REPOSITORY / "tests/released/corpus-1.parquet"
    expected = (stored.parent / "e94d193/docs.conllu").read_bytes().decode()
    assert arcparse("convert", stored, "-").out == expected
    assert Corpus(stored).count("{} >> {}")[0]["count"] > 0


def test_other_programs_open_it_as_it_is(corpus, tmp_path):
    path = str(shutil.copy(corpus, tmp_path / "plain.parquet"))
    columns = ["document", "fields", "id", "form", "head", "edges"]
    expected = ["a", '{"genre": "news"}', 3, "data", 2, [{"head": 2, "empty": 0, "label": "obj"}]]
    *cells, edges = pandas.read_parquet(path)[columns].ffill().iloc[2]
    assert [*cells, list(edges)] == expected
    expected[1] = None  # they stand on the document's first word
    assert list(polars.read_parquet(path)[columns].row(2)) == expected
    assert list(duckdb.read_parquet(path).select(*columns).fetchall()[2]) == expected


def test_parse_and_parse_corpus_write_it(arcparse, model_dir, tmp_path):
    (texts := tmp_path / "texts").mkdir()
    (texts / "a.csv").write_text("id,text,genre\nx,The baker kneads the dough.,food\ny,,none\n")
    (texts / "b.txt").write_text("The baker kneads the dough.")
    model = "--model", model_dir
    result = arcparse("parse", texts, "--output", tmp_path / "all.parquet", *model)
    assert result.err == "warning: document y has no words, and is left out\n"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("spacy_arcparse.jobs.folder.has_ray", lambda: False)
        arcparse("parse-corpus", texts, tmp_path / "parsed", "--output-format", "parquet", *model)
    for path in (tmp_path / "all.parquet", tmp_path / "parsed"):
        found = Corpus(path).search("{} >obj {}")
        assert [(hit["match"], hit["document.genre"]) for hit in found] == [
            ("kneads the dough", "food"),
            ("kneads the dough", None),
        ]


def logdice(together, first, second):
    return pytest.approx(14 + math.log2(2 * together / (first + second)), abs=1e-4)


def test_counts_rates_and_logdice(corpus):
    def rows(pattern, *by):
        return [tuple(record.values()) for record in Corpus(corpus).count(pattern, by)]

    def rate(matches, words):
        return pytest.approx(1000 * matches / words, rel=1e-5)

    assert rows(OBJECTS) == [(4, rate(4, 21), None)]
    assert rows("{lemma:none}") == [(0, 0, None)]
    assert rows(OBJECTS, "verb.lemma") == [
        ("collect", 3, rate(3, 21), logdice(3, 4, 4)),
        ("sell", 1, rate(1, 21), logdice(1, 2, 4)),
    ]
    assert rows(OBJECTS, "verb.lemma", "genre") == [
        ("collect", "news", 2, rate(2, 12), logdice(2, 2, 3)),
        ("collect", "mail", 1, rate(1, 6), logdice(1, 2, 1)),
        ("sell", "news", 1, rate(1, 12), logdice(1, 2, 3)),
    ]
    assert rows("{lemma:collect}=v >obj {}=o", "v.form", "o.lemma") == [
        ("collect", "data", 3, rate(3, 21), logdice(3, 4, 4)),
        ("collect", "stamps", 1, rate(1, 21), logdice(1, 4, 1)),
    ]
    assert [row[:2] for row in rows("{upos:NOUN}=n", "n.Number")] == [("Sing", 4), (None, 3)]


def test_count_writes_csv(arcparse, corpus):
    result = arcparse("count", OBJECTS, corpus, "--by", "verb.lemma", "--by", "document")
    assert result.out.splitlines()[:2] == [
        "verb.lemma,document,count,per_thousand,logdice",
        "collect,a,2,166.667,13.6781",
    ]
    for group, advice in [("verb", "write verb.lemma"), ("topic", "document.genre")]:
        assert advice in arcparse("count", OBJECTS, corpus, "--by", group).err


def test_a_concordance_in_each_format(arcparse, corpus, tmp_path):
    pattern = "{}=verb >nsubj {form:I}"
    result = arcparse("search", pattern, corpus, "--limit", 1)
    assert (result.out.strip(), result.err) == ("[I] [collect] data  (b: 1)", "1 match\n")
    records = Corpus(corpus).search(pattern)
    assert pandas.DataFrame(records).iloc[1].to_dict() == {
        **{"document": "b", "sentence": "2", "left": "", "match": "I collect", "right": " stamps"},
        **{
            "ids": [2, 1],
            "verb.form": "collect",
            "verb.lemma": "collect",
            "document.genre": "mail",
        },
    }
    lines = arcparse("search", pattern, corpus, "--output-format", "jsonl").out.splitlines()
    assert list(map(json.loads, lines)) == records
    arcparse("search", pattern, corpus, "--output", tmp_path / "hits.csv")
    assert list(pandas.read_csv(tmp_path / "hits.csv")) == list(records[0])


def test_a_page_says_when_it_has_not_all(arcparse, corpus, monkeypatch):
    monkeypatch.setattr("spacy_arcparse.cli.search._PAGE_MATCHES", 2)
    result = arcparse("search", OBJECTS, corpus, "--output-format", "html")
    assert (result.out.count("<details>"), result.out.count("<div><svg")) == (2, 2)
    assert "the first 2 matches" in result.out and "the first 2 matches" in result.err


def test_text_stays_text(arcparse, corpus):
    pattern = r"{} >nsubj {}=who >obj {form:/'\);DROP.*<script>.*/}"
    assert Corpus(corpus).search("{form:x' OR ''='}") == []
    assert Corpus(corpus).count(pattern, "document")[0]["document"] == HOSTILE
    assert "\x1b" not in arcparse("search", pattern, corpus).out
    for command in (["search"], ["count", "--by", "who.form", "--by", "genre"]):
        table = arcparse(*command, pattern, corpus, "--output-format", "csv").out
        cells = list(csv.reader(io.StringIO(table)))[1]
        assert "'=1+1" in cells and not any(cell.startswith("=") for cell in cells)
    page, tags = HTMLParser(), []
    page.handle_starttag = lambda tag, _: tags.append(tag)
    page.feed(arcparse("search", pattern, corpus, "--output-format", "html").out)
    assert ("mark" in tags, tags.count("script")) == (True, 1)  # that of sorting and filtering


def test_a_treebank_without_graphs_is_searched_by_its_trees(corpus, tmp_path):
    content = conllu_of(DOCUMENTS).replace("\t2:obj\t", "\t_\t").replace("\t2:nsubj\t", "\t_\t")
    (tmp_path / "trees.conllu").write_text(content.replace("\t0:root\t", "\t_\t"))
    assert Corpus(tmp_path / "trees.conllu").search(OBJECTS) == Corpus(corpus).search(OBJECTS)


def test_a_folder_has_each_file_once(corpus, tmp_path):
    shutil.copy(corpus, tmp_path / "in.parquet")
    assert [hit["document"] for hit in Corpus(tmp_path).search(OBJECTS)] == list("aaab")


@pytest.mark.parametrize("command", [["search", "{}"], ["count", "{}"], ["render"]])
def test_a_bad_file_is_told_in_a_line(arcparse, corpus, tmp_path, command):
    table = pyarrow.parquet.read_table(corpus)
    newer = table.replace_schema_metadata({"spacy_arcparse.corpus_format": "3"})
    pyarrow.parquet.write_table(newer, tmp_path / "newer.parquet")
    pyarrow.parquet.write_table(pyarrow.table({"text": ["a"]}), tmp_path / "other.parquet")
    (tmp_path / "cut.parquet").write_bytes(corpus.read_bytes()[:-20])
    causes = {"newer": "upgrade", "other": "no parses", "cut": "damaged", "none": "No such file"}
    for name, cause in causes.items():
        result = arcparse(*command, path := tmp_path / f"{name}.parquet")
        assert (result.code, result.out) == (1, "")
        assert result.err.startswith(str(path)) and cause in result.err


def test_the_extra_is_named_before_any_work(arcparse, corpus, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    for command in (
        ["search", "{}", corpus],
        ["parse", SAMPLE, "--output", tmp_path / "a.parquet"],
    ):
        assert arcparse(*command).err.endswith("install spacy_arcparse[corpus]")


def test_a_signal_ends_an_endless_count_and_leaves_no_scratch_files(
    arcparse, tmp_path, monkeypatch
):
    monkeypatch.setattr("tempfile.tempdir", str(scratch := tmp_path / "scratch"))
    scratch.mkdir()
    monkeypatch.setattr("spacy_arcparse.search.budget._TRIES_FOR_ANY_TEXT", 10**18)
    rows = (f"{word}\ta\t_\t_\t_\t_\t{word - 1}\tdep\t_\t_\n" for word in range(1, 100))
    (tmp_path / "deep.conllu").write_text("".join(rows))
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGTERM]).start()
    result = arcparse("count", "{}" + " >> {}" * 8, tmp_path / "deep.conllu")
    assert (result.code, list(scratch.iterdir())) == (128 + signal.SIGTERM, [])


def test_another_programs_parquet_in_a_folder_is_passed_over(arcparse, tmp_path):
    pyarrow.parquet.write_table(pyarrow.table({"text": ["a"]}), tmp_path / "other.parquet")
    shutil.copy(SAMPLE, tmp_path)
    result = arcparse("convert", tmp_path, "-")
    assert (result.out, result.err.endswith("(passed over)\n")) == (SAMPLE.read_text(), True)


def test_odd_fields_are_kept_and_can_be_grouped_by(arcparse, tmp_path):
    fields = {"cut": "a\ud83d", "a/b~'": [1], "null": "\0", "count": 10**30}
    content = conllu_of({("a", "news"): ["We sell data"]})
    content = content.replace('{"genre": "news"}', json.dumps(fields))
    (tmp_path / "in.conllu").write_text(content)
    arcparse("convert", tmp_path / "in.conllu", path := tmp_path / "in.parquet")
    assert arcparse("convert", path, "-").out == content
    [record] = Corpus(path).count(OBJECTS, [f"document.{name}" for name in fields])
    assert list(record.values())[:5] == ["a?", "[1]", "\0", str(10**30), 1]
