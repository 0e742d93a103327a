import sys

import pytest
import spacy
from helpers import SHARED, needs_treebanks

import spacy_arcparse
from spacy_arcparse.files.conllu import read_sentences
from spacy_arcparse.files.text import Passage
from spacy_arcparse.jobs.language import foreign_language


@pytest.mark.parametrize(
    ("lang", "text", "found"),
    [
        ("en", "Der Hund will schlafen.", "de"),
        ("en", "Собака хочет спать под столом.", "ru"),
        ("de", "The dog wants to sleep under the table.", "en"),
        ("nb", "Hunden ønsker å sove under kjøkkenbordet.", None),
        ("en", "Angela Merkel met Nicolas Sarkozy.", None),
        ("en", "See https://example.de/der/hund/will/schlafen or schreib@mir.example.de", None),
        ("en", "Danke schön!", None),  # too little to tell
        ("xx", "Der Hund will schlafen.", None),
        ("en", "", None),
    ],
)
def test_only_plainly_foreign_text_is_noticed(lang, text, found):
    assert foreign_language(spacy.blank(lang), [Passage(text, 1)]) == found


def test_words_that_the_dictionary_lists_need_no_identifier(monkeypatch):
    nlp = spacy_arcparse.load("sk")
    assert foreign_language(nlp, [Passage("Děti včera večer řekly několik příběhů.", 1)]) == "cs"
    monkeypatch.setitem(sys.modules, "py3langid", None)
    assert foreign_language(nlp, [Passage("Deti včera čítali dlhé príbehy.", 1)]) is None


@pytest.mark.parametrize("processes", [1, 2])
def test_parse_warns_once_and_goes_on(arcparse, model_dir, tmp_path, processes):
    texts = ["The dog wants to sleep.", *["\nDer Hund will unter dem Tisch schlafen."] * 2]
    files = [tmp_path / f"{number}.txt" for number in range(3)]
    for file, text in zip(files, texts, strict=True):
        file.write_text(text)
    result = arcparse("parse", *files, "--model", model_dir, "--processes", processes)
    [warning] = result.err.splitlines()
    assert warning.startswith(f"{files[1]}:")
    assert "warning: this looks like the language 'de'" in warning
    assert "arcparse models" in warning
    assert (result.code, result.out.count("\tHund\t") >= 2) == (0, True)


@needs_treebanks
def test_english_web_text_gives_no_warning():
    sentences = list(read_sentences(SHARED / "ud" / "r2.16" / "en_ewt-ud-dev.conllu"))
    nlp = spacy.blank("en")
    assert not any(foreign_language(nlp, sentences[start:]) for start in range(0, 2000, 50))
