"""What a new user types first, and what a terminal shows of it."""

import csv
import io
import json
import re
import sys
from functools import cache

import pytest
from helpers import SAMPLE, table

from spacy_arcparse import cli
from spacy_arcparse.jobs import worker

SENTENCE = "She wanted to leave."
REVIEWS = "id,text\nr1,Ada sold the oven.\nr2,Bob bought a fan.\n"
_load_once = cache(worker.load_pipeline)


@pytest.fixture(autouse=True)
def in_an_empty_folder_with_pipelines_loaded_once(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(worker, "load_pipeline", _load_once)


@pytest.fixture
def on_terminal(arcparse, monkeypatch):
    """Like `arcparse`, but standard output claims to be a terminal. Gives the lines it shows."""

    def run(*arguments):
        with monkeypatch.context() as patch:
            patch.setenv("COLUMNS", "100")
            patch.setattr(sys.stdout, "isatty", lambda: True)
            result = arcparse(*arguments)
        assert result.code == 0, result.err
        return [line.rstrip() for line in re.sub("\x1b\\[[\\d;]*m", "", result.out).splitlines()]

    return run


def cells(lines):
    return [line.split() for line in lines]


@pytest.mark.parametrize("command", ["parse", "clauses", "triples"])
def test_text_gives_what_a_file_with_it_gives(arcparse, tmp_path, command):
    (tmp_path / "a.txt").write_text(f"{(text := 'Ada sold the oven.')}\n", newline="")
    expected = arcparse(command, "a.txt").out.replace(" id = a.txt", "").replace('"a.txt"', "null")
    assert "oven" in expected and arcparse(command, "--text", text).out == expected


def test_text_keeps_the_quotes_around_it(arcparse):
    words = [row[1] for row in table(arcparse("parse", "--text", '"We left."').out)]
    assert words == ['"', "We", "left", ".", '"']


@pytest.mark.parametrize("command", ["parse", "clauses", "triples", "render"])
@pytest.mark.parametrize("given", [SENTENCE, "Hello", "We sing and/or dance.", "word " * 2000])
def test_words_in_place_of_a_file_point_to_text(arcparse, command, given):
    result = arcparse(command, given)
    assert result.code == 1 and "--text" in result.err and len(result.err) < 160


def test_words_without_quotes_are_told_what_to_write(arcparse):
    assert '--text "TEXT"' in arcparse("parse", *SENTENCE.split()).err
    assert "put quotes around" in arcparse("parse", "--text", *SENTENCE.split()).err


@pytest.mark.parametrize("path", ["my notes.txt", "texts/my notes"])
def test_a_missing_file_is_no_text(arcparse, path):
    assert arcparse("parse", path).err == f"{path}: No such file or directory"


def test_a_file_may_have_a_sentence_for_its_name(arcparse, tmp_path):
    (tmp_path / "She wanted to leave").write_text("He stayed.")
    assert "# text = He stayed." in arcparse("parse", "She wanted to leave").out


def test_a_command_says_that_it_waits_for_the_keyboard(arcparse, tmp_path, monkeypatch):
    (tmp_path / "typed").write_text(SENTENCE)
    with open("typed") as keyboard:
        monkeypatch.setattr(sys, "stdin", keyboard)
        assert arcparse("parse").err == ""
        keyboard.isatty = lambda: True
        assert "--text" in arcparse("parse").err


def test_render_parses_text_first(arcparse, tmp_path):
    for name in ("a.txt", "notes"):
        (tmp_path / name).write_text(SENTENCE)
    for given in (["--text", SENTENCE], ["a.txt"], ["notes", "--input-format", "text"]):
        assert arcparse("render", *given, "-m", "en", "-o", "out.svg").code == 0
        assert "nsubj:xsubj" in (tmp_path / "out.svg").read_text("utf-8")
    assert "give --input-format text" in arcparse("render", "notes").err
    assert "--model is for text" in arcparse("render", SAMPLE, "-m", "en").err
    assert arcparse("render", "--text", SENTENCE, "--sentences", 2).err.startswith("--text: ")


def test_a_bare_word_finds_forms_and_lemmas(arcparse, tmp_path):
    words = [("Haus", "Haus"), ("Häuser", "Haus"), ("Hausarzt", "Hausarzt")]
    rows = (f"1\t{form}\t{lemma}\tNOUN\t_\t_\t0\troot\t0:root\t_\n\n" for form, lemma in words)
    (tmp_path / "de.conllu").write_text("".join(rows), "utf-8")
    for word, found in (("Haus", ["Haus", "Häuser"]), ("Häuser", ["Häuser"])):
        lines = arcparse("search", word, "de.conllu").out.splitlines()
        assert [re.search(r"\w+", line)[0] for line in lines] == found


def test_every_model_and_output_option_has_its_short_form(arcparse):
    for command in re.findall(r"^  ([a-z][a-z-]+) ", arcparse("--help").out, re.MULTILINE):
        options = arcparse(command, "--help").out.partition("options:")[2]
        assert not re.search(r"^  --(model|output) ", options, re.MULTILINE), command


def test_a_terminal_shows_the_tree_beside_the_words(on_terminal):
    lines = on_terminal("parse", "--text", SENTENCE)
    assert lines[0] == SENTENCE
    assert lines[4:9] == [
        " 1 ╭─► She    nsubj    she   PRON  nsubj:xsubj of leave",
        " 2 ├── wanted root     want  VERB",
        " 3 │╭► to     mark     to    PART",
        " 4 ├┴► leave  xcomp    leave VERB",
        " 5 ╰─► .      punct    .     PUNCT",
    ]


@pytest.mark.parametrize(("command", "verb"), [("triples", "sold"), ("clauses", "sell")])
def test_a_terminal_shows_statements_as_a_table(on_terminal, tmp_path, command, verb):
    header, _, row = cells(on_terminal(command, "--text", "Ada sold the oven."))
    assert (header[0], row[:4]) == ("subject", ["Ada", verb, "the", "oven"])
    (tmp_path / "reviews.csv").write_text(REVIEWS)
    header, _, *rows = cells(on_terminal(command, "reviews.csv"))
    assert (header[0], [row[:2] for row in rows]) == ("document", [["r1", "Ada"], ["r2", "Bob"]])


def test_a_long_table_comes_in_parts_that_lose_no_row(on_terminal, monkeypatch):
    monkeypatch.setattr("spacy_arcparse.cli.statements._TABLE_ROWS", 2)
    lines = on_terminal("triples", "--text", "Ada sold ovens. Bob sold fans. Eve sold pots.")
    firsts = [row[0] for row in cells(lines) if len(row) > 1]
    assert firsts == ["subject", "Ada", "Bob", "subject", "Eve"]


@pytest.mark.parametrize("command", ["parse", "clauses", "triples"])
def test_a_text_cannot_command_the_terminal(on_terminal, command):
    shown = "".join(on_terminal(command, "--text", "Ada sold \x1b]0;x\x07 the [bold] oven."))
    assert "Ada" in shown and not {"\x1b", "\x07"} & set(shown)


def test_a_pipe_gets_data(arcparse):
    given = "--text", "Ada sold the oven."
    assert [len(row) for row in table(arcparse("parse", *given).out)] == [10] * 5
    assert json.loads(arcparse("clauses", *given).out)["subject"] == "Ada"
    assert json.loads(arcparse("triples", *given).out)["relation"] == "sold"
    [row] = csv.DictReader(io.StringIO(arcparse("triples", *given, "--output-format", "csv").out))
    assert row["object"] == "the oven"


@pytest.mark.parametrize(
    ("command", "named"), [("parse", "conllu"), ("clauses", "jsonl"), ("triples", "jsonl")]
)
def test_on_a_terminal_a_file_or_a_named_format_gets_what_a_pipe_does(
    arcparse, on_terminal, tmp_path, command, named
):
    given = command, "--text", "Ada sold the oven."
    piped = arcparse(*given).out.splitlines()
    assert on_terminal(*given, "--output-format", named) == piped
    assert on_terminal(*given, "-o", "out") == []
    assert (tmp_path / "out").read_text("utf-8").splitlines() == piped


def test_no_progress_bar_runs_into_a_terminals_output(on_terminal, monkeypatch):
    import tqdm

    disabled, real = [], tqdm.tqdm

    def spy(items, **settings):
        disabled.append(settings["disable"])
        return real(items, **settings)

    monkeypatch.setattr(tqdm, "tqdm", spy)
    on_terminal("parse", "--text", SENTENCE)
    on_terminal("parse", "--text", SENTENCE, "-o", "out.conllu")
    assert disabled == [True, None]


def test_help_has_each_command_once_in_its_group(arcparse):
    text = arcparse("--help").out
    groups = {
        title: re.findall(r"^  ([a-z-]+) ", body, re.MULTILINE)
        for title, body in re.findall(r"^([a-z ]+):\n((?:  .*\n)+)", text, re.MULTILINE)
    }
    parsing, training, shipping = map(groups.get, ["parse and query", "train", "inspect and ship"])
    assert "triples" in parsing and "adapt" in training and "package" in shipping
    commands = [name for name, module in vars(cli).items() if hasattr(module, "run")]
    assert sorted(parsing + training + shipping) == sorted(
        name.replace("_", "-") for name in commands
    )
    assert max(map(len, text.splitlines())) <= 80
    assert "--output corpus.parquet" in " ".join(arcparse("parse-corpus", "--help").out.split())


def test_no_arguments_give_the_help(arcparse):
    result = arcparse()
    assert (result.code, result.out, result.err) == (2, "", arcparse("--help").out)
