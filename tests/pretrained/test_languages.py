"""The pipelines that share one network. The examples were written for these tests."""

import subprocess
import sys

import pytest
import spacy
from helpers import REPOSITORY, edges_of, table, tree_of, validation_errors, written

import spacy_arcparse
from spacy_arcparse import read_conllu
from spacy_arcparse.encoders.frozen.network import transformers_of
from spacy_arcparse.pretrained.catalogue import MULTILINGUAL, folder_of, overlay_of
from spacy_arcparse.pretrained.overlays import assembled

# A sentence of each language, its subject and its root.
EXAMPLES = {
    "cs": ("Pes spí na zahradě.", "Pes", "spí"),
    "da": ("Hunden sover i haven.", "Hunden", "sover"),
    "de": ("Der Hund schläft im Garten.", "Hund", "schläft"),
    "el": ("Ο σκύλος κοιμάται στον κήπο.", "σκύλος", "κοιμάται"),
    "es": ("El perro duerme cerca del río.", "perro", "duerme"),
    "fa": ("سگ در باغ خوابید.", "سگ", "خوابید"),
    "fi": ("Koira nukkuu puutarhassa.", "Koira", "nukkuu"),
    "fr": ("Le chien dort au soleil.", "chien", "dort"),
    "he": ("הילד אכל תפוח.", "ילד", "אכל"),
    "id": ("Anjing itu tidur di kebun.", "Anjing", "tidur"),
    "it": ("Il cane dorme nel giardino.", "cane", "dorme"),
    "ja": ("犬が庭で遊ぶ。", "犬", "遊ぶ"),
    "ko": ("개가 정원에서 잔다.", "개가", "잔다"),
    "lt": ("Šuo miega sode.", "Šuo", "miega"),
    "lv": ("Suns guļ dārzā.", "Suns", "guļ"),
    "nb": ("Hunden sover i hagen.", "Hunden", "sover"),
    "nl": ("De hond slaapt in de tuin.", "hond", "slaapt"),
    "pt": ("O cão dorme no jardim.", "cão", "dorme"),
    "ro": ("Câinele doarme în grădină.", "Câinele", "doarme"),
    "ru": ("Собака спит в саду.", "Собака", "спит"),
    "sk": ("Pes spí v záhrade.", "Pes", "spí"),
    "sv": ("Hunden sover i trädgården.", "Hunden", "sover"),
    "tr": ("Köpek bahçede uyuyor.", "Köpek", "uyuyor"),
    "uk": ("Собака спить у саду.", "Собака", "спить"),
    "vi": ("Tôi ngủ trong vườn.", "Tôi", "ngủ"),
    "zh": ("学生在学校学习。", "学生", "学习"),
    "xx": ("Pies śpi w ogrodzie.", "Pies", "śpi"),
}


def test_all_are_listed_and_fit_in_their_room():
    listed = spacy_arcparse.pipelines()[2:]
    assert [pipeline.language for pipeline in listed if pipeline.download] == list(EXAMPLES)
    assert sum(file.stat().st_size for file in MULTILINGUAL.rglob("*")) < 45e6


def test_the_table_is_that_of_the_shipped_scores():
    script = (
        "import language_table as t; assert all(b in a.read_text('utf-8') for a, b in t.tables())"
    )
    subprocess.run([sys.executable, "-c", script], cwd=REPOSITORY / "benchmarks", check=True)


@pytest.mark.parametrize("name", ["de", "ja", "ko", "ru", "vi", "zh"])
def test_words_need_no_download_and_no_further_package(name):
    with assembled(folder_of(name), overlay_of(name)) as folder:
        nlp = spacy.load(folder)
    text, subject, root = EXAMPLES[name]
    assert (nlp.lang, nlp.meta["lang"]) == (name, name)
    assert {subject, root} <= {token.text for token in nlp.make_doc(text)}
    assert {"head", "dep"} <= set(nlp.get_pipe("arc_parser").cfg["calibration"])
    assert "NC" not in nlp.meta["license"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("pl", "no Polish pipeline; 'xx'"), ("deu", "named 'de'"), ("no", "named 'nb'")],
)
def test_another_language_code_gets_the_way_out(arcparse, name, message):
    with pytest.raises(spacy_arcparse.InputError, match=message):
        spacy_arcparse.load(name)
    result = arcparse("parse", "--model", name)
    assert (result.code, message in result.err) == (1, True)


