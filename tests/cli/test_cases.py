"""Each file in tests/cases gets its result from every command that reads it."""

import re
import shutil
import signal
import subprocess
import sys
import time

import pytest
from helpers import SAMPLE, case, table, validation_errors

from spacy_arcparse import read_conllu

EXACT = ["00", "01", "02a", "03", "04", "08a", "08b", "10", "11a", "11b", "14a", "17", "18"]
REFUSED = {
    "07c": "7: .*blank line",
    "09": "1: .*CoNLL-X.*--input-format conllx",
    "12a": "12: .*cycle 3 → 4 → 3",
    "13": "7: .*second root",
    "15c": "4: FORM is only whitespace",
    "16a": "12: spaces stand where tabs belong",
}
COMMAND = [sys.executable, "-m", "spacy_arcparse"]


@pytest.fixture
def parse(arcparse, model_dir):
    return lambda *arguments: arcparse("parse", "--model", model_dir, *arguments)


@pytest.mark.parametrize("name", EXACT)
def test_exact(arcparse, parse, tmp_path, name):
    content = case(name).read_bytes().decode()
    assert arcparse("convert", case(name), "-").out == content
    assert arcparse("convert", case(name), tmp_path / "a.spacy").code == 0
    assert arcparse("convert", tmp_path / "a.spacy", tmp_path / "b.spacy").code == 0
    assert arcparse("convert", tmp_path / "b.spacy", "-").out == content
    assert "<svg" in arcparse("render", case(name)).out
    assert "Words     100.00" in arcparse("evaluate", case(name), case(name)).out
    parsed = parse(case(name)).out
    assert [line for line in parsed.split("\n") if line[:1] == "#"] == [
        line for line in content.split("\n") if line[:1] == "#"
    ]
    for given, row in zip(table(content), table(parsed), strict=True):
        assert (row[:4], row[9]) == (given[:4], given[9]) or given[2] == "_"
        assert "_" not in row[6:9]


@pytest.mark.parametrize("name", ["05a", "06", "07a"])
def test_clean(arcparse, parse, name):
    assert arcparse("convert", case(name), "-").out == case("00").read_text()
    for run in (
        parse,
        lambda path: arcparse("oracle", path),
        lambda path: arcparse("render", path),
    ):
        assert run(case(name)) == run(case("00"))


@pytest.mark.parametrize("name", REFUSED)
def test_refused(arcparse, parse, tmp_path, name):
    path, output = case(name), tmp_path / "out"
    for result in (
        arcparse("convert", path, output),
        arcparse("convert", path, "-"),
        parse(path),
        parse(path, "--keep-heads", "--output", output),
        arcparse("oracle", path, "--output", output),
        arcparse("render", path, "--output", output),
        arcparse("evaluate", case("00"), path),
        arcparse("analyze", path, path, "--output", output),
    ):
        assert (result.code, result.out) == (1, "")
        assert re.match(f"{re.escape(str(path))}:{REFUSED[name]}", result.err)
    assert list(tmp_path.iterdir()) == []


def test_invalid_sentences_can_be_skipped(arcparse, parse):
    assert arcparse("oracle", case("11b")).err.startswith(f"{case('11b')}:3: node 1 is unreachable")
    for result in (
        arcparse("oracle", case("11b"), "--skip-invalid"),
        parse(case("12a"), "--skip-invalid"),
    ):
        assert (result.code, result.out.count("# sent_id")) == (0, 1)
        assert "skipped 1 invalid sentence" in result.err


def test_conllx(arcparse, parse):
    rows = table(arcparse("convert", case("09"), "-", "--input-format", "conllx").out)
    assert rows[1] == [
        "2",
        "hunt",
        "hunt",
        "V",
        "VBP",
        "pres|pl",
        "0",
        "root",
        "_",
        "PHead=0|PDeprel=ROOT",
    ]
    assert table(parse(case("09"), "--input-format", "conllx").out)[1][:6] == rows[1][:6]


def test_given_syntax_is_not_read(parse, tmp_path):
    blank = [
        "\t".join([*row[:6], "_", "_", "_", row[9]]) if len(row := line.split("\t")) > 1 else line
        for line in case("11a").read_text().split("\n")
    ]
    (tmp_path / "blank.conllu").write_text("\n".join(blank))
    assert parse(tmp_path / "blank.conllu") == parse(case("11a"))


