import textwrap
from itertools import islice

import pytest
import spacy
from helpers import (
    REPOSITORY,
    SHARED,
    edges_of,
    lemmatize,
    needs_treebanks,
    table,
    tree_of,
    validation_errors,
)
from spacy.pipeline.tok2vec import DEFAULT_TOK2VEC_MODEL

import spacy_arcparse
from spacy_arcparse.files.conllu import read_sentences
from spacy_arcparse.jobs.annotator import Annotator
from spacy_arcparse.treebank.alignment import Analysis
from spacy_arcparse.treebank.metrics import Comparison

TEXT = "Ada Lovelace wanted to visit Paris. \"I can't leave London,\" she said, and she didn't."
PIPES = ("arc_parser", "eud_tree_splitter")


@pytest.fixture(scope="module")
def english():
    return spacy_arcparse.load()


def analysis(doc):
    words = [token for token in doc if not token.is_space]
    return [(word.lemma_, word.tag_, word.dep_, words.index(word.head)) for word in words]


@pytest.mark.parametrize(
    "text",
    [
        "She moved to the U.S.|Her brother stayed in Spain.",
        "He works for Acme Co.|They make anvils.",
        "The U.S. Army bought it.",
        "1. Wash the rice|2. Boil it|3. Serve",
        "They knocked . . . and nobody came.",
        "We waited . . .|Nobody came.",
        "Prices rose in the U.K.|Analysts were surprised.",
        "Well . . . it depends.",
        '"Is it far?" Tom asked.',
    ],
)
def test_sentences_end_at_the_bars(english, text):
    assert [span.text for span in english(text.replace("|", " ")).sents] == text.split("|")


def test_a_name_and_a_verb_are_a_clause(english):
    assert english("Bob sleeps")[0].dep_ == "nsubj"


def test_rare_irregular_forms_take_no_shortcut_to_their_lemmas(english):
    past = "VERB", "VBD", "Mood=Ind|Number=Sing|Person=3|Tense=Past|VerbForm=Fin"
    tags = [past, past, ("NOUN", "NNS", "Number=Plur")]
    lemmatizer = english.get_pipe("treebank_tagger")._lemmatizer
    lemmas = lemmatize(lemmatizer, ["froze", "forsook", "geese"], tags)
    assert lemmas == ["freeze", "forsake", "goose"]


def test_it_is_calibrated(english):
    calibrated = [set(english.get_pipe(name).cfg["calibration"]) for name in PIPES]
    assert calibrated == [{"head", "dep", "boundary_threshold"}, {"basic", "further"}]


def test_training_it_further_needs_no_bfloat16(english):
    assert not english.config.interpolate()["components"]["tok2vec"]["model"]["mixed_precision"]


def test_the_command_needs_no_model(arcparse, tmp_path):
    output = tmp_path / "demo.conllu"
    assert arcparse("parse", REPOSITORY / "assets/demo.txt", "--output", output).code == 0
    baker = table(output.read_text(encoding="utf-8"))[1]
    assert baker[8] == "4:nsubj|6:nsubj|9:nsubj|11:nsubj:xsubj"
    assert not validation_errors(output)


def test_line_breaks_and_curly_quotes_change_nothing(english):
    curly = TEXT.replace("'", "’").replace('"I', "“I").replace('"', "”")
    for text in (textwrap.fill(TEXT, 20), textwrap.fill(TEXT, 9, break_long_words=False), curly):
        doc = english(text)
        assert (doc.text, analysis(doc)) == (text, analysis(english(TEXT)))


def test_each_verb_gets_the_object_that_they_share(english):
    doc = english.make_doc("It collects, stores, copies and sells your data.")
    doc[9]._.fixed_head, doc[9]._.fixed_dep = doc[1], "obj"
    for verb in (3, 5, 7):
        doc[verb]._.fixed_head, doc[verb]._.fixed_dep = doc[1], "conj"
    edges = [(head.text, label) for head, label in english(doc)[9]._.enhanced_heads]
    assert sorted(edges) == [(verb, "obj") for verb in ("collects", "copies", "sells", "stores")]


def test_a_past_tense_that_is_its_own_lemma_stays_so(english):
    doc = english("She shut the door. He bet on it. It shed its skin. They dug a hole.")
    assert [token.lemma_ for token in doc if token.pos_ == "VERB"] == ["shut", "bet", "shed", "dig"]


def test_a_parse_does_not_depend_on_its_batch(english):
    texts = (REPOSITORY / "assets/demo.txt").read_text(encoding="utf-8").split("\n") + [TEXT * 9]
    for text, doc in zip(texts, english.pipe(texts), strict=True):
        assert (tree_of(doc), edges_of(doc)) == (tree_of(alone := english(text)), edges_of(alone))


def test_sourced_pipes_bring_their_encoder_also_when_saved(english, tmp_path):
    nlp, source = spacy.blank("en"), spacy_arcparse.load()
    stranger = DEFAULT_TOK2VEC_MODEL | {"width": 256, "depth": 1}
    nlp.add_pipe("tok2vec", config={"model": stranger})
    nlp.initialize()
    for name in PIPES:
        nlp.add_pipe(name, source=source)
    doc, expected = nlp(TEXT), english(TEXT)
    assert (tree_of(doc), edges_of(doc)) == (tree_of(expected), edges_of(expected))
    nlp.to_disk(tmp_path)
    assert edges_of(spacy.load(tmp_path)(TEXT)) == edges_of(expected)
    nlp.add_pipe("tok2vec", source=source, name="ours", before="arc_parser")
    nlp.to_disk(tmp_path)
    assert tree_of(spacy.load(tmp_path)(TEXT)) == tree_of(expected)


def test_it_works_beside_spacys_entity_recognizer(english, tmp_path):
    pytest.importorskip("en_core_web_sm")
    nlp, source = spacy.load("en_core_web_sm", exclude=["parser"]), spacy_arcparse.load()
    for name in PIPES:
        source.replace_listeners("tok2vec", name, ["model.tok2vec"])
        nlp.add_pipe(name, source=source)
    nlp.to_disk(tmp_path)
    for doc in (nlp(TEXT), spacy.load(tmp_path)(TEXT)):
        assert {"Paris", "London"} <= {entity.text for entity in doc.ents}
        assert tree_of(doc) == tree_of(english(TEXT))
        assert (doc[4], "nsubj:xsubj") in doc[0]._.enhanced_heads


@needs_treebanks
def test_its_accuracy_on_some_of_the_dev_split(english):
    gold = list(islice(read_sentences(SHARED / "ud/r2.16/en_ewt-ud-dev.conllu"), 300))
    parsed = Annotator(english).annotate((sentence.only() for sentence in gold), "dev")
    scores = Comparison(Analysis(gold, "gold"), Analysis(parsed, "parsed")).scores()
    assert (scores["LAS"] > 87, scores["ELAS"] > 86, scores["Lemmas"] > 96) == (True,) * 3


def test_acronyms_keep_their_letters_and_capitals():
    doc = spacy_arcparse.load()("NAFTA was signed. The TEBs and GPUs read a JSON file.")
    assert {"NAFTA", "TEB", "GPU", "JSON"} <= {token.lemma_ for token in doc}