@pytest.fixture(scope="module")
def german():
    return spacy_arcparse.load("de_accurate")


@pytest.mark.hub
@pytest.mark.parametrize("name", EXAMPLES)
def test_each_parses_its_language_on_the_same_transformer(german, name, tmp_path):
    nlp, (text, subject, root) = spacy_arcparse.load(f"{name}_accurate"), EXAMPLES[name]
    doc = nlp(text)
    written(doc, tmp_path)
    assert validation_errors(tmp_path / "out.conllu") == []
    assert [own.text for own in read_conllu(tmp_path / "out.conllu", nlp.vocab)] == [text]
    assert transformers_of(nlp)[0].converted() is transformers_of(german)[0].converted()
    assert (nlp.lang, next(doc.sents).root.text) == (name, root)
    assert (root, subject, "nsubj") in edges_of(doc)


@pytest.mark.hub
@pytest.mark.parametrize(
    ("name", "text", "lemmas"),
    [
        ("fr", "Je veux partir et tu dois rester.", "vouloir devoir"),
        ("de", "Gib mir Äpfel, denn du weißt es.", "geben Apfel"),
        pytest.param(
            *("de", "Gib mir Äpfel, denn du weißt es.", "wissen"),
            marks=pytest.mark.xfail(
                reason="`weißt` is a form of `weißen` too, with the same tags", strict=True
            ),
        ),
        ("es", "Quisiera agua. Tengo una cancion.", "querer tener canción"),
        ("it", "Voglio uscire, ma non puo' piovere.", "volere potere"),
        ("nl", "Ik eet brood. Hij ruimt de kamer op.", "eten op_ruimen"),
        ("nl", "De televisiehond slaapt aan de oostkant.", "televisie_hond oostkant"),
        ("nl", "De VVD-minister kent de tussenbalans.", "VVD_minister tussen_balans"),
        ("tr", "IŞIKLAR söndü. İnsanlar uyudu.", "ışık insan"),
        ("ru", "Она́ пи́шет пи́сьма.", "она писать письмо"),
        ("ro", "Ştiu că oraşele sunt mari.", "ști oraș"),
        ("fa", "اين كتابها خوب است.", "این کتاب"),
        ("fi", "Ostin kahvikuppeja.", "ostaa kahvi#kuppi"),
    ],
)
def test_lemmas_of_everyday_text(name, text, lemmas):
    doc = spacy_arcparse.load(f"{name}_accurate")(text)
    assert set(lemmas.split()) <= {token.lemma_ for token in doc}


@pytest.mark.hub
def test_graphs_are_carried_over_to_german(german):
    edges = edges_of(german("Der Mann, den ich kenne, singt und tanzt mit seiner Frau."))
    assert ("Mann", "den", "ref") in edges
    assert ("kenne", "Mann", "obj") in edges
    assert ("tanzt", "Mann", "nsubj") in edges
    assert ("tanzt", "Frau", "obl:mit") in edges


@pytest.mark.hub
def test_a_language_is_saved_whole(german, arcparse, tmp_path):
    text = EXAMPLES["de"][0]
    german.to_disk(tmp_path / "saved")
    assert tree_of(spacy.load(tmp_path / "saved")(text)) == tree_of(german(text))
    (tmp_path / "in.txt").write_text(text)
    result = arcparse("parse", tmp_path / "in.txt", "--model", "de")
    assert [row[2] for row in table(result.out)][3:5] == ["in", "der"]
    assert result.err == ""


@pytest.mark.hub
@pytest.mark.parametrize(
    ("name", "sentences"),
    [("el", ["Τι ώρα είναι; ", "Είναι αργά."]), ("ja", ["時間はありますか？", "電話をください。"])],
)
def test_a_question_mark_ends_a_sentence(name, sentences):
    assert [
        span.text_with_ws for span in spacy_arcparse.load(name)("".join(sentences)).sents
    ] == sentences
