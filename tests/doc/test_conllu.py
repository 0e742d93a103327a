"""Docs from and to CoNLL-U."""

import itertools
import json
import random

import conllu
import pytest
from helpers import (
    SHARED,
    case,
    needs_treebanks,
    random_sentence,
    table,
    validation_errors,
    written,
)
from spacy.tokens import Doc

from spacy_arcparse import InputError, from_token_list, read_conllu, to_token_lists, write_conllu
from spacy_arcparse.doc import files, storage
from spacy_arcparse.doc.files import read_doc_bin
from spacy_arcparse.doc.from_treebank import restore_doc
from spacy_arcparse.doc.to_treebank import batch_to_sentences, doc_to_sentences
from spacy_arcparse.doc.verbatim import is_plain
from spacy_arcparse.files.conllu import read_sentences
from spacy_arcparse.treebank.sentence import Sentence

CLEAN = case("00").read_text()


def test_multiword_tokens_are_slices_of_the_text(vocab):
    spanish, german = read_conllu(case("01"), vocab)
    assert (len(spanish) + len(german), spanish.text) == (
        18,
        "Lleva la cesta al molino y déjamela. ",
    )
    assert [(token.text, token._.form, token.norm_, token.idx) for token in german[:2]] == [
        ("I", "In", "in", 0),
        ("m", "dem", "dem", 1),
    ]
    assert (spanish[4]._.multiword.text, spanish[5]._.multiword) == ("al", None)


def test_spacing_becomes_the_text(vocab):
    assert (
        "".join(doc.text for doc in read_conllu(case("14a"), vocab))
        == "\tMoss  covers\r\nold\u00a0walls.\n\nIvy climbs."
    )
    assert next(read_conllu(case("03"), vocab))[3].text == "48 500"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("NOUN\t_\t_", "noun\tNN\tNumber=Sing|Case=Nom"),
        ("NOUN\t_\t_", "NOUN\t_\tpl|POS=X"),
        ("NOUN\t_\t_", "NOUN\t_\tPOS=VERB|PronType=Rel,Int"),
        ("2:nsubj|4:nsubj", "4:nsubj|2:nsubj|2:nsubj|9:obj|7.1:obj|1:dep"),
        ("0\troot", "0\tROOT"),
        ("2\tdet", "_\tdet"),
        ("2\tdet", "2\troot"),
        ("3:nsubj\t_", "3:nsubj\tSpacesBefore=\\s|SpacesAfter=x|SpaceAfter=Yes"),
        ("1\tThe", "1-2\tà\t_\t_\t_\tTypo=Yes\t_\t_\t_\tA=b\n1\tThe"),
        ("# sent_id = clean-1\n# text = The kettle whistled.\n", ""),
    ],
)
@pytest.mark.parametrize("sentences_per_doc", [1, 2])
def test_what_spacy_cannot_hold_comes_back_too(vocab, tmp_path, old, new, sentences_per_doc):
    content = CLEAN.replace(old, new, 1)
    assert content != CLEAN
    (tmp_path / "in.conllu").write_text(content)
    docs = read_conllu(tmp_path / "in.conllu", vocab, sentences_per_doc=sentences_per_doc)
    assert written((Doc(vocab).from_bytes(doc.to_bytes()) for doc in docs), tmp_path) == content


def test_edits_reach_the_file(vocab, tmp_path):
    doc = next(read_conllu(case("18"), vocab))
    doc[0].lemma_, doc[0].dep_ = "quince", "obj"
    assert table(written(doc, tmp_path))[0] == [
        "1",
        "Pears",
        "quince",
        "NOUN",
        "_",
        "Number=Plur",
        "2",
        "obj",
        "_",
        "Zone=north|Checked|Rule=a=b",
    ]


def test_sentences_stay_whole_where_spacys_edges_are_wrong(vocab, tmp_path):
    # Heads zigzag from end to end, which is more than spaCy's repair of its edges can follow.
    order = [index for pair in zip(range(39, -1, -1), range(40, 80), strict=True) for index in pair]
    heads = dict(zip(order, [order[0], *order], strict=False))
    doc = Doc(
        vocab, words=["w"] * 80, heads=[heads[index] for index in range(80)], deps=["dep"] * 80
    )
    assert written(doc, tmp_path).count("# sent_id") == 1


