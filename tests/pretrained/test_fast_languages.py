"""The fast pipelines besides English, and the rule for names. The examples are our own."""

import json
import zipfile

import pytest
import spacy
from helpers import edges_of, table, tree_of, validation_errors, written

import spacy_arcparse
from spacy_arcparse.encoders.frozen.network import transformers_of
from spacy_arcparse.pretrained.catalogue import FAST, describe, languages_in, overlay_of
from spacy_arcparse.runtime.network import needs_torch

# Two sentences, and the first one's subject, verbs and their lemmas.
EXAMPLES = {
    "cs": ("Dívka zpívá a tančí na zahradě. Jsme rádi.", "Dívka zpívá tančí", "zpívat tančit"),
    "da": ("Pigen synger og danser i haven. Vi er glade.", "Pigen synger danser", "synge danse"),
    "de": ("Die Frau singt und tanzt gern. Wir sind froh.", "Frau singt tanzt", "singen tanzen"),
    "es": ("La niña canta y baila en casa. Estamos bien.", "niña canta baila", "cantar bailar"),
    "fr": ("La fille chante et danse ici. Il fait beau.", "fille chante danse", "chanter danser"),
    "it": ("La donna canta e balla qui. Siamo felici.", "donna canta balla", "cantare ballare"),
    "nb": ("Jenta synger og danser i hagen. Vi er glade.", "Jenta synger danser", "synge danse"),
    "nl": ("De vrouw zingt en danst hier. Wij zijn blij.", "vrouw zingt danst", "zingen dansen"),
    "pt": ("A menina canta e dança aqui. Estamos bem.", "menina canta dança", "cantar dançar"),
    "ro": ("Fata cântă și dansează aici. Suntem bine.", "Fata cântă dansează", "cânta dansa"),
    "ru": ("Девочка читает и пишет дома. Мы рады.", "Девочка читает пишет", "читать писать"),
    "sk": ("Žena spieva a tancuje doma. Sme radi.", "Žena spieva tancuje", "spievať tancovať"),
    "sv": ("Hon sjunger och dansar här. Vi är glada.", "Hon sjunger dansar", "sjunga dansa"),
    "uk": ("Дівчина читає і пише вдома. Ми раді.", "Дівчина читає пише", "читати писати"),
}
MISTAGGED = {"fr": "it takes `danse` for the noun"}


@pytest.mark.parametrize("language", languages_in(FAST))
def test_each_gives_a_whole_analysis_without_a_transformer(language, tmp_path, request):
    nlp, (text, words, lemmas) = spacy_arcparse.load(language), EXAMPLES[language]
    assert (nlp.lang, transformers_of(nlp), needs_torch(nlp)) == (language, [], False)
    doc, (subject, *verbs) = nlp(text), words.split()
    assert len(list(doc.sents)) == 2
    assert {(verb, subject, "nsubj") for verb in verbs} <= set(edges_of(doc))
    assert all(nlp.get_pipe(name).cfg["calibration"] for name in nlp.pipe_names[2:])
    [_, in_batch, _] = nlp.pipe([text * 3, text, subject])
    assert (tree_of(in_batch), edges_of(in_batch)) == (tree_of(doc), edges_of(doc))
    written(doc, tmp_path)
    assert validation_errors(tmp_path / "out.conllu") == []
    assert "tok2vec/model" not in zipfile.ZipFile(overlay_of(language)).namelist()
    if language in MISTAGGED:
        request.applymarker(pytest.mark.xfail(reason=MISTAGGED[language], strict=True))
    assert [token.lemma_ for token in doc if token.text in verbs] == lemmas.split()


@pytest.mark.parametrize("name", ["it", pytest.param("it_accurate", marks=pytest.mark.hub)])
def test_italian_sentences_end_at_full_stops_though_many_of_its_treebank_do_not(name):
    sentences = ["Sono insegnanti.", "Questa è l'Italia.", "Ero aggressiva.", "Prendi la torta."]
    assert [span.text for span in spacy_arcparse.load(name)(" ".join(sentences)).sents] == sentences


def test_a_code_names_the_fastest_and_its_suffix_the_most_accurate():
    assert (describe("de").download, describe("de_accurate").download) == (0, 1125)
    assert describe("de").scores["LAS"] < describe("de_accurate").scores["LAS"]
    assert describe("de_accurate").language == "de"
    assert describe("ja_accurate") == describe("ja")
    with pytest.raises(spacy_arcparse.InputError, match="no Polish pipeline"):
        spacy_arcparse.load("pl_accurate")


def test_added_pipes_take_the_fast_weights_and_save_them(tmp_path):
    nlp, text = spacy.blank("nl"), EXAMPLES["nl"][0]
    for name in ("treebank_tagger", "arc_parser", "eud_tree_splitter"):
        nlp.add_pipe(name)
    nlp.to_disk(tmp_path)
    assert edges_of(spacy.load(tmp_path)(text)) == edges_of(spacy_arcparse.load("nl")(text))


@pytest.mark.hub
def test_a_stored_pipe_that_calls_the_transformer_de_is_joined_by_its_like(tmp_path):
    nlp = spacy.blank("de")
    nlp.add_pipe("arc_parser", config={"pretrained": "de_accurate"}).cfg["shipped"]["name"] = "de"
    nlp.config["components"]["arc_parser"]["pretrained"] = "de"
    nlp.to_disk(tmp_path)
    stored = spacy.load(tmp_path)
    assert tree_of(stored(EXAMPLES["de"][0])) == tree_of(nlp(EXAMPLES["de"][0]))
    assert stored.add_pipe("eud_tree_splitter").cfg["shipped"]["name"] == "de_accurate"
    assert spacy_arcparse.load("de_accurate").meta["name"] == "arcparse_accurate"


def test_one_is_adapted_to_a_new_label(arcparse, tmp_path):
    (text := tmp_path / "in.txt").write_text(EXAMPLES["sv"][0])
    assert "needs no download" in arcparse("download", "sv").out
    parsed = arcparse("parse", text, "--model", "sv").out
    (own := tmp_path / "own.conllu").write_text(parsed.replace("cop", "cop:own"))
    assert arcparse("adapt", own, tmp_path / "out", "--model", "sv", "--epochs", 1).code == 0
    adapted = table(arcparse("parse", text, "--model", tmp_path / "out").out)
    assert [row[7] for row in adapted] == [row[7] for row in table(own.read_text())]
    assert json.loads((tmp_path / "out" / "meta.json").read_bytes())["lang"] == "sv"


@pytest.mark.parametrize(
    ("text", "lemma"),
    [
        # The dictionary gives each of these adjectives the noun after it as its lemma.
        ("Он чемпион в горнолыжном спорте.", "горнолыжный"),
        ("Жители многоквартирных домов недовольны.", "многоквартирный"),
        ("Мы встретились на Таганке.", "Таганка"),  # and it has a common noun with this form
    ],
)
def test_a_misleading_entry_of_the_dictionary_does_not_rule_out_the_lemma(text, lemma):
    assert lemma in [token.lemma_ for token in spacy_arcparse.load("ru")(text)]
