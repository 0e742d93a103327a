"""The shipped tokenizers on text that no treebank has. The examples are model-labelled.

The tokenizers need no transformer.
"""

import unicodedata
from functools import cache

import pytest
import spacy
from helpers import validation_errors, written
from spacy.tokens import DocBin

from spacy_arcparse import read_conllu
from spacy_arcparse.pretrained.catalogue import LANGUAGES, folder_of, overlay_of
from spacy_arcparse.pretrained.overlays import assembled
from spacy_arcparse.treebank.reader import parse_sentence

# Two words of each script, for the marks to stand on.
WORDS = {
    "el": "σπίτι νερό",
    "fa": "کتاب خانه",
    "he": "ספר ילד",
    "ja": "学校 先生",
    "ko": "학교 사과",
    "ru": "книга город",
    "uk": "книга місто",
    "vi": "cơm người",
    "zh": "学校 老师",
}
PAIRS = ["()", "[]", "{}", '""', "“”", "„“", "«»", "»«", "¿?", "¡!", "（）", "「」"]


@cache
def pipeline(name):
    if overlay_of(name) is None:
        return spacy.load(folder_of(name), exclude=["tok2vec", "arc_parser", "eud_tree_splitter"])
    with assembled(folder_of(name), overlay_of(name)) as folder:
        return spacy.load(
            folder, exclude=["tok2vec", "arc_parser", "eud_tree_splitter", "treebank_tagger"]
        )


def words(name, text):
    """With + between the words of one token."""
    doc = pipeline(name).make_doc(text)
    assert doc.text == text
    return "".join(
        ("+" if token._.multiword and token._.multiword.start < token.i else " ") + token._.form
        for token in doc
    ).strip()


@pytest.mark.parametrize("name", [*LANGUAGES, "en_accurate"])
def test_every_mark_comes_off(name):
    first, second = WORDS.get(name, "radio piano").split()
    expected = [[second, mark] for mark in ".,;:!?…،؛؟。，！？"]
    expected += [[opening, second, closing] for opening, closing in PAIRS]
    expected += [["(", second, ")", mark] for mark in ".,!?"] + [["(", second, "!", ")"]]
    for tokens in expected:
        doc = pipeline(name).make_doc(f"{first} {''.join(tokens)}")
        assert [token.text for token in doc[-len(tokens) :]] == tokens
    # Some treebanks make a token of each dot.
    assert second in [token.text for token in pipeline(name).make_doc(f"{first} {second}...")]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("es", "Envíame", "Envía+me"),
        ("es", "¡Devuélvanme!", "¡ Devuelvan+me !"),
        ("es", "dárselo oírlo dímelo hazlo", "dar+se+lo oír+lo di+me+lo haz+lo"),
        ("es", "ayúdanos ayudame vámonos sentaos", "ayuda+nos ayuda+me vamos+nos sentad+os"),
        ("es", "MÍRALO", "MIRA+LO"),
        ("es", "tomate pétalo hablase sale deseos vela", "tomate pétalo hablase sale deseos vela"),
        ("es", "con Adela", "con Adela"),
        ("it", "Mandami", "Manda+mi"),
        ("it", "Ridatemi", "Ridate+mi"),
        ("it", "dimmelo fatelo parlagliene sugli", "dim+me+lo fate+lo parla+glie+ne su+gli"),
        ("it", "salami esami amavi tremila in Brasile", "salami esami amavi tremila in Brasile"),
        ("pt", "comprá-lo-ei dir-te-ia deu-me", "comprarei+lo diria+te deu+me"),
        ("pt", "naquilo guarda-chuva bem-te-vi", "em+aquilo guarda-chuva bem-te-vi"),
        ("pt", "Ela nos ama nos dias frios", "Ela nos ama em+os dias frios"),
        ("de", "durchs fürs übers", "durch+das für+das über+das"),
        ("cs", "abyste kdybych", "aby+byste když+bych"),
        ("fi", "ettemme", "että+emme"),
        ("fr", "Je mange des fraises", "Je mange des fraises"),
        ("fr", "Avez-vous des questions", "Avez -vous des questions"),
        ("fr", "la couleur des murs", "la couleur de+les murs"),
        ("fr", "quelqu’un auxquelles", "quelqu’un à+lesquelles"),
        ("ro", "ne-au strâns-o într-un spală-te", "ne- au strâns -o într- un spală -te"),
        ("he", "הילד הלך", "ה+ילד הלך"),
        ("vi", "Bạn ăn cơm chưa? Tôi ăn rồi.", "Bạn ăn cơm chưa ? Tôi ăn rồi ."),
        ("en", "Yahoo! says it's late", "Yahoo! says it+'s late"),
    ],
)
def test_multiword_tokens_follow_grammar(name, text, expected):
    assert words(name, text) == expected


@pytest.mark.parametrize(
    ("name", "text", "kept"),
    [
        ("de", "Im Garten und zum Bahnhof", ["Garten", "Bahnhof"]),
        ("it", "della nonna nel bosco", ["nonna", "bosco"]),
        ("fr", "du beurre au citron", ["beurre", "citron"]),
        (
            "de",
            unicodedata.normalize("NFD", "über Gärten"),
            [unicodedata.normalize("NFD", "Gärten")],
        ),
    ],
)
def test_a_stop_word_is_one_by_its_form(name, text, kept):
    assert [token.text for token in pipeline(name).make_doc(text) if not token.is_stop] == kept


def test_norms_and_numbers_follow_the_form():
    assert [token.norm_ for token in pipeline("de").make_doc("Im")] == ["in", "dem"]
    assert [token.like_num for token in pipeline("pt").make_doc("num")] == [False, True]
    [number] = [
        token for token in pipeline("fr").make_doc("il a 48 500 euros") if " " in token.text
    ]
    assert number.like_num


def test_one_letter_for_two_words_has_both_in_conllu_and_reads_back(tmp_path):
    nlp, text = pipeline("pt"), "Vou à praia"
    doc = nlp.make_doc(text)
    for token, head, dep, upos in zip(
        doc, [0, 2, 0], ["ROOT", "case", "obl"], ["VERB", "ADP", "NOUN"], strict=True
    ):
        token.head, token.dep_, token.pos_ = doc[head], dep, upos
    for token in doc:
        token._.enhanced_heads = [(None, "root") if token.i == 0 else (token.head, token.dep_)]
    [stored] = (
        DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(nlp.vocab)
    )
    conllu = written(stored, tmp_path)
    assert [(row.id, row.form, row.upos, row.deps) for row in parse_sentence(conllu, "").rows] == [
        ("1", "Vou", "VERB", "0:root"),
        ("2-3", "à", "_", "_"),
        ("2", "a", "ADP", "4:case"),
        ("3", "a", "DET", "4:det"),
        ("4", "praia", "NOUN", "1:obl"),
    ]
    assert validation_errors(tmp_path / "out.conllu") == []
    [read] = read_conllu(tmp_path / "out.conllu", nlp.vocab)
    assert (read.text, written(read, tmp_path)) == (text, conllu)

    # A correction that one Token cannot hold is kept too.
    corrected = conllu.replace("4\tdet\t4:det", "1\tobj\t1:obj")
    (tmp_path / "in.conllu").write_text(corrected, encoding="utf-8")
    assert written(read_conllu(tmp_path / "in.conllu", nlp.vocab), tmp_path) == corrected
