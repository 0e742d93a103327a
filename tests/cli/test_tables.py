"""CSV and TSV, as people save them."""

import csv
import io
import json
import re

import pytest
import spacy

HEADER = ["id", "message", "stars"]
ROWS = [
    ["a1", 'The soup, she said, is "warm"; we like it.', "5"],
    ["a2", "Close the window\nand the door now", ""],
    ["a3", "", "1"],
]
EXPECTED = [{"id": name, "text": text, "stars": stars} for name, text, stars in ROWS]


def saved(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture
def parse(arcparse, model_dir, tmp_path):
    def run(content, *options, name="in.csv", encoding="utf-8"):
        (path := tmp_path / name).write_bytes(content.encode(encoding))
        result = arcparse("parse", path, "--model", model_dir, "--output-format", "jsonl", *options)
        result.records = list(map(json.loads, result.out.splitlines()))
        for record in result.records:
            del record["sentences"]
        return result

    return run


VARIANTS = {
    "plain": saved([HEADER, *ROWS]),
    "semicolons": saved([HEADER, *ROWS], delimiter=";"),
    "tabs": saved([HEADER, *ROWS], delimiter="\t"),
    "bars": saved([HEADER, *ROWS], delimiter="|"),
    "all quoted": saved([HEADER, *ROWS], quoting=csv.QUOTE_ALL, lineterminator="\n"),
    "title": "Messages of March, by customer\n\n" + saved([HEADER, *ROWS]),
    "padded title": saved([["Messages", "", ""], ["", "", ""], HEADER, *ROWS], delimiter=";"),
    "Excel's hint": "sep=;\n" + saved([HEADER, *ROWS], delimiter=";"),
    "empty rows": saved([HEADER, [], ROWS[0], ["", "", ""], *ROWS[1:], [" "]]),
    "empty columns": saved([[*row, "", ""] for row in (HEADER, *ROWS)]),
    "byte order mark": "\ufeff" + saved([HEADER, *ROWS]).rstrip(),
}


@pytest.mark.parametrize("options", [[], ["--text-column", "Message", "--id-column", "id"]])
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_row_is_a_document(parse, variant, options):
    assert parse(VARIANTS[variant], *options).records == EXPECTED


def test_excels_unicode_text_and_a_tsv_without_quoting(parse):
    assert parse(VARIANTS["tabs"], name="in.tsv", encoding="utf-16").records == EXPECTED
    found = parse('n\ttext\n1\t"Go," she said.\n2\tA 5" nail\n', name="in.tsv").records
    assert [record["text"] for record in found] == ['"Go," she said.', 'A 5" nail']


def test_one_column_needs_no_quotes(parse):
    found = parse("text\nGo, now.\nStay; sit.\n").records
    assert found == [{"id": 1, "text": "Go, now."}, {"id": 2, "text": "Stay; sit."}]


def test_no_column_is_lost(parse):
    found = parse(
        ",text,id,text,sentences,key\n0,a,b,Go.,2,k\n",
        "--text-column",
        "text 2",
        "--id-column",
        "key",
    )
    assert found.records == [
        {"id": "k", "text": "Go.", "column 1": "0", "text_": "a", "id_": "b", "sentences_": "2"}
    ]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("title,body\nA dog in a barn,It sleeps all day.\n", [], ":1: choose .* 'title', 'body'"),
        ("1,The dog sleeps here.\n2,The cat sleeps there.\n", [], ":1: choose the column"),
        ("The dog sleeps here.\nThe cat sleeps there.\n", [], ":1: choose the column"),
        (
            "id,text\n1,Go.\n",
            ["--text-column", "body"],
            "'body', but the columns are: 'id', 'text'",
        ),
        ("id,text\n1,Go.\n2,Stay.\n3,Go, now.\n", [], ":4: the row has 3 cells"),
        ('id,text\n1,Go.\n2,"Stay.\n3,Sit.\n', [], ":3: the row's quotes are wrong"),
    ],
)
def test_what_is_not_plain_is_refused(parse, content, options, message):
    result = parse(content, *options)
    assert (result.code, result.out) == (1, "")
    assert re.search(message, result.err)


def test_columns_serve_json_lines_and_never_plain_text(parse):
    options = "--text-column", "body", "--id-column", "key"
    found = parse('{"key": 3, "body": "Go.", "text": 1}', *options, name="in.jsonl").records
    assert found == [{"id": 3, "text": "Go.", "text_": 1}]
    assert "give --input-format csv" in parse("key,body\n3,Go.", *options, name="in.txt").err


