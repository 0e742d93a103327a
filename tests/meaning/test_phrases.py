"""Noun chunks and clauses keep to written words. The graphs are model-labelled."""

import pytest
import spacy

from spacy_arcparse import clauses
from spacy_arcparse.doc.from_treebank import sentences_to_doc
from spacy_arcparse.meaning.noun_chunks import ud_noun_chunks
from spacy_arcparse.treebank.sentence import Row, Sentence


def sentence(words):
    """A word is `form/UPOS/head/label`, and perhaps `/lemma`. `du=2` is a token of the next two."""
    rows, number = [], 1
    for word in words.split():
        if "=" in word:
            form, size = word.split("=")
            rows.append(Row(f"{number}-{number + int(size) - 1}", form))
            continue
        form, upos, head, label, lemma, *_ = *word.split("/"), "_"
        deps = f"{head}:{label}"
        rows.append(Row(str(number), form, lemma, upos, head=head, deprel=label, deps=deps))
        number += 1
    return Sentence([], rows)


def doc_of(language, words):
    return sentences_to_doc(spacy.blank(language).vocab, [sentence(words)])


PRICE = "Le/DET/2/det prix/NOUN/0/root du=2 de/ADP/5/case le/DET/5/det billet/NOUN/2/nmod"
SEND = (
    "Envíame=2 Envía/VERB/0/root me/PRON/1/iobj un/DET/4/det cargador/NOUN/1/obj muy/ADV/6/advmod "
    "nuevo/ADJ/4/amod"
)


@pytest.mark.parametrize(
    ("language", "words", "expected"),
    [
        ("fr", PRICE, ["Le prix", "billet"]),
        ("es", SEND, ["un cargador muy nuevo"]),
        ("he", "לגן=2 ל/ADP/2/case גן/NOUN/0/root", ["לגן"]),
        ("fr", "sac/NOUN/0/root plein/ADJ/1/amod de/ADP/4/case sel/NOUN/2/obl", ["sac", "sel"]),
        (
            "en",
            "I'm=2 I/PRON/3/nsubj 'm/AUX/3/cop someone/PRON/0/root new/ADJ/3/amod",
            ["I", "someone"],
        ),
    ],
)
def test_noun_chunks(language, words, expected):
    doc = doc_of(language, words)
    assert [doc[start:end].text for start, end, _ in ud_noun_chunks(doc)] == expected


def test_a_clause_has_whole_written_words_and_clitic_pronouns():
    [clause] = clauses(doc_of("es", SEND))
    assert (clause.predicate.text, clause.indirect_object.text) == ("Envíame", "me")
    [clause] = clauses(
        doc_of("pt", "Vim/VERB/0/root do=2 de/ADP/4/case o/DET/4/det rio/NOUN/1/obl")
    )
    assert [(marker, span.text) for marker, span in clause.obliques] == [("de", "do rio")]


CRASHES = "Es/PRON/2/nsubj stürzt/VERB/0/root/stürzen ab/ADP/2/compound:prt/ab"


@pytest.mark.parametrize(
    ("language", "words", "lemma"),
    [
        ("de", CRASHES, "abstürzen"),
        ("nl", "Bel/VERB/0/root/op_bellen op/ADP/1/compound:prt/op", "opbellen"),
        ("nl", "Bel/VERB/0/root/bellen op/ADP/1/compound:prt/op", "opbellen"),
        ("fi", "Allekirjoita/VERB/0/root/alle#kirjoittaa", "allekirjoittaa"),
        ("sv", "Ge/VERB/0/root/ge upp/ADV/1/compound:prt/upp", "ge upp"),
    ],
)
def test_a_clause_has_the_dictionarys_lemma(language, words, lemma):
    assert [clause.lemma for clause in clauses(doc_of(language, words))] == [lemma]


def test_the_command_knows_the_language_of_its_pipeline(arcparse, tmp_path):
    (tmp_path / "in.conllu").write_text(str(sentence(CRASHES)), encoding="utf-8")
    spacy.blank("de").to_disk(tmp_path / "model")
    assert (
        '"abstürzen"'
        in arcparse("clauses", tmp_path / "in.conllu", "--model", tmp_path / "model").out
    )
