"""Docs from and to CoNLL-U, and the tokenizer."""

import re

import conllu
import pytest
import spacy
from helpers import SHARED, case, examples_of, needs_treebanks, table, validation_errors
from hypothesis import example, given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_arcparse import InputError, from_token_list, read_conllu, to_token_lists, write_conllu
from spacy_arcparse.pipeline import storage

CLEAN = case("00").read_text()

OUR_TOKENIZER = {"nlp": {"tokenizer": {"@tokenizers": "spacy_arcparse.TreebankTokenizer.v1"}}}


def written(docs, tmp_path):
    write_conllu(docs, tmp_path / "out.conllu")
    return (tmp_path / "out.conllu").read_bytes().decode()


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
    assert doc.user_data[storage.key(storage.FORMAT, 0)] == 1
    doc.user_data[storage.key(storage.FORMAT, 0)] = 2
    with pytest.raises(InputError, match="upgrade"):
        to_token_lists(doc)


@needs_treebanks
@pytest.mark.parametrize("name", ["r2.16/fr_sequoia", "r2.7/ta_ttb", "r2.7/et_ewt"])
def test_real_treebanks_come_back_byte_for_byte(arcparse, tmp_path, name):
    path = SHARED / f"ud/{name}-ud-dev.conllu"
    arcparse("convert", path, tmp_path / "docs.spacy")
    assert arcparse("convert", tmp_path / "docs.spacy", "-").out.encode() == path.read_bytes()


def test_any_text_is_kept_and_written_as_valid_conllu(nlp, tmp_path):
    odd = st.sampled_from([" ", "\n\n", "\r", "\x1c", "\x85", "\u2028", ".", "#", "_", "don't"])
    docs = []

    @settings(max_examples=300)
    @given(st.lists(st.text() | odd).map("".join))
    @example("  a \n b\t\u00a0")
    def check(text):
        doc = nlp(text)
        assert doc.text == text
        assert not any(token.head.is_space for token in doc if not token.is_space)
        written(doc, tmp_path)
        restored = "".join(own.text for own in read_conllu(tmp_path / "out.conllu", nlp.vocab))
        assert restored == (text if text.strip() else "")
        docs.append(doc)

    check()
    written(docs, tmp_path)
    errors = validation_errors(tmp_path / "out.conllu")
    assert [error for error in errors if "unicode-normalization" not in error] == []


def test_the_tokenizer_learns_multiword_tokens(tmp_path):
    nlp = spacy.blank("es", config=OUR_TOKENIZER)
    assert [token.text for token in nlp("¿Vas  al río?")] == ["¿", "Vas", " ", "al", "río", "?"]
    nlp.initialize(lambda: examples_of(nlp, case("01")))
    nlp.to_disk(tmp_path / "model")
    doc = spacy.load(tmp_path / "model")("Al río, déjamela")
    assert doc.text == "Al río, déjamela"
    assert [token._.form for token in doc] == ["A", "el", "río", ",", "deja", "me", "la"]
    assert "1-2\tAl\t" in written(doc, tmp_path)


def test_the_tokenizer_uses_context_where_a_token_has_two_readings(tmp_path):
    def row(*columns):
        return "\t".join(columns) + "\t_" * 8 + "\n"

    contracted = (
        row("1", "prix") + row("2-3", "des") + row("2", "de") + row("3", "les") + row("4", "pommes")
    )
    plain = row("1", "mange") + row("2", "des") + row("3", "pommes")
    (tmp_path / "in.conllu").write_text(f"{contracted}\n{plain}\n" * 5)
    nlp = spacy.blank("xx", config=OUR_TOKENIZER)
    nlp.initialize(lambda: examples_of(nlp, tmp_path / "in.conllu"))
    assert [len(nlp(text)) for text in ("prix des noix", "mange des noix")] == [4, 3]


@pytest.mark.parametrize(("times", "words"), [(1, ["bakers"]), (20, ["baker", "s"])])
def test_the_tokenizer_learns_only_common_misspellings(tmp_path, times, words):
    rows = ["1-2 bakers _ _ _ _", "1 baker _ _ _ _", "2 s _ _ _ Typo=Yes"]
    sentence = "".join(row.replace(" ", "\t") + "\t_" * 4 + "\n" for row in rows)
    (tmp_path / "in.conllu").write_text(f"{sentence}\n" * times)
    nlp = spacy.blank("en", config=OUR_TOKENIZER)
    nlp.initialize(lambda: examples_of(nlp, tmp_path / "in.conllu"))
    assert [token.text for token in nlp("bakers")] == words


def test_a_huge_token_spoils_nothing_around_it(nlp):
    doc = nlp("The baker kneads the dough. " + "(?" * 100_000 + "\n\nClose the window!")
    assert [token.dep_ for token in doc[:5]] == ["det", "nsubj", "ROOT", "det", "obj"]
    assert (len(doc[6]), doc[-4].dep_) == (200_000, "ROOT")


def test_a_cut_by_analogy_is_the_cut_by_junctions(nlp):
    chunks = [
        opening + word + closing
        for opening in ("", "(", '"')
        for word in ("dough", "Mr", "Zebras", "NASA", "etc", "iPod", "cannot", "qq")
        for closing in (".", ",", "?!", '."', ").", "...")
    ]
    cuts = {chunk: nlp.tokenizer._by_analogy(chunk) for chunk in chunks}
    cuts = {chunk: own for chunk, own in cuts.items() if own}
    assert len(cuts) > 50
    assert cuts == {chunk: nlp.tokenizer._by_junctions(chunk) for chunk in cuts}


def test_a_rule_that_cuts_inside_words_loses_no_text():
    tokenizer = {"@tokenizers": "spacy_arcparse.TreebankTokenizer.v1"}
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": tokenizer}})
    nlp.tokenizer.base.infix_finditer = re.compile("(?<=[a-z])(?=[A-Z])").finditer
    assert [token.text for token in nlp("(camelHump)")] == ["(", "camel", "Hump", ")"]
