import unicodedata

import conllu
import pytest
import regex
import spacy
from helpers import case, examples_of, validation_errors, written
from hypothesis import example, given, settings
from hypothesis import strategies as st

from spacy_arcparse import InputError, from_token_list, read_conllu


@pytest.fixture
def config():
    return {"nlp": {"tokenizer": {"@tokenizers": "spacy_arcparse.TreebankTokenizer.v2"}}}


def test_any_text_is_kept_and_written_as_valid_conllu(nlp, tmp_path):
    odd = st.sampled_from([" ", "\n\n", "\r", "\x1c", "\x85", "\u2028", ".", "#", "_", "don't"])
    docs = []

    @settings(max_examples=300)
    @given(st.lists(st.text() | odd).map("".join))
    @example("\x08\x00")
    @example("caf\ufffd")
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
    # The validator objects to decomposed accents and to U+FFFD, which a user's text keeps.
    about_text = ("unicode-normalization", "invalid-utf")
    assert [error for error in errors if not any(name in error for name in about_text)] == []


def test_the_tokenizer_learns_multiword_tokens(config, tmp_path):
    nlp = spacy.blank("es", config=config)
    assert [token.text for token in nlp("¿Vas  al río?")] == ["¿", "Vas", " ", "al", "río", "?"]
    nlp.initialize(lambda: examples_of(nlp, case("01")))
    nlp.to_disk(tmp_path / "model")
    doc = spacy.load(tmp_path / "model")("Al río, déjamela")
    assert doc.text == "Al río, déjamela"
    assert [token._.form for token in doc] == ["A", "el", "río", ",", "deja", "me", "la"]
    assert "1-2\tAl\t" in written(doc, tmp_path)


def test_the_tokenizer_uses_context_where_a_token_has_two_readings(config, tmp_path):
    def row(*columns):
        return "\t".join(columns) + "\t_" * 8 + "\n"

    contracted = (
        row("1", "prix") + row("2-3", "des") + row("2", "de") + row("3", "les") + row("4", "pommes")
    )
    plain = row("1", "mange") + row("2", "des") + row("3", "pommes")
    (tmp_path / "in.conllu").write_text(f"{contracted}\n{plain}\n" * 5)
    nlp = spacy.blank("xx", config=config)
    nlp.initialize(lambda: examples_of(nlp, tmp_path / "in.conllu"))
    assert [len(nlp(text)) for text in ("prix des noix", "mange des noix")] == [4, 3]


@pytest.mark.parametrize(("times", "words"), [(1, ["bakers"]), (20, ["baker", "s"])])
def test_the_tokenizer_learns_only_common_misspellings(config, tmp_path, times, words):
    rows = ["1-2 bakers _ _ _ _", "1 baker _ _ _ _", "2 s _ _ _ Typo=Yes"]
    sentence = "".join(row.replace(" ", "\t") + "\t_" * 4 + "\n" for row in rows)
    (tmp_path / "in.conllu").write_text(f"{sentence}\n" * times)
    nlp = spacy.blank("en", config=config)
    nlp.initialize(lambda: examples_of(nlp, tmp_path / "in.conllu"))
    assert [token.text for token in nlp("bakers")] == words


def test_a_huge_token_spoils_nothing_around_it(nlp):
    doc = nlp("The baker kneads the dough. " + "(?" * 100_000 + "\n\nClose the window!")
    assert [token.dep_ for token in doc[:5]] == ["det", "nsubj", "ROOT", "det", "obj"]
    assert (len(doc[6]), doc[-4].dep_) == (200_000, "ROOT")


def test_a_lone_surrogate_is_bad_input(nlp):
    with pytest.raises(InputError, match="character 2 .* U.D83D, is a lone surrogate"):
        nlp("A \ud83d dog")
    with pytest.raises(InputError, match="lone surrogate"):
        nlp("A dog")[0]._.form = "\ud83d"
    with pytest.raises(InputError, match="lone surrogate"):
        from_token_list(conllu.parse("1\t\ud83d" + "\t_" * 8), nlp.vocab)


def test_spacys_tokenizer_in_our_place_is_saved_and_loaded(model_dir, tmp_path):
    nlp = spacy.load(model_dir)
    nlp.tokenizer = spacy.tokenizer.Tokenizer(nlp.vocab)
    for _ in range(2):
        nlp.to_disk(tmp_path)
        nlp = spacy.load(tmp_path)
        assert [token.text for token in nlp("It can't, (ever).")] == ["It", "can't,", "(ever)."]
        assert [text for _, text in nlp.tokenizer.explain("It can't,")] == ["It", "can't,"]


def test_no_cut_lies_inside_a_character_as_it_is_seen(nlp):
    parts = st.sampled_from([*"ae1 .#'中", "\u0301", "\u200d", "\ufe0f", "\u20e3", *"👍🏽🇨🇦👩"])

    @given(st.lists(parts, max_size=12).map("".join))
    def check(text):
        for chunk in text.split():
            seen = {match.start() for match in regex.finditer(r"\X", chunk)}
            assert {token.idx for token in nlp.make_doc(chunk)} <= seen

    check()


def test_decomposed_text_gets_the_same_analysis(nlp):
    def analysis(form):
        doc = nlp(unicodedata.normalize(form, "Zoë's café (naïve) sold déjà-vu crêpes."))
        return [(t.head.i, t.dep_, t.tag_, t.lemma_) for t in doc]

    assert analysis("NFD") == analysis("NFC")


@pytest.mark.parametrize(
    ("lang", "words"),
    [
        ("fr", "Avez|-vous rendez-vous|? Donne|-le|-moi|, viendra|-t-il"),
        ("de", "Er kam u.a. mit Dr. Roth|, z.B. Montag inkl. Gepäck"),
        ("nb", "Hun så bl.a. Oslo"),
        ("sv", "EU:s 3:e möte"),
        ("fa", "۳٫۵ کیلو"),
    ],
)
def test_a_language_has_conventions_that_its_treebank_need_not_show(lang, words):
    tokenizer = {"@tokenizers": "spacy_arcparse.TreebankTokenizer.v2"}
    nlp = spacy.blank(lang, config={"nlp": {"tokenizer": tokenizer}})
    nlp.tokenizer.from_bytes(nlp.tokenizer.to_bytes())
    found = [token.text for token in nlp(words.replace("|", ""))]
    # Untrained, it cuts around any other hyphen.
    assert found == words.replace("|", " ").replace("rendez-vous", "rendez - vous").split()