def test_keep_heads_completes_a_partial_tree(parse, tmp_path):
    parse(case("08a"), "--keep-heads", "--output", tmp_path / "out.conllu")
    rows = table((tmp_path / "out.conllu").read_text())
    for given, row in zip(table(case("08a").read_text()), rows, strict=True):
        assert given[6] in ("_", row[6])
        assert given[7] in ("_", row[7])
    assert validation_errors(tmp_path / "out.conllu") == []
    assert [row[6:8] for row in table(parse(case("17"), "--keep-heads").out)] == [
        row[6:8] for row in table(case("17").read_text())
    ]


def test_impossible_constraints_are_told_by_line(parse, tmp_path):
    path = tmp_path / "in.conllu"
    path.write_text(case("00").read_text().replace("\t4\tcc", "\t4\troot"))
    assert re.match(f"{path}:10: .*'and'", parse(path, "--keep-heads").err)


@pytest.mark.parametrize("name", ["15a", "19a", "20"])
def test_text_can_be_restored(parse, vocab, tmp_path, name):
    output = tmp_path / "out.conllu"
    result = parse(case(name), "--output", output)
    assert (
        "".join(doc.text for doc in read_conllu(output, vocab)) == case(name).read_bytes().decode()
    )
    assert validation_errors(output) == []
    assert ("warning: the" in result.err) == (name == "19a")


def test_a_paragraph_longer_than_a_batch_keeps_its_place(parse, tmp_path):
    text = "First .\n\n" + "Close the window ! " * 1500 + "\n\nLast .\n"
    (tmp_path / "in.txt").write_text(text)
    assert [row[1] for row in table(parse(tmp_path / "in.txt").out)] == text.split()


def test_whitespace_gives_no_sentence(parse):
    result = parse(case("15b"))
    assert (result.code, result.out) == (0, "")


def test_lines_are_sentences(parse):
    result = parse(case("20"), "--input-format", "lines")
    assert [line[9:] for line in result.out.split("\n") if line.startswith("# text")] == case(
        "20"
    ).read_text().splitlines()
    assert sum(row[6] == "0" for row in table(result.out)) == 4
    assert (
        ":1: the line is longer than the limit" in parse(case("19a"), "--input-format", "lines").err
    )


def test_confidences_are_calibrated_and_written(arcparse, parse, model_dir, tmp_path):
    before = table(parse(case("18"), "--confidence").out)
    assert re.fullmatch(
        r"Zone=north\|Checked\|Rule=a=b\|HeadConfidence=[\d.]+\|DeprelConfidence=[\d.]+\|DepsConfidence=[\d.,]+",
        before[0][9],
    )
    model = shutil.copytree(model_dir, tmp_path / "model")
    assert arcparse("calibrate", model, case("11a")).code == 0
    after = table(arcparse("parse", case("18"), "--model", model, "--confidence").out)
    assert [row[:9] for row in after] == [row[:9] for row in before]
    assert after != before


def test_writing_over_the_input_is_safe(parse, tmp_path):
    path = shutil.copy(case("08b"), tmp_path / "own.conllu")
    expected = parse(path).out
    parse(path, "--output", path)
    assert path.read_text() == expected


def test_missing_things_are_named(arcparse, tmp_path):
    assert arcparse("convert", tmp_path / "no.conllu", "-").err.endswith(
        "no.conllu: No such file or directory"
    )
    assert (
        "there is no folder" in arcparse("oracle", case("00"), "--output", tmp_path / "no/out").err
    )
    assert "cannot load this pipeline" in arcparse("parse", case("20"), "--model", tmp_path).err
    assert (
        "not a .spacy file" in arcparse("convert", case("00"), "-", "--input-format", "spacy").err
    )


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_told(arcparse):
    assert (
        arcparse("oracle", SAMPLE, "--output", "/dev/full").err
        == "/dev/full: No space left on device"
    )


def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "long.conllu").write_text(SAMPLE.read_text() * 40)
    with subprocess.Popen(
        [*COMMAND, "oracle", tmp_path / "long.conllu"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_termination_leaves_the_old_file(tmp_path):
    output = tmp_path / "out.conllu"
    output.write_text("old")
    with subprocess.Popen(
        [*COMMAND, "oracle", "--output", output], stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        while not list(tmp_path.glob("*/out.conllu")) and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
        assert (process.stderr.read(), process.wait()) == (b"", 143)
    assert [(own.name, own.read_text()) for own in tmp_path.iterdir()] == [("out.conllu", "old")]
