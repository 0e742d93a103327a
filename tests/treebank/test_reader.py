import subprocess
import sys

import pytest
from helpers import case

from spacy_arcparse import InputError
from spacy_arcparse.files import streams, text
from spacy_arcparse.files.conllu import read_sentences
from spacy_arcparse.files.streams import MAX_LINE_BYTES, open_output

CLEAN = case("00").read_text()


def read(tmp_path, content, **options):
    path = tmp_path / "in.conllu"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_sentences(path, **options))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r"),
        "\n\n" + CLEAN.replace("\n\n", "\n\n\n \t\n"),
        CLEAN.replace("\t_\n", "\t_ \t\n"),
        CLEAN.replace("\n\n#", "\n\n\ufeff#"),
    ],
)
def test_files_as_people_save_them(tmp_path, saved):
    assert "".join(map(str, read(tmp_path, saved))) == CLEAN


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2\tkettle", "3\tkettle", ":4: ID '3' stands where 2 belongs"),
        ("\t3\tnsubj", "\t9\tnsubj", ":4: HEAD 9 is past the last word"),
        ("\t3\tnsubj", "\t-1\tnsubj", ":4: HEAD '-1' is neither"),
        ("\t3\tnsubj", "\t2\tnsubj", ":4: the heads form the cycle 2 → 2"),
        ("3:nsubj", "nsubj", ":4: DEPS 'nsubj' is not"),
        ("\tNOUN\t_\t_\t3", "\t\t_\t_\t3", ":4: UPOS is empty"),
        ("\t3:nsubj", "", ":4: expected 10 columns"),
        ("4\t.\t", "4-5\tx" + "\t_" * 8 + "\n4\t.\t", ":6: the range 4-5 runs past"),
        (
            "\n\n# sent_id = clean-2\n# text = Bakers knead and shape dough.",
            "",
            ":7: .* blank line",
        ),
    ],
)
def test_faults_are_told_by_line(tmp_path, old, new, message):
    with pytest.raises(InputError, match=f"in.conllu{message}"):
        read(tmp_path, CLEAN.replace(old, new, 1))


def test_a_bad_byte_after_the_sample_is_refused_at_its_line(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "_SAMPLE_BYTES", 20)
    with pytest.raises(InputError, match=":4: the line is not .*--encoding"):
        read(tmp_path, CLEAN.replace("2\tkettle", "2\tkéttle").encode("latin-1"))


@pytest.mark.parametrize("size", range(40, 46))
def test_utf8_is_read_wherever_the_sample_ends(tmp_path, monkeypatch, size):
    monkeypatch.setattr(streams, "_SAMPLE_BYTES", size)
    content = "a" * 40 + "😀 café\n"
    (tmp_path / "in.txt").write_bytes(content.encode())
    assert list(streams.read_lines(tmp_path / "in.txt")) == [(1, content)]


@pytest.mark.parametrize("words", [1001, 30_000])
def test_an_overlong_sentence_is_refused_or_skipped(tmp_path, words):
    content = (
        "".join(f"{word}\tx" + "\t_" * 8 + "\n" for word in range(1, words + 1)) + "\n" + CLEAN
    )
    with pytest.raises(InputError, match=":1: .* limit of 1,000 words"):
        read(tmp_path, content)
    skipped = []
    assert (len(read(tmp_path, content, on_invalid=skipped.append)), len(skipped)) == (2, 1)


def test_an_overlong_line_is_refused(tmp_path):
    with pytest.raises(InputError, match=":2: the line is longer"):
        read(tmp_path, "# a\n#" + "é" * (MAX_LINE_BYTES // 2))


def test_a_missing_node_is_refused_where_graphs_are_used(tmp_path):
    content = CLEAN.replace("3:nsubj", "3.1:nsubj")
    assert len(read(tmp_path, content)) == 2
    with pytest.raises(InputError, match=":4: DEPS names the node 3.1"):
        read(tmp_path, content, sound_graphs=True)


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_old_file(tmp_path, failure):
    path = tmp_path / "out"
    path.write_text("old")
    with pytest.raises(type(failure)), open_output(path) as file:
        file.write(b"new")
        raise failure
    assert [(own.name, own.read_text()) for own in tmp_path.iterdir()] == [("out", "old")]


@pytest.mark.parametrize(
    "content", ["One two. Three four! " * 30, "word " * 90, " \n\na\nb\n\n\nc" + "x" * 300 + " d\n"]
)
def test_passages_are_the_text_and_cut_no_word(tmp_path, monkeypatch, content):
    monkeypatch.setattr(text, "MAX_PASSAGE_CHARACTERS", 100)
    (tmp_path / "in.txt").write_text(content)
    passages = list(text.read_paragraphs(streams.read_lines(tmp_path / "in.txt")))
    assert len(passages) > 1
    assert "".join(passage.text for passage in passages) == content
    assert [word for passage in passages for word in passage.text.split()] == content.split()
    assert any(passage.is_cut for passage in passages) == ("." not in content)


def test_the_lower_layers_and_the_default_decoder_need_neither_spacy_nor_numba():
    modules = ["treebank.metrics", "eud.oracle", "eud.repair", "trees.search", "nn.arc_vectors"]
    code = "".join(f"import spacy_arcparse.{name}; " for name in modules)
    code += "assert spacy_arcparse.eud.repair.repair_tree({1: 2, 2: 1}, 2).count(0) == 1; "
    code += "import sys; sys.exit('spacy' in sys.modules or 'numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
