import pytest
import simplemma

from spacy_arcparse.lang.dictionary import dictionary_of
from spacy_arcparse.lang.spelling import Spelling

open_anew = dictionary_of.__wrapped__


@pytest.mark.parametrize("form", ["veux", "chevaux", "élèves", "irai"])
def test_it_answers_as_simplemma_does(form):
    assert dictionary_of("fr").lemmas(form) == (simplemma.lemmatize(form, "fr"),)


def test_it_finds_a_word_without_its_accents():
    dictionary = dictionary_of("fr")
    assert "eleves" not in dictionary
    assert "élèves" in [form for form, _ in dictionary.similar("eleves")]


def test_a_damaged_or_unwritable_cache_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("ARCPARSE_CACHE", str(tmp_path))
    expected = open_anew("id").lemmas("membaca")
    [index] = tmp_path.glob("*.index")
    index.write_bytes(index.read_bytes()[:100])
    assert open_anew("id").lemmas("membaca") == expected == ("baca",)
    monkeypatch.setenv("ARCPARSE_CACHE", str(index / "below a file"))
    assert open_anew("id").lemmas("membaca") == expected


def test_a_language_without_one_has_no_words():
    assert not dictionary_of("ko")
    assert "학교" not in dictionary_of("ko")


@pytest.mark.parametrize(
    ("language", "typed", "lower"),
    [
        ("tr", "IŞIK İNEK", "ışık inek"),
        ("de", "INSEL", "insel"),
        ("ro", "ŞŢ", "șț"),
        ("tr", "Ş", "ş"),
        ("fa", "كي", "کی"),
        ("ru", "Кни́га", "книга"),
        ("mk", "ѓ", "ѓ"),
    ],
)
def test_letters_follow_the_language(language, typed, lower):
    spelling = Spelling(language)
    assert spelling.lower(spelling.standard(typed)) == lower