def test_token_lists(vocab):
    lists = conllu.parse(case("02a").read_text())
    assert to_token_lists(from_token_list(lists, vocab)) == lists
    assert from_token_list(lists[0], vocab)[0].head.text == "chew"


def test_a_newer_format_is_refused(vocab):
    doc = next(read_conllu(case("00"), vocab))
    assert doc.user_data[storage.key(storage.FORMAT, 0)] == 2
    doc.user_data[storage.key(storage.FORMAT, 0)] = 3
    with pytest.raises(InputError, match="upgrade"):
        to_token_lists(doc)


@needs_treebanks
@pytest.mark.parametrize("name", ["r2.16/fr_sequoia", "r2.7/ta_ttb", "r2.7/et_ewt"])
def test_real_treebanks_come_back_byte_for_byte(arcparse, tmp_path, name):
    path = SHARED / f"ud/{name}-ud-dev.conllu"
    arcparse("convert", path, tmp_path / "docs.spacy")
    assert arcparse("convert", tmp_path / "docs.spacy", "-").out.encode() == path.read_bytes()


def test_any_part_of_a_sentence_is_written_with_a_sound_tree_and_graph(nlp, tmp_path):
    doc = nlp("She reads the letter that arrived.")
    spans = [doc[start:end] for start in range(len(doc)) for end in range(start + 1, len(doc) + 1)]
    rows = table(written([span.as_doc(copy_user_data=True) for span in spans], tmp_path))
    assert {row[7] for row in rows if row[6] == "0"} == {"root"}
    assert validation_errors(tmp_path / "out.conllu") == []


def test_a_sentence_has_its_id_and_comments(vocab):
    [doc] = read_conllu(case("00"), vocab, sentences_per_doc=2)
    assert [span._.sent_id for span in doc.sents] == ["clean-1", "clean-2"]
    assert list(doc.sents)[1]._.comments[-1] == "# text = Bakers knead and shape dough."
    assert (doc._.sent_id, doc[1:2]._.sent_id, doc[1:2]._.comments) == ("clean-1", None, [])


@pytest.mark.parametrize("name", ["01", "02a", "11a", "14a", "18"])
def test_json_keeps_all_of_a_file(vocab, tmp_path, name):
    stored = [json.dumps(doc.to_json(["arcparse"])) for doc in read_conllu(case(name), vocab)]
    docs = [Doc(vocab).from_json(json.loads(line)) for line in stored]
    assert written(docs, tmp_path) == case(name).read_bytes().decode()


def test_a_doc_knows_its_document(arcparse, vocab, tmp_path):
    opening = '# newdoc id = {}\n# fields = {{"genre": "{}"}}\n'
    content = CLEAN + opening.format("a", "news") + CLEAN + opening.format("b", "mail") + CLEAN
    (path := tmp_path / "in.conllu").write_text(content)
    expected = [
        (name, {"genre": genre} if genre else {})
        for name, genre in [(None, None), ("a", "news"), ("b", "mail")]
        for _ in range(CLEAN.count("sent_id"))
    ]
    arcparse("convert", path, tmp_path / "docs.spacy")
    stored = list(read_doc_bin(tmp_path / "docs.spacy", vocab))
    sentences = [own for doc in read_conllu(path, vocab, sentences_per_doc=3) for own in doc.sents]
    for found in (list(read_conllu(path, vocab)), stored, sentences):
        assert [(own._.document_id, own._.document_fields) for own in found] == expected
    assert written(stored, tmp_path) == content


