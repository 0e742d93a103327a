from itertools import islice

import pytest
import simplemma
from simplemma.strategies.dictionaries import DefaultDictionaryFactory

from spacy_arcparse.lang.dictionary import dictionary_of
from spacy_arcparse.lang.sieve import Sieve, hash_of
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


def test_a_sieve_passes_every_member_and_few_strangers():
    members = [f"wört{number}" for number in range(5000)]
    strangers = [f"{member}s" for member in members]
    sieve = Sieve.of(list(map(hash_of, members)))
    assert sieve.passing(members) == members
    assert sieve.passing(strangers) == list(filter(sieve.passes, strangers))
    assert len(sieve.passing(strangers)) < 200
    assert not Sieve().passing(members)


@pytest.mark.parametrize("language", ["fr", "id"])
def test_no_word_of_simplemma_is_sieved_out(language):
    table = DefaultDictionaryFactory(cache_max_size=0).get_dictionary(language)
    dictionary = dictionary_of(language)
    for form, lemma in islice(table.items(), 0, None, 50):
        form, lemma = (dictionary.spelling.standard(word).lower() for word in (form, lemma))
        assert lemma in dictionary.lemmas(form)
        assert list(dictionary.forms_among([form])) == [form]
        assert list(dictionary.lemmas_among([lemma])) == [lemma]
