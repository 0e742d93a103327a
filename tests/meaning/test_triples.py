"""The sentences and their graphs are our own, and model-labelled."""

import csv
import json

import pytest
import spacy
from spacy.tokens import Doc, Span

from spacy_arcparse import clauses, load, triples
from spacy_arcparse.doc.from_treebank import sentences_to_doc
from spacy_arcparse.treebank.sentence import Row, Sentence


@pytest.fixture(scope="module")
def english():
    return load()


def facts(doclike):
    return [f"{own.subject} | {own.relation} | {own.object}" for own in triples(doclike)]


def test_the_example_of_the_manual(english):
    doc = english("Ada Lee, the CEO of Acme, said that Acme and Initech did not buy Globex in May.")
    assert facts(doc) == [
        "Ada Lee | be | the CEO of Acme",
        "Ada Lee | said | Acme and Initech did not buy Globex in May",
        "Acme | did not buy | Globex",
        "Initech | did not buy | Globex",
    ]
    *_, last = found = triples(doc)
    assert [own.asserted for own in found] == [True, True, False, False]
    assert (last.lemma, last.negated, last.source.text) == ("buy", True, "Ada Lee")
    assert [(marker, span.text) for marker, span in last.context] == [("in", "May")]
    assert all(0 < own.confidence <= 1 for own in found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Ada Lee, the CEO of Acme, visited Berlin.",
            ["Ada Lee | be | the CEO of Acme", "Ada Lee | visited | Berlin"],
        ),
        (
            "Acme and Initech sell ovens and fans.",
            [
                f"{firm} | sell | {good}"
                for firm in ("Acme", "Initech")
                for good in ("ovens", "fans")
            ],
        ),
        ("Ada and Bob met in Paris.", ["Ada and Bob | met in | Paris"]),
        ("The road runs between Bonn and Mainz.", ["The road | runs between | Bonn and Mainz"]),
        ("Ada or Bob founded Acme.", ["Ada or Bob | founded | Acme"]),
        ("Acme grew by acquiring Globex.", ["Acme | acquiring | Globex"]),
        (
            "Founded by Ada Lee, Acme sells ovens.",
            ["Acme | founded by | Ada Lee", "Acme | sells | ovens"],
        ),
        ("Ada became the CEO of Acme.", ["Ada | became | the CEO of Acme"]),
        (
            "Acme bought Globex, a firm founded by Bob.",
            [
                "Acme | bought | Globex",
                "Globex | be | a firm founded by Bob",
                "Globex | founded by | Bob",
            ],
        ),
        (
            "Acme's acquisition of Globex surprised analysts.",
            [
                "Acme | acquisition of | Globex",
                "Acme's acquisition of Globex | surprised | analysts",
            ],
        ),
        (
            "President Lee visited Berlin.",
            ["Lee | be | President", "President Lee | visited | Berlin"],
        ),
        ("Acme not only sells ovens.", ["Acme | sells | ovens"]),
        ("The soup was cold.", ["The soup | was | cold"]),
        ("The rope is ten metres long.", ["The rope | is | ten metres long"]),
        ("Acme didn't buy Globex.", ["Acme | didn't buy | Globex"]),
        (
            "The firm, which sells ovens, hired Bob (a baker).",
            ["The firm | sells | ovens", "The firm | hired | Bob", "Bob | be | a baker"],
        ),
    ],
)
def test_english_constructions(english, text, expected):
    assert facts(english(text)) == expected


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("Ada said that Acme bought Globex.", "Ada"),
        ("Ada denied that Acme bought Globex.", "Ada"),
        ("Acme bought Globex, Ada said.", "Ada"),
        ("According to Ada, Acme bought Globex.", "Ada"),
        ("Acme wants to buy Globex.", "Acme"),
        ("Acme denied buying Globex.", "Acme"),
        ("Acme failed to buy Globex.", None),
        ("Acme raised money to buy Globex.", None),
        ("If Acme buys Globex, prices will rise.", None),
        ("Acme will buy Globex if prices fall.", None),
        ("Acme allegedly bought Globex.", None),
        ("Did Acme buy Globex?", None),
        ("There is no firm that bought Globex.", None),
    ],
)
def test_what_the_writer_does_not_assert(english, text, source):
    [purchase] = (own for own in triples(english(text)) if own.object.text == "Globex")
    assert (purchase.asserted, purchase.source and purchase.source.text) == (False, source)


@pytest.mark.parametrize(
    "text",
    ["Acme bought Globex.", "Acme managed to buy Globex.", "After buying Globex, Acme grew."],
)
def test_what_the_writer_asserts(english, text):
    [purchase] = (own for own in triples(english(text)) if own.object.text == "Globex")
    assert purchase.asserted and not purchase.negated and purchase.source is None