def test_clauses_and_parse_corpus_read_tables(arcparse, tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_arcparse.jobs.folder.has_ray", lambda: False)
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.csv").write_text("key;body\nx;Ada sings\ny;Bob is sleeping\n")
    options = "--text-column", "body", "--id-column", "key"
    found = map(json.loads, arcparse("clauses", tmp_path / "in", *options).out.splitlines())
    assert [(own["document"], own["subject"]) for own in found] == [("x", "Ada"), ("y", "Bob")]
    assert arcparse("parse-corpus", tmp_path / "in", tmp_path / "out", *options).code == 0
    assert "# newdoc id = y\n" in (tmp_path / "out/a.conllu").read_text()


MIXED = [
    ["text", "Lang"],
    ["One.", "EN"],
    ["Zwei.\n\nDrei.", "de-AT"],
    ["", ""],
    ["Four.", "English"],
]


@pytest.fixture
def loaded(monkeypatch):
    """The names of the pipelines that were loaded. Each tags all words with its name."""
    names = []

    def load(name, **_):
        names.append(name)
        nlp = spacy.blank("en")
        pipe = nlp.pipe
        nlp.pipe = lambda docs, **settings: (tagged(doc, name) for doc in pipe(docs, **settings))
        return nlp

    def tagged(doc, name):
        for token in doc:
            token.tag_ = str(name)
        return doc

    monkeypatch.setattr("spacy_arcparse.jobs.worker.load_pipeline", load)
    return names


@pytest.mark.parametrize("name", ["in.csv", "in.jsonl"])
def test_each_row_goes_to_its_languages_pipeline_and_keeps_its_place(
    arcparse, loaded, tmp_path, name
):
    records = [json.dumps(dict(zip(MIXED[0], row, strict=True))) for row in MIXED[1:]]
    rows = [MIXED[0], *([text, language or "de"] for text, language in MIXED[1:])]
    (path := tmp_path / name).write_text(saved(rows) if name == "in.csv" else "\n".join(records))
    result = arcparse("parse", path, "--language-column", "Lang", "--output-format", "jsonl")
    found = [
        (own["id"], own["text"], [one["words"][0]["xpos"] for one in own["sentences"]])
        for own in map(json.loads, result.out.splitlines())
    ]
    assert [(str(name), *rest) for name, *rest in found] == [
        ("1", "One.", ["en"]),
        ("2", "Zwei.\n\nDrei.", ["de", "de"]),
        ("3", "", []),
        ("4", "Four.", ["en"]),
    ]
    assert list(filter(None, loaded)) == ["en", "de"]


def test_a_language_that_we_lack_is_named(arcparse, loaded, tmp_path):
    rows = [*MIXED[:2], ["Habari.\n\nAsante.", "sw"], ["Five.", ""]]
    (path := tmp_path / "in.csv").write_text(saved(rows))
    options = "--language-column", "lang"
    refused = arcparse("parse", path, *options)
    assert refused.err.startswith(f"{path}:3: the language 'sw': there is no Swahili")
    assert (refused.code, refused.out, loaded) == (1, "", [])
    skipping = arcparse("parse", path, *options, "--skip-invalid")
    assert f"{path}:6: the language '': it is blank" in skipping.err
    assert ("skipped 2" in skipping.err, skipping.out.count("# lang = en")) == (True, 1)
    assert "--language-column is 'x'" in arcparse("parse", path, "--language-column", "x").err


def test_the_chosen_model_takes_its_own_language_and_rows_without_one(arcparse, loaded, tmp_path):
    (path := tmp_path / "in.csv").write_text(saved([*MIXED[:3], ["Five.", ""]]))
    result = arcparse("parse", path, "--language-column", "lang", "--model", "en_accurate")
    tags = re.findall(r"^1\t.*?\t.*?\t.*?\t(.*?)\t", result.out, re.MULTILINE)
    assert tags == ["en_accurate", "de", "de", "en_accurate"]


def texts(result):
    return [record["text"] for record in result.records]


def test_a_cell_that_reads_like_a_header_is_none(parse):
    table = "id,type,body\n1,text,The soup is cold.\n2,link,We liked the bread.\n"
    assert texts(parse(table)) == ["The soup is cold.", "We liked the bread."]


def test_one_column_without_a_header_keeps_its_first_row_and_its_commas(parse):
    lines = ["Well, we left.", "It rained.", "Then, at last, it cleared."]
    refused = parse("\n".join(lines))
    assert refused.code == 1 and "--no-header" in refused.err
    assert texts(parse("\n".join(lines), "--no-header")) == lines


def test_quotes_that_may_join_rows_are_refused_with_the_option(parse):
    table = 'id\ttext\n1\t"I left early.\n2\tIt rained.\n3\tThen I came back."\n'
    refused = parse(table, name="in.tsv")
    assert refused.code == 1 and ":2:" in refused.err and "--no-quotes" in refused.err
    assert len(parse(table, "--no-quotes", name="in.tsv").records) == 3
    assert len(parse(table, "--quotes", name="in.tsv").records) == 1


@pytest.mark.parametrize("place", [10, 550])
def test_a_quote_in_a_tsv_is_read_in_any_row(parse, place):
    cells = ["Go."] * 560
    cells[place] = '"Stop" he said.'
    table = "id\ttext\n" + "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells))
    assert texts(parse(table, name="in.tsv")) == cells


def test_a_blank_id_meets_no_real_one(parse):
    found = parse("id,text\n2,Go.\n,Stay.\n").records
    assert len({str(record["id"]) for record in found}) == 2


def test_a_short_text_in_windows_1252(parse):
    text = "The café’s owner didn’t pay."
    assert texts(parse(text, name="in.txt", encoding="cp1252")) == [text]


def test_names_of_groups_may_stand_above_the_header(parse):
    assert texts(parse("Details,,Values\nid,text,stars,date\n1,Go.,5,May\n")) == ["Go."]
