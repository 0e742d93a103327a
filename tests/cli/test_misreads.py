"""Files that could be read or written wrongly without a word of warning."""

import csv
import io
import json
import os
import re
import subprocess
import sys
import tracemalloc
import zipfile

import pytest
from helpers import SAMPLE, validation_errors

from spacy_arcparse import read_conllu
from spacy_arcparse.files import streams, writing
from spacy_arcparse.files.markdown import read_prose
from spacy_arcparse.files.streams import read_lines
from spacy_arcparse.parses import write_treebank
from spacy_arcparse.treebank.reader import parse_sentence

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\0" * 9


@pytest.fixture
def parse(arcparse, model_dir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: arcparse("parse", "--model", model_dir, *arguments)


def word_document():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("word/document.xml", "<document/>")
    return content.getvalue()


@pytest.mark.parametrize(
    ("extension", "content", "kind"),
    [
        ("html", b"<!DOCTYPE html>\n<p>Go.</p>", "HTML"),
        ("json", b'[\n {"text": "Go."}\n]', "JSON"),
        ("rtf", b"{\\rtf1\\ansi Go.}", "RTF"),
        ("svg", b'<?xml version="1.0"?>\n<svg xmlns="x"/>', "SVG"),
        ("pdf", b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n", "pdf"),
        ("docx", word_document(), "word"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_format_is_refused_by_name(parse, tmp_path, extension, content, kind):
    for name in (f"a.{extension}", "a.txt"):
        (tmp_path / name).write_bytes(content)
        result = parse(name)
        assert (result.code, result.out, "encoding" in result.err) == (1, "", False)
        assert kind.lower() in result.err.removeprefix(f"{name}:1: ").lower()


def test_it_is_text_if_the_user_says_so_or_only_mentions_markup(parse, tmp_path):
    (tmp_path / "a.html").write_text("<html> Go.")
    (tmp_path / "a.txt").write_text("<Ada> the <html> tag {is} gone")
    assert parse("a.html", "--input-format", "text").code == parse("a.txt").code == 0


def test_a_folder_follows_links_and_passes_over_what_is_no_text(
    arcparse, parse, model_dir, tmp_path, monkeypatch
):
    monkeypatch.setattr("spacy_arcparse.jobs.folder.has_ray", lambda: False)
    for folder in ("in", "elsewhere"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.txt").write_text("Go.\n")
    (tmp_path / "in/logo.png").write_bytes(PNG)
    (tmp_path / "in/page.html").write_text("<p>Go.</p>")
    (tmp_path / "in/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/loop").symlink_to(tmp_path / "in")
    whole, each = parse("in"), arcparse("parse-corpus", "in", "out", "--model", model_dir)
    assert re.findall("newdoc id = (.*)", whole.out) == ["in/a.txt", "in/linked/a.txt"]
    assert (tmp_path / "out/linked/a.conllu").is_file()
    for result in (whole, each):
        assert result.code == 0
        assert re.findall(r"(\w+\.\w+):1: .*passed over", result.err) == ["logo.png", "page.html"]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Он читает новую книгу.\nОна пишет письмо другу.\n"),
        ("cp1250", "Příliš žluťoučký kůň běží.\nPřišel jsem, abych ti pomohl.\n"),
        ("gbk", "我们喜欢北京。\n学生在学校学习。\n"),
        ("shift_jis", "猫が魚を食べました。\n明日は晴れますか。\n"),
    ],
    ids=lambda value: value if value.isascii() else "",
)
def test_a_languages_usual_encoding_is_read_and_named(tmp_path, encoding, text):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    with pytest.warns(UserWarning, match="read as") as caught:
        assert "".join(line for _, line in read_lines(tmp_path / "a.txt")) == text
    named = re.search("read as (.*?);", str(caught[0].message))[1]
    assert text.encode(encoding).decode(named) == text


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text",
    [
        "A page.\n\f" * 150_000 + "café\n",
        "The first page ends here.\n\f"
        + "A line of plain text on a later page.\n" * 30_000
        + "café\n",
        "# sent_id = 1\n# text = \x08\0\n1\t\x08\0\x85\x1b\n",
        "# sent_id = 1\n# text = a\x1c\n1\ta\x1c\ta\tX\t_\t_\t0\troot\t0:root\t_\n\n"
        + "# sent_id = 2\n# text = Go on\n1\tGo\tgo\tVERB\t_\t_\t0\troot\t0:root\t_\n\n" * 5,
    ],
    ids=["many form feeds", "one form feed", "control characters", "one control character"],
)
def test_utf8_stays_utf8(tmp_path, text):
    (tmp_path / "a.txt").write_bytes(text.encode())
    assert "".join(line for _, line in read_lines(tmp_path / "a.txt")) == text


@pytest.mark.parametrize(
    ("markdown", "prose"),
    [
        ("---\ntitle: x\n...\nKept.\n\n---\nAlso.", ["Kept.", "Also."]),
        ("---\ntitle: x\n--- \nKept.\n\n---\nAlso.", ["Kept.", "Also."]),
        ("+++\ntitle = 'x'\n+++ \nKept.", ["Kept."]),
        ("---\nKept here.\n\n---\nAlso.", ["Kept here.", "Also."]),
        ("".join(f"{'  ' * depth}- a\n" for depth in range(30)) + "\nEnd.", ["a"] * 30 + ["End."]),
        ("One<br>two<BR/>three <b>fo</b>ur", ["One two three four"]),
        (
            "A dog[^1] ran^[Fast.].\n\n[^1]: Brown.\n\n    And old.",
            ["A dog ran.", "Fast.", "Brown.", "And old."],
        ),
    ],
)
def test_markdown_loses_no_prose(markdown, prose):
    passages = read_prose(enumerate(markdown.splitlines(), 1), "a.md")
    assert [passage.text.strip() for passage in passages] == prose


def test_markdown_that_nests_too_deep_is_refused(parse, tmp_path):
    (tmp_path / "a.md").write_text(">" * 500 + " Lost.")
    assert parse("a.md").err.startswith("a.md:1: lists and quotes nest")


def test_documents_without_final_space_are_valid_and_restored(parse, vocab, tmp_path):
    texts = ["The dog sleeps.", "We don't", "Go."]
    (tmp_path / "in.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    for output in ("out.conllu", "out.jsonl"):
        assert parse("in.jsonl", "--output", output).code == 0
    assert validation_errors(tmp_path / "out.conllu") == []
    assert [doc.text for doc in read_conllu(tmp_path / "out.conllu", vocab)] == texts
    lines = (tmp_path / "out.jsonl").read_text().splitlines()
    assert [json.loads(line)["text"] for line in lines] == texts


def test_json_lines_are_strict_and_keep_a_field_named_sentences(parse, tmp_path):
    (tmp_path / "in.jsonl").write_text(
        '{"text": "Go.", "score": [NaN, -Infinity, 1e999], "sentences": 3}\n'
        '{"text": "Go.", "sentences": []}'
    )
    lines = parse("in.jsonl", "--output-format", "jsonl").out.splitlines()
    first, second = (json.loads(line, parse_constant=pytest.fail) for line in lines)
    assert first["score"] == [None, None, "1e999"]
    assert (first["sentences_"], second["sentences_"]) == (3, [])


def test_no_separator_makes_a_formula_of_a_cell(tmp_path):
    writing.write_csv(
        ["a", "b"], [["x", cell] for cell in (";=1+1", "a;@b", 'a;"=1', "a; b")], tmp_path / "a.csv"
    )
    lines = (tmp_path / "a.csv").read_text(encoding="utf-8-sig").splitlines()
    pieces = [piece.lstrip('"') for line in lines for piece in line.split(";")]
    assert not [piece for piece in pieces if piece.startswith(("=", "@"))]
    assert [row[1] for row in csv.reader(lines)][1:] == [";'=1+1", "a;'@b", "a;'\"=1", "a; b"]


@pytest.mark.skipif(not os.path.exists("/dev/stdout"), reason="no /dev/stdout")
def test_standard_output_by_name_is_appended_to(tmp_path):
    (log := tmp_path / "log").write_bytes(b"Earlier.\n")
    with log.open("ab") as file:
        command = [sys.executable, "-m", "spacy_arcparse", "convert", SAMPLE, "/dev/stdout"]
        subprocess.run(command, stdout=file, check=True)
    assert log.read_bytes() == b"Earlier.\n" + SAMPLE.read_bytes()


def test_csv_streams_a_long_document(tmp_path):
    row = "1\tGo" + "\t_" * 8
    sentences = (parse_sentence("# newdoc\n" * (n == 0) + row, "") for n in range(10_000))
    tracemalloc.start()
    write_treebank(sentences, tmp_path / "a.csv", "csv")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1_000_000
    assert (tmp_path / "a.csv").read_text().splitlines()[-1].endswith(",29997,29999")


@pytest.mark.skipif(sys.platform == "win32", reason="it stands in for Windows by the folder's mode")
def test_on_windows_a_draft_lies_in_no_private_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(streams.sys, "platform", "win32")
    (tmp_path / "plain").mkdir()
    with streams.drafts_in(tmp_path) as drafts:
        assert drafts.stat().st_mode == (tmp_path / "plain").stat().st_mode