@pytest.mark.parametrize(
    ("text", "lemma", "negated"),
    [
        ("Neither Ada nor Bob founded Acme.", "found", True),
        ("It affects neither growth nor survival.", "affect", True),
        ("Acme grew without paying taxes.", "pay", True),
        ("Acme is not just a bank.", "bank", False),
    ],
)
def test_negation_by_pairs_and_markers(english, text, lemma, negated):
    doc = english(text)
    assert [own.negated for own in clauses(doc) if own.lemma == lemma] == [negated]
    assert [own.negated for own in triples(doc)] == [negated]


def test_an_entity_is_never_cut(english):
    doc = english("Smith and Jones hired Bob.")
    assert len(triples(doc)) == 2
    doc.ents = [Span(doc, 0, 3, "ORG")]
    assert facts(doc) == ["Smith and Jones | hired | Bob"]


def test_a_span_has_its_own_triples_and_they_are_plain_json(english):
    doc = english("Ada may found Acme in May. Bob sells ovens.")
    assert [own for span in doc.sents for own in triples(span)] == triples(doc)
    for found in (triples(doc), clauses(doc)):
        subject = json.loads(json.dumps(found[-1].to_dict()))["subject"]
        assert doc.text[subject["start"] : subject["end"]] == subject["text"] == "Bob"


def test_it_needs_a_graph_unless_there_are_no_words(vocab):
    assert triples(Doc(vocab)) == []
    with pytest.raises(ValueError, match="no enhanced graph"):
        triples(Doc(vocab, ["Go"]))


def test_the_command_gives_fields_and_offsets(arcparse, english, tmp_path):
    texts = ["It rained.  Ada Lee founded Acme.\n\nIn May, Acme sold ovens.", "Bob bought Globex."]
    source, output = tmp_path / "news.csv", tmp_path / "triples.csv"
    with source.open("w", newline="") as file:
        csv.writer(file).writerows([("id", "text", "desk"), (0, texts[0], "a"), (1, texts[1], "b")])
    arcparse("triples", source, "--output", output)
    rows = list(csv.DictReader(output.open(encoding="utf-8-sig", newline="")))
    assert [(row["document.desk"], row["lemma"], row["context"]) for row in rows] == [
        ("a", "found", ""),
        ("a", "sell", "in: May"),
        ("b", "buy", ""),
    ]
    for row in rows:
        for name in ("subject", "object"):
            place = slice(int(row[f"{name}_start"]), int(row[f"{name}_end"]))
            assert texts[int(row["document"])][place] == row[name]
    in_python = triples(english(texts[1]))[0].confidence
    assert float(rows[2]["confidence"]) == pytest.approx(in_python, abs=0.001) and in_python < 1
    arcparse("clauses", source, "--output", output)
    assert "document.desk" in output.read_text(encoding="utf-8-sig").splitlines()[0]