ODD_CELLS = {
    "form": ["_", "a b", "a\u00a0b", "a\u2028b", "#"],
    "lemma": ["_", "ROOT", "\x0b"],
    "upos": ["_", "noun", "SPACE"],
    "xpos": ["_", "NOUN", "ROOT"],
    "feats": ["_", "B=x|A=y", "A=y,x", "A=x|A=y", "POS=X", "pl", "Ab=x|AC=y", "AC=y|Ab=x"],
    "deprel": ["_", "root", "ROOT", "dep"],
    "deps": ["_", "0:root", "1:a", "2:b|1:a", "1:b|1:a", "1:a|1:a", "99:a", "1.1:a", "2:ROOT"],
    "misc": ["SpaceAfter=No", "SpacesAfter=\\n", "SpacesBefore=\\s", "SpaceAtEnd=No", "A=b"],
}


def test_sentences_with_odd_cells_come_back_as_they_were(vocab, tmp_path):
    """Most are taken for plain ones, and are not checked by writing them out."""
    rng = random.Random(0)
    clean = [*read_sentences(case("00")), *read_sentences(case("01"))]
    clean += [sentence.only("upos", "misc") for sentence in clean]
    sentences = []
    for _ in range(1500):
        comments, rows = (sentence := rng.choice(clean)).comments, list(sentence.rows)
        for column in rng.sample(list(ODD_CELLS), 2):
            place = rng.randrange(len(rows))
            rows[place] = rows[place]._replace(**{column: rng.choice(ODD_CELLS[column])})
        sentences.append(Sentence(comments, rows))
    assert 300 < sum(map(is_plain, sentences)) < 1200
    (path := tmp_path / "in.conllu").write_bytes("".join(map(str, sentences)).encode())
    for size in (1, 2):
        found = written(read_conllu(path, vocab, sentences_per_doc=size), tmp_path)
        assert found.split("\n\n") == path.read_bytes().decode().split("\n\n")


def test_the_confidences_in_a_file_are_read_and_written_again(vocab, tmp_path):
    misc = "HeadConfidence=0.9000|DeprelConfidence=0.8000|DepsConfidence=0.7000|SpaceAfter=No"
    text = f"# sent_id = 1\n# text = Go\n1\tGo\tgo\tVERB\t_\t_\t0\troot\t0:root\t{misc}\n\n"
    (tmp_path / "in.conllu").write_text(text)
    [doc] = read_conllu(tmp_path / "in.conllu", vocab)
    assert (doc[0]._.head_confidence, doc[0]._.dep_confidence) == (0.9, 0.8)
    write_conllu(doc, tmp_path / "out.conllu", confidence=True)
    written = (tmp_path / "out.conllu").read_text().strip().rpartition("\t")[2]
    assert sorted(written.split("|")) == sorted(misc.split("|"))


@pytest.mark.parametrize("confidence", [False, True])
def test_a_batch_gives_the_sentences_of_its_docs(nlp, confidence):
    texts = ["", " \n", "\tShe didn't leave. He  stayed.\n\n", "Rain", "  Ivy climbs. "]
    docs = [*nlp.pipe(texts), *map(nlp.make_doc, texts)]
    docs += [doc for name in ("00", "01", "14a") for doc in read_conllu(case(name), nlp.vocab)]
    for seed in range(10):
        random.Random(seed).shuffle(docs)
        numbers = itertools.count(1)
        alone = [doc_to_sentences(doc, confidence=confidence, numbers=numbers) for doc in docs]
        assert list(batch_to_sentences(docs, confidence=confidence)) == alone


@pytest.mark.parametrize("size", [1, 3])
def test_a_doc_that_is_restored_in_parts_is_the_same(vocab, monkeypatch, size):
    monkeypatch.setattr(files, "_SENTENCES_AT_A_TIME", size)
    rng = random.Random(0)
    sentences = [own for name in ("00", "01", "03", "14a") for own in read_sentences(case(name))]
    sentences += [random_sentence(rng, number) for number in range(40)]
    rng.shuffle(sentences)
    whole, joined = restore_doc(vocab, sentences), files.restore_long_doc(vocab, sentences)
    columns = ["ORTH", "SPACY", "NORM", "LEMMA", "POS", "TAG", "MORPH", "HEAD", "DEP", "SENT_START"]
    assert joined.to_array(columns).tolist() == whole.to_array(columns).tolist()
    assert doc_to_sentences(joined) == doc_to_sentences(whole)
