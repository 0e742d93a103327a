import re

import pytest
import spacy
from helpers import REPOSITORY


def test_a_cut_by_analogy_is_the_cut_by_junctions():
    nlp = spacy.load(REPOSITORY / "tests/released/e94d193/pipeline")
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


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_a_rule_that_cuts_inside_words_loses_no_text(version):
    tokenizer = {"@tokenizers": f"spacy_arcparse.TreebankTokenizer.{version}"}
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": tokenizer}})
    nlp.tokenizer.base.infix_finditer = re.compile("(?<=[a-z])(?=[A-Z])").finditer
    assert [token.text for token in nlp("(camelHump)")] == ["(", "camel", "Hump", ")"]
