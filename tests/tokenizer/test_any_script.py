import lzma

import pytest
import spacy
from helpers import SHARED, examples_of, needs_treebanks

from spacy_arcparse import read_conllu

CONFIG = {"nlp": {"tokenizer": {"@tokenizers": "spacy_arcparse.TreebankTokenizer.v2"}}}


def learned(tmp_path, sentences, lang="xx"):
    """Tokens have | between them where there is no space. One of several words is `text=a+b`."""
    lines = []
    for sentence in sentences:
        number = 1
        for chunk in sentence.split(" "):
            for place, token in enumerate(tokens := chunk.replace("~", " ").split("|"), 1):
                misc = "_" if place == len(tokens) else "SpaceAfter=No"
                text, _, words = token.partition("=")
                rows = [(number, text, misc)]
                if words := list(filter(None, words.split("+"))):
                    rows = [(f"{number}-{number + len(words) - 1}", text, misc)]
                    rows += [(number + offset, word, "_") for offset, word in enumerate(words)]
                lines += [f"{id}\t{form}" + "\t_" * 7 + f"\t{misc}" for id, form, misc in rows]
                number += len(words) or 1
        lines.append("")
    (tmp_path / "in.conllu").write_text("\n".join(lines) + "\n", encoding="utf-8")
    nlp = spacy.blank(lang, config=CONFIG)
    nlp.initialize(lambda: examples_of(nlp, tmp_path / "in.conllu"))
    nlp.to_disk(tmp_path / "model")
    return spacy.load(tmp_path / "model")


def forms(nlp, text):
    doc = nlp(text)
    assert doc.text == text
    return [token._.form for token in doc]


@pytest.mark.parametrize("lang", ["xx", "ja"])
def test_it_cuts_inside_a_run_of_letters(tmp_path, lang):
    subjects, objects = ["我们", "他", "学生", "老师"], ["北京", "音乐", "茶"]
    sentences = [f"{a}|{verb}|{b}|。" for a in subjects for verb in ("喜欢", "去") for b in objects]
    nlp = learned(tmp_path, sentences[1:], lang)
    assert forms(nlp, "我们喜欢北京。") == ["我们", "喜欢", "北京", "。"]
    assert forms(nlp, "我们喜欢北京。" * 400) == ["我们", "喜欢", "北京", "。"] * 400


def test_it_joins_across_a_space_but_no_line_break(tmp_path):
    sentences = [
        f"en {year} il a {year % 90}~{year % 700 + 200} euros" for year in range(1900, 1960)
    ]
    nlp = learned(tmp_path, sentences)
    assert forms(nlp, "il a 48 500 euros") == ["il", "a", "48 500", "euros"]
    assert forms(nlp, "48\n500") == ["48", "\n", "500"]


def test_it_splits_a_multiword_token_that_it_has_not_seen(tmp_path):
    verbs = ["dar", "mirar", "tomar", "llamar", "pagar", "dejar", "comprar", "usar", "lavar"]
    sentences = [f"quiero {verb}lo={verb}+lo y {verb}" for verb in verbs]
    sentences += [f"el {noun}" for noun in ("pelo", "cielo", "suelo", "hielo", "vuelo", "velo")]
    nlp = learned(tmp_path, sentences)
    assert forms(nlp, "Cantarlo el abuelo") == ["Cantar", "lo", "el", "abuelo"]


def test_a_treebank_overrules_a_convention(tmp_path):
    assert forms(learned(tmp_path, ["it is 5 kg"]), "7kg") == ["7", "kg"]
    assert forms(learned(tmp_path, [f"it is {n}kg" for n in range(20)]), "70kg") == ["70kg"]


@needs_treebanks
def test_tamil_words(tmp_path):
    for split in ("train", "dev"):
        packed = SHARED / f"ud/multi/ta_ttb/ta_ttb-ud-{split}.conllu.xz"
        (tmp_path / split).write_bytes(lzma.decompress(packed.read_bytes()))
    nlp = spacy.blank("xx", config=CONFIG)
    nlp.initialize(lambda: examples_of(nlp, tmp_path / "train"))
    right = total = 0
    for gold in read_conllu(tmp_path / "dev", nlp.vocab):
        found = forms(nlp, gold.text)
        right += sum(token._.form in found for token in gold)
        total += len(gold)
    assert right / total > 0.92
