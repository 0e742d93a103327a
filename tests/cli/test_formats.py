"""Files in and out, as people keep them."""

import bz2
import csv
import gzip
import json
import lzma
import shutil

import pytest
from helpers import SAMPLE, case, table
from spacy.tokens import DocBin

TEXT = "The baker’s café opens at nine.\nShe can't sing.\n\nA dog sleeps.\n"


@pytest.fixture
def parse(arcparse, model_dir):
    return lambda *arguments: arcparse("parse", "--model", model_dir, *arguments)


@pytest.fixture(autouse=True)
def text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "a.txt").write_bytes(TEXT.encode())
    return path


def marks(output):
    return [line for line in output.split("\n") if line.startswith("# new")]


def records(output):
    return list(map(json.loads, output.splitlines()))


def test_documents_and_paragraphs_are_marked(parse):
    assert marks(parse("a.txt").out) == ["# newdoc id = a.txt", "# newpar", "# newpar"]
    assert marks(parse("a.txt", "--input-format", "paragraphs").out).count("# newpar") == 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_common_encodings_give_the_same(parse, text, encoding):
    expected = parse(text).out
    text.write_bytes(TEXT.encode(encoding))
    result = parse(text)
    assert (result.out, result.err.count("as Windows-1252")) == (expected, encoding == "cp1252")


def test_another_encoding_can_be_named_and_a_wrong_one_is_told(parse, text):
    text.write_bytes("Fine.\nОн читает.".encode("cp1251"))
    assert "читает" in parse(text, "--encoding", "cp1251").out
    assert parse(text, "--encoding", "utf-8").err.startswith(f"{text}:2: the line is not UTF-8")
    assert "no encoding 'hex'" in parse(text, "--encoding", "hex").err
    text.write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\0" * 9)
    assert "no text, but data of the type image/png" in parse(text).err


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(arcparse, tmp_path, suffix, module):
    path = tmp_path / f"a.conllu.{suffix}"
    assert arcparse("convert", SAMPLE, path).code == 0
    assert module.decompress(path.read_bytes()) == SAMPLE.read_bytes()
    assert arcparse("convert", path, "-").out.encode() == SAMPLE.read_bytes()
    path.write_bytes(path.read_bytes()[:-20])
    assert "cannot be unpacked" in arcparse("convert", path, "-").err


