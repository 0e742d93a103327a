"""Folders of parses, and Parquet that another program has changed: read rightly, or refused."""

import json
import os

import pandas
import polars
import pyarrow
import pyarrow.compute
import pyarrow.parquet
import pytest
from helpers import REPOSITORY, SAMPLE

from spacy_arcparse import Corpus, InputError

pytestmark = pytest.mark.filterwarnings("ignore:.*passed over")
OBJECTS = "{upos:VERB} >obj {}"


def document(name, verb="sell", sentences=1, **fields):
    rows = f"1\t{verb}\t{verb}\tVERB\t_\t_\t0\troot\t0:root\t_\n"
    rows += "2\tit\tit\tPRON\t_\t_\t1\tobj\t1:obj\t_\n"
    opening = f"# newdoc id = {name}\n" + f"# fields = {json.dumps(fields)}\n" * bool(fields)
    return opening + "".join(f"# sent_id = {number}\n{rows}\n" for number in range(sentences))


def verbs(path):
    return [hit["match"].split()[0] for hit in Corpus(path).search(OBJECTS)]


@pytest.fixture
def stored(arcparse, tmp_path):
    def store(content, name="a.parquet"):
        (source := tmp_path / ".source.conllu").write_text(content)
        assert arcparse("convert", source, tmp_path / name).code == 0
        return tmp_path / name

    return store


def test_fields_are_stored_once_for_a_document(stored, arcparse):
    content = document("a", sentences=30, embedding=[0.25] * 1000)
    table = pyarrow.parquet.read_table(path := stored(content))
    assert json.dumps(table.to_pylist()).count("0.25") == 1000
    assert arcparse("convert", path, "-").out == content
    assert Corpus(path).search(OBJECTS)[-1]["document.embedding"] == [0.25] * 1000


def test_each_file_of_a_folder_counts_once(stored, arcparse, tmp_path):
    stale = stored(document("a", "stale"))
    os.utime(stale, (0, 0))
    for verb, name in [("new", "a.conllu"), ("lines", "b.jsonl"), ("docs", "c.spacy")]:
        stored(document(name, verb), name)
    (tmp_path / "texts.jsonl").write_text('{"text": "Go."}')
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/up").symlink_to(tmp_path)
    (tmp_path / "0-link.conllu").symlink_to(tmp_path / "a.conllu")
    assert verbs(tmp_path) == ["new", "lines", "docs"]
    assert arcparse("convert", tmp_path, tmp_path / "all.parquet").code == 0
    assert verbs(tmp_path) == verbs(tmp_path / "all.parquet") == ["new", "lines", "docs"]
    told = arcparse("count", OBJECTS, tmp_path).err
    for name in ("a.parquet", "all.parquet", "texts.jsonl", "up", "0-link.conllu"):
        assert f"{name}:" in told
    (tmp_path / "b.jsonl").unlink()
    with pytest.raises(InputError, match="all.parquet: .* they would count twice"):
        Corpus(tmp_path)


def test_joined_files_keep_their_sentences_apart(stored, arcparse, tmp_path):
    contents = document("a", "one", genre="x"), document("b", "two", 3, genre="y")
    tables = [pyarrow.parquet.read_table(stored(content)) for content in contents]
    for rows in (3, 1000):  # with 3, a sentence lies in two groups
        pyarrow.parquet.write_table(
            pyarrow.concat_tables(tables), path := tmp_path / "j.parquet", rows
        )
        found = Corpus(path).search("{lemma:/.*/} >> {}")
        assert [(hit["match"], hit["document.genre"]) for hit in found] == [
            ("one it", "x"),
            *[("two it", "y")] * 3,
        ]
        assert arcparse("convert", path, "-").out == "".join(contents)


@pytest.mark.parametrize("library", [pandas, polars])
@pytest.mark.parametrize(
    "source", [SAMPLE, REPOSITORY / "tests/released/deb328f/corpus.conllu", None]
)
def test_a_file_that_was_rewritten_reads_as_before(stored, arcparse, tmp_path, library, source):
    content = source.read_text() if source else document("a")
    frame, path = library.read_parquet(original := stored(content)), tmp_path / "again.parquet"
    (frame.to_parquet if library is pandas else frame.write_parquet)(path)
    assert arcparse("convert", path, "-").out == content
    for pattern in (OBJECTS, "{token:/.*/} >> {lemma:/.*/}"):
        assert Corpus(path).search(pattern) == Corpus(original).search(pattern)


def test_only_whole_documents_can_be_filtered(stored, tmp_path):
    table = pyarrow.parquet.read_table(stored(document("a", "one") + document("b", "two", 2, x=1)))
    column, path = pyarrow.compute.field, tmp_path / "filtered.parquet"
    pyarrow.parquet.write_table(table.filter(column("document") == "b"), path)
    assert verbs(path) == ["two", "two"]
    for kept, cause in [
        (column("upos") != "VERB", ":1: the sentence has lost words"),
        (column("sentence") != 2, ":3: the document has lost its first word"),
    ]:
        pyarrow.parquet.write_table(table.filter(kept), path)
        with pytest.raises(InputError, match=cause):
            verbs(path)


def test_a_flipped_bit_changes_no_count(stored, tmp_path):
    def counts(path):
        return Corpus(path).count("{upos:VERB}=v >obj {}", "v.lemma")

    path = stored(SAMPLE.read_text())
    expected, content, refused = counts(path), path.read_bytes(), 0
    data_bytes = len(content) - pyarrow.parquet.read_metadata(path).serialized_size - 8
    for place in range(4, data_bytes, 29):
        path.write_bytes(content[:place] + bytes([content[place] ^ 4]) + content[place + 1 :])
        try:
            assert counts(path) == expected, place
        except InputError:
            refused += 1
    assert refused > 10


def test_words_count_under_their_own_document_after_an_empty_one(tmp_path):
    content = '# newdoc id = empty\n# fields = {"genre": "none"}\n\n' + document("b")
    (tmp_path / "a.conllu").write_text(
        content + document("c").replace("\n", "\n# fields = " + "[" * 5000 + "\n", 1)
    )
    assert [hit["document"] for hit in Corpus(tmp_path).search(OBJECTS)] == ["b", "c"]
    assert Corpus(tmp_path).field_names() == []
