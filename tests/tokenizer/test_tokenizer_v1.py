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


def test_it_no_longer_learns():
    nlp = spacy.load(REPOSITORY / "tests/released/e94d193/pipeline")
    with pytest.raises(ValueError, match="Train with spacy_arcparse.TreebankTokenizer.v2"):
        nlp.tokenizer.initialize(list, nlp=nlp)
