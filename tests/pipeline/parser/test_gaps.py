import textwrap

import spacy
from helpers import table

import spacy_arcparse
from spacy_arcparse.doc.tokens import Tokens
from spacy_arcparse.pipeline.parser.gaps import layout_features

PROSE = (
    'The baker - who is 5. in line - said "go (now)". Then the ferry crossed the bay at dusk. ' * 3
)


def features(nlp, *texts):
    return layout_features(Tokens([nlp.make_doc(text) for text in texts])).tolist()


def test_wrapped_prose_looks_as_unwrapped_prose_does(nlp):
    text = PROSE.replace(" - ", ", ").replace("5.", "first")
    for width in range(12, 100, 3):
        assert features(nlp, textwrap.fill(text, width)) == features(nlp, text)
    assert features(nlp, "- Mix the flour\n- Wait") != features(nlp, "- Mix the flour - Wait")


def test_a_doc_sees_nothing_of_its_batch(nlp):
    texts = ['An "open (quote\n', "# Title\nText here", "\n1. One\n2. Two"]
    alone = [row for text in texts for row in features(nlp, text)[1:]]
    assert all(row in features(nlp, *texts) for row in alone)


def test_each_line_can_be_a_paragraph(model_dir, arcparse, tmp_path):
    text = "The baker kneads\nthe dough."
    settings = {"components": {"arc_parser": {"lines_are_paragraphs": True}}}
    assert spacy.load(model_dir, config=settings)(text)[4].is_sent_start
    assert not spacy.load(model_dir)(text)[4].is_sent_start

    (tmp_path / "in.txt").write_text("She left. He stayed at\nhome.\n")
    result = arcparse("parse", tmp_path / "in.txt", "--input-format", "paragraphs")
    assert [row[1] for row in table(result.out) if row[0] == "1"] == ["She", "He", "home"]


def test_a_lower_threshold_gives_more_sentences():
    def count(threshold):
        nlp = spacy_arcparse.load(config={"components.arc_parser.boundary_threshold": threshold})
        return len(list(nlp("great food nice staff i will be back thanks Ann. Call me").sents))

    assert count(0.001) > count(0.999)