def test_a_folder_is_read_in_order_without_the_output(parse, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/b.txt.gz").write_bytes(gzip.compress(b"Go."))
    (tmp_path / ".hidden").write_text("No.")
    for _ in range(2):
        assert parse(".", "--output", "all.jsonl").code == 0
    found = records((tmp_path / "all.jsonl").read_text(encoding="utf-8"))
    assert [(own["id"], own["text"]) for own in found] == [("a.txt", TEXT), ("sub/b.txt.gz", "Go.")]


def test_json_lines_keep_each_record_and_its_fields(parse, tmp_path):
    given = [
        {"id": 7, "text": " " + TEXT, "stars": [1, None]},
        {"id": "b\nc", "text": " "},
        {"id": "d", "text": "Go."},
    ]
    (tmp_path / "in.jsonl").write_text("\n\n".join(map(json.dumps, given)))
    found = records(parse("in.jsonl", "--output-format", "jsonl").out)
    assert [{key: own[key] for key in own if key != "sentences"} for own in found] == given
    for sentence in found[0]["sentences"]:
        assert len(sentence["edges"]) >= len(sentence["words"])
        for word in sentence["words"]:
            assert given[0]["text"][word["start"] : word["end"]] == word["form"]
    assert "document b c has no words" in parse("in.jsonl").err


@pytest.mark.parametrize("line", ["{", "[1]", '{"body": "Go."}', '{"text": "\\ud800"}'])
def test_a_bad_record_is_told_or_skipped(arcparse, parse, tmp_path, line):
    (tmp_path / "in.jsonl").write_text(f'{{"text": "Go."}}\n{line}\n')
    assert parse("in.jsonl").err.startswith("in.jsonl:2: ")
    assert marks(parse("in.jsonl", "--skip-invalid").out) == ["# newdoc id = 1", "# newpar"]
    assert "in.jsonl:1: the record has no parsed" in arcparse("convert", "in.jsonl", "-").err


@pytest.mark.parametrize("name", ["00", "01", "02a", "04", "08a", "10", "11a", "14a", "18"])
def test_json_lines_lose_nothing_of_a_treebank(arcparse, name):
    assert arcparse("convert", case(name), "a.jsonl").code == 0
    assert arcparse("convert", "a.jsonl", "-").out == case(name).read_bytes().decode()


def test_csv_has_a_word_a_row_and_no_formula(arcparse, tmp_path):
    forms = ["=SUM(A1)", "@x", "-LRB-", "-", "-5", "'s", 'é,"', "'=1"]
    rows = (f"{number}\t{form}" + "\t_" * 8 + "\n" for number, form in enumerate(forms, 1))
    (tmp_path / "in.conllu").write_bytes("".join(rows).encode())
    assert arcparse("convert", "in.conllu", "a.csv").code == 0
    with open("a.csv", encoding="utf-8-sig", newline="") as file:
        found = [row["form"] for row in csv.DictReader(file)]
    assert found == ["'=SUM(A1)", "'@x", "'-LRB-", "-", "-5", "'s", 'é,"', "''=1"]


def test_the_extension_decides_or_is_refused(arcparse, parse, vocab, tmp_path):
    assert parse("a.txt", "--output", "a.spacy").code == 0
    [doc] = DocBin().from_disk("a.spacy").get_docs(vocab)
    assert (doc.text, bool(doc._.enhanced_graph.edges)) == (TEXT, True)
    for result in (
        arcparse("convert", SAMPLE, "a.json"),
        parse("a.txt", "--output", "a.xlsx"),
        arcparse("oracle", SAMPLE, "--output", "a.html"),
        arcparse("analyze", SAMPLE, SAMPLE, "--output", "a.csv"),
        arcparse("clauses", SAMPLE, "--output", "a.conllu"),
    ):
        assert "cannot write ." in result.err
    assert parse("a.txt", "--output", "a.out").code == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.out", "a.spacy", "a.txt"]


def test_conllu_plus(arcparse, tmp_path):
    path = tmp_path / "a.conllup"
    path.write_text("# global.columns = FORM UPOS NE\n# a note\nAda\tPROPN\tB-PER\n#\tSYM\t_\n")
    assert arcparse("convert", path, "-").out == (
        "# a note\n1\tAda\t_\tPROPN\t_\t_\t_\t_\t_\tNE=B-PER\n2\t#\t_\tSYM" + "\t_" * 6 + "\n\n"
    )
    path.write_text("# global.columns = FORM UPOS NE\nAda\tPROPN\n")
    assert ":2: global.columns names 3 columns" in arcparse("convert", path, "-").err


def test_markdown_is_prose_without_its_code(parse, tmp_path):
    (tmp_path / "a.md").write_text(
        "---\ntitle: x\n---\n# The *dough*\n\n```\nrm it\n```\n\n    ls\n\n"
        "- Call `knead` [now](http://a.example)\n\n| a | b |\n|---|---|\n| Tea | Milk |\n"
    )
    words = [row[1] for row in table(parse("a.md").out)]
    assert " ".join(words) == "The dough Call knead now a b Tea Milk"


def test_clauses_reads_a_given_graph_and_parses_anything_else(arcparse, model_dir, tmp_path):
    found = records(arcparse("clauses", case("00")).out)
    assert [(own["subject"], own["predicate"], own["object"]) for own in found[-2:]] == [
        ("Bakers", "knead", "dough"),
        ("Bakers", "shape", "dough"),
    ]
    assert arcparse("clauses", "a.txt", "--output", "a.csv").code == 0
    with open("a.csv", encoding="utf-8-sig", newline="") as file:
        sing = next(row for row in csv.DictReader(file) if row["lemma"] == "sing")
    assert (sing["document"], sing["subject"], sing["negated"]) == ("a.txt", "She", "True")


def test_render_chooses_sentences_and_shows_their_ids(arcparse):
    for options in (["--sentences", "2-9"], ["--sent-id", "clean-2"]):
        page = arcparse("render", case("00"), *options).out
        assert ("[clean-2]" in page, "clean-1" in page) == (True, False)
    assert "no sentence 3, only 2" in arcparse("render", case("00"), "--sentences", "3").err
    assert "sent_id 'x'" in arcparse("render", case("00"), "--sent-id", "x").err


def test_the_version(arcparse):
    assert arcparse("--version").out.startswith("arcparse 0.")


def test_parse_corpus_without_ray_follows_changes(arcparse, model_dir, text, tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_arcparse.jobs.folder.has_ray", lambda: False)
    model = shutil.copytree(model_dir, tmp_path / "model")
    (tmp_path / "in").mkdir()
    for name in "ab":
        shutil.copy(text, f"in/{name}.txt")

    def parsed(*options):
        return arcparse("parse-corpus", "in", "out", "--model", model, *options).err.split()[0]

    assert (parsed(), parsed()) == ("2", "0")
    (tmp_path / "in/b.txt").write_text("Go.")
    (tmp_path / "out/.arcparse-killed").mkdir()
    assert parsed() == "1"
    assert not (tmp_path / "out/.arcparse-killed").exists()
    assert arcparse("calibrate", model, SAMPLE).code == 0
    assert (parsed(), parsed("--confidence"), parsed("--output-format", "csv")) == ("2",) * 3