# A word is form/UPOS/head/relation, and may go on with /features. The graph is just the tree.
TREES = {
    "de apposition": (
        "Ada/PROPN/9/nsubj Lee/PROPN/1/flat ,/PUNCT/5/punct die/DET/5/det Chefin/NOUN/1/appos "
        "von/ADP/7/case Acme/PROPN/5/nmod ,/PUNCT/5/punct besuchte/VERB/0/root Berlin/PROPN/9/obj",
        ["Ada Lee | be | die Chefin von Acme", "Ada Lee | besuchte | Berlin"],
    ),
    "de conjuncts": (
        "Acme/PROPN/4/nsubj und/CCONJ/3/cc Initech/PROPN/1/conj verkaufen/VERB/0/root "
        "Öfen/NOUN/4/obj und/CCONJ/7/cc Lüfter/NOUN/5/conj",
        [
            f"{firm} | verkaufen | {good}"
            for firm in ("Acme", "Initech")
            for good in ("Öfen", "Lüfter")
        ],
    ),
    "de one party": (
        "Ada/PROPN/4/nsubj und/CCONJ/3/cc Bob/PROPN/1/conj treffen/VERB/0/root "
        "sich/PRON/4/expl:pv in/ADP/7/case Bonn/PROPN/4/obl",
        ["Ada und Bob | treffen sich in | Bonn"],
    ),
    "de clause without a subject": (
        "Acme/PROPN/2/nsubj wuchs/VERB/0/root ,/PUNCT/5/punct Globex/PROPN/5/obj "
        "übernehmend/VERB/2/advcl/VerbForm=Part",
        ["Acme | übernehmend | Globex"],
    ),
    "de participle": (
        "Von/ADP/2/case Ada/PROPN/4/obl:agent Lee/PROPN/2/flat gegründet/VERB/6/advcl "
        ",/PUNCT/4/punct verkauft/VERB/0/root Acme/PROPN/6/nsubj Öfen/NOUN/6/obj",
        ["Acme | gegründet von | Ada Lee", "Acme | verkauft | Öfen"],
    ),
    "es apposition": (
        "Ada/PROPN/9/nsubj Lee/PROPN/1/flat ,/PUNCT/5/punct la/DET/5/det directora/NOUN/1/appos "
        "de/ADP/7/case Acme/PROPN/5/nmod ,/PUNCT/5/punct visitó/VERB/0/root Berlín/PROPN/9/obj",
        ["Ada Lee | be | la directora de Acme", "Ada Lee | visitó | Berlín"],
    ),
    "es conjuncts": (
        "Acme/PROPN/4/nsubj e/CCONJ/3/cc Initech/PROPN/1/conj venden/VERB/0/root "
        "hornos/NOUN/4/obj y/CCONJ/7/cc estufas/NOUN/5/conj",
        [
            f"{firm} | venden | {good}"
            for firm in ("Acme", "Initech")
            for good in ("hornos", "estufas")
        ],
    ),
    "es clause without a subject": (
        "Acme/PROPN/2/nsubj creció/VERB/0/root adquiriendo/VERB/2/advcl/VerbForm=Ger "
        "Globex/PROPN/3/obj",
        ["Acme | adquiriendo | Globex"],
    ),
    "es participle": (
        "Fundada/VERB/7/advcl por/ADP/3/case Ada/PROPN/1/obl:agent Lee/PROPN/3/flat "
        ",/PUNCT/1/punct Acme/PROPN/7/nsubj vende/VERB/0/root hornos/NOUN/7/obj",
        ["Acme | fundada por | Ada Lee", "Acme | vende | hornos"],
    ),
    "es participle as an adjective": (
        "Fundada/ADJ/7/advcl/VerbForm=Part por/ADP/3/case Ada/PROPN/1/obl:agent Lee/PROPN/3/flat "
        ",/PUNCT/1/punct Acme/PROPN/7/nsubj vende/VERB/0/root hornos/NOUN/7/obj",
        ["Acme | fundada por | Ada Lee", "Acme | vende | hornos"],
    ),
    "ru apposition": (
        "Ада/PROPN/7/nsubj Ли/PROPN/1/flat:name ,/PUNCT/4/punct директор/NOUN/1/appos "
        "Acme/PROPN/4/nmod ,/PUNCT/4/punct посетила/VERB/0/root Берлин/PROPN/7/obj",
        ["Ада Ли | be | директор Acme", "Ада Ли | посетила | Берлин"],
    ),
    "ru conjuncts": (
        "Acme/PROPN/4/nsubj и/CCONJ/3/cc Initech/PROPN/1/conj продают/VERB/0/root "
        "печи/NOUN/4/obj и/CCONJ/7/cc плиты/NOUN/5/conj",
        [
            f"{firm} | продают | {good}"
            for firm in ("Acme", "Initech")
            for good in ("печи", "плиты")
        ],
    ),
    "ru clause without a subject": (
        "Acme/PROPN/2/nsubj выросла/VERB/0/root ,/PUNCT/4/punct купив/VERB/2/advcl/VerbForm=Conv "
        "Globex/PROPN/4/obj",
        ["Acme | купив | Globex"],
    ),
    "ru participle": (
        "Основанная/VERB/5/acl/Voice=Pass Адой/PROPN/1/obl:agent Ли/PROPN/2/flat:name "
        ",/PUNCT/1/punct Acme/PROPN/6/nsubj продаёт/VERB/0/root печи/NOUN/6/obj",
        ["Acme | основанная | Адой Ли", "Acme | продаёт | печи"],
    ),
    "ru no copula": (
        "Ада/PROPN/3/nsubj —/PUNCT/3/punct директор/NOUN/0/root",
        ["Ада | be | директор"],
    ),
}


def given(language, words):
    rows = []
    for number, word in enumerate(words.split(), 1):
        form, upos, head, label, feats, *_ = *word.split("/"), "_"
        row = Row(str(number), form, upos=upos, feats=feats, head=head, deprel=label)
        rows.append(row._replace(deps=f"{head}:{label}"))
    return sentences_to_doc(spacy.blank(language).vocab, [Sentence([], rows)])


@pytest.mark.parametrize("name", TREES)
def test_other_languages_on_given_trees(name):
    words, expected = TREES[name]
    doc = given(name[:2], words)
    assert facts(doc) == expected
    assert all(own.asserted and own.confidence == 1 for own in triples(doc))


@pytest.mark.parametrize(
    ("language", "first", "second"),
    [("de", "weder", "noch"), ("es", "ni", "ni"), ("fr", "ni", "ni")],
)
def test_a_negative_pair_negates_in_other_languages(language, first, second):
    pair = f"{first}/CCONJ/2/cc A/PROPN/5/nsubj {second}/CCONJ/4/cc B/PROPN/2/conj"
    doc = given(language, f"{pair} x/VERB/0/root C/PROPN/5/obj")
    assert [own.negated for own in (*clauses(doc), *triples(doc))] == [True, True]
    assert triples(doc)[0].subject.text == f"{first} A {second} B"


def test_a_negation_stops_at_a_contrast():
    words = (
        "Ada/PROPN/5/nsubj hat/AUX/5/aux Acme/PROPN/5/obj nicht/PART/5/advmod gekauft/VERB/0/root "
        "sondern/CCONJ/8/cc Globex/PROPN/8/obj gegründet/VERB/5/conj"
    )
    assert [own.negated for own in triples(given("de", words))] == [True, False]
