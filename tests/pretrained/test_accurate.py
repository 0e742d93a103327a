"""Each kind of text that people have. The examples were written for these tests."""

import textwrap

import pytest
import spacy
from helpers import REPOSITORY, edges_of, lemmatize, tree_of, validation_errors, written

import spacy_arcparse
from spacy_arcparse.pretrained.catalogue import folder_of

# Words have a space between them here, and a | where the text has none.
WORDS = {
    "abbreviation": "See Tab. 2 and Col. Ruiz et al. in vol. 3|.",
    "footnote": "It fell in 1204|.|[|12|] Few wept|,|[|a|] and none fled|.",
    "missing space": "We left early|.|Nobody minded|!|They slept|.",
    "address": "Mail ops@example.net|, edit build.gradle.txt or see (|https://example.com/a_b|)|.",
    "name with dots": "Run setup.py for v3.10.2 on my-site.com.au with #OpenData|.",
    "code": "Pass `|--|force|` to C++ at 20|°|C|.",
    "emoji": "Done 👩🏾‍🔬|🇳🇴|🇸🇪 and thanks|🙏🏻",
    "sign and unit": "Take 5|mg for 2|–|3 days (|p|<|0.01|) at 8|p.m. for 30|€|.",
    "clitic": "The plumber|'ll say Nkechi|’d|’ve gone|, and we ca|n't|.",
}
LEMMAS = {
    (
        "NOUN",
        "NNS",
    ): "calves:calf lice:louse theses:thesis viruses:virus prairies:prairie ELVES:elf",
    ("VERB", "VBD"): "sped:speed forsook:forsake frolicked:frolic overfed:overfeed SWAM:swim",
    ("VERB", "VBG"): "coding:code vying:vie singing:sing hopping:hop Texting:text",
}
# A | stands before each later sentence.
SENTENCES = {
    "abbreviation": "As Brandt et al. (2009) show in Fig. 2, it holds. |Lt. Osei agreed.",
    "after an abbreviation": "Bring tea, milk, etc. |The rest is here.",
    "after a letter": "The soil lacks vitamin K. |Growers add it in spring.",
    "list inside a line": "1. Peel the pears |2. Slice them thinly",
    "spaced dots": "They paused . . . and then they went on.",
    "list": "* Faster start\n|* Fewer crashes\n|* New icons for all",
    "numbered list": "1. Peel the pears\n|2. Slice them thinly\n|3. Bake for an hour",
    "heading": "# Usage\n|Call the function twice.",
    "quotation": '"Who is there?" Nadia asked. |She said, "Go away." |Nobody came.',
}


@pytest.fixture(scope="module")
def without_transformer():
    """Its tokenizer and its lemmatizer need no download."""
    return spacy.load(folder_of("en_accurate"))


@pytest.fixture(scope="module")
def accurate():
    return spacy_arcparse.load("en_accurate")


@pytest.mark.parametrize("kind", WORDS)
def test_words(without_transformer, kind):
    doc = without_transformer.make_doc(WORDS[kind].replace("|", ""))
    assert [token.text for token in doc] == WORDS[kind].replace("|", " ").split()


def test_norms(without_transformer):
    assert [t.norm_ for t in without_transformer.make_doc("can't")] == ["can", "not"]


@pytest.mark.parametrize(("upos", "xpos"), LEMMAS)
def test_lemmas(without_transformer, upos, xpos):
    tagger = without_transformer.get_pipe("treebank_tagger")
    usual = {"NNS": "Number=Plur", "VBD": "Mood=Ind|Number=Sing|Person=3|Tense=Past|VerbForm=Fin"}
    tag = upos, xpos, usual.get(xpos, "Tense=Pres|VerbForm=Part")
    forms, lemmas = zip(*(pair.split(":") for pair in LEMMAS[upos, xpos].split()), strict=True)
    assert lemmatize(tagger._lemmatizer, forms, [tag] * len(forms)) == list(lemmas)


@pytest.mark.hub
@pytest.mark.parametrize("kind", SENTENCES)
def test_sentences(accurate, kind):
    doc = accurate(SENTENCES[kind].replace("|", ""))
    assert [sentence.text.strip() for sentence in doc.sents] == [
        sentence.strip() for sentence in SENTENCES[kind].split("|")
    ]


@pytest.mark.hub
@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("She's been ill.", "'s", "have VBZ aux"),
        ("He saw the left wing.", "saw", "see VBD ROOT"),
        ("THE MICE WERE HIDING.", "HIDING", "hide VBG ROOT"),
        ("Council Approves New Bridge", "Approves", "approve VBZ ROOT"),
        ("i met priya in oslo", "oslo", "oslo NNP obl"),
        ("Place lid on pan.", "Place", "place VB ROOT"),
        ("Does the alarm ring?", "ring", "ring VB ROOT"),
        ("He said “no” twice.", "“", '" `` punct'),
        ("He said “no” twice.", "”", "\" '' punct"),
    ],
)
def test_analyses(accurate, text, word, expected):
    [token] = [token for token in accurate(text) if token.text == word]
    assert f"{token.lemma_.lower()} {token.tag_} {token.dep_}" == expected


@pytest.mark.hub
def test_graph_and_noun_chunks(accurate):
    doc = accurate("In the spring farmers plough and want to sow.")
    assert [chunk.text for chunk in doc.noun_chunks] == ["the spring", "farmers"]
    assert [head.text for head, _ in doc[3]._.enhanced_heads] == ["plough", "want", "sow"]


@pytest.mark.hub
def test_real_text_is_valid_in_any_batch_and_any_wrapping(accurate, tmp_path):
    def arcs(doc):
        words = [token for token in doc if not token.is_space]
        return [(word.dep_, words.index(word.head)) for word in words]

    texts = (REPOSITORY / "assets/demo.txt").read_text(encoding="utf-8").split("\n\n")
    texts = [" ".join(text.split()) for text in texts]
    docs = list(accurate.pipe(texts))
    for text, doc in zip(texts, docs, strict=True):
        assert (tree_of(doc), edges_of(doc)) == (tree_of(alone := accurate(text)), edges_of(alone))
        assert arcs(accurate(textwrap.fill(text, 30, break_on_hyphens=False))) == arcs(doc)
    written(docs, tmp_path)
    assert validation_errors(tmp_path / "out.conllu", level=5, lang="en") == []
