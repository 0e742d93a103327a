from spacy.tokens import Doc

from spacy_arcparse.pipeline.parser.conventions import learn_conventions
from spacy_arcparse.treebank.validity import WordFacts, find_faults


def test_only_a_common_fault_is_tolerated_and_two_subjects_never_are(vocab):
    def sentence(*deps):
        tags, words = ["NOUN", "NOUN", "VERB"], list("abc")
        return Doc(vocab, words=words, pos=tags, heads=[2, 2, 2], deps=[*deps, "ROOT"])

    docs = [sentence("advmod", "obj"), sentence("nsubj", "nsubj")] * 10 + [sentence("det", "obj")]
    tolerated = learn_conventions(docs)["habits"]
    assert tolerated == ["NOUN as advmod"]
    words = [WordFacts(upos, frozenset(), True, False) for upos in ("NOUN", "NOUN", "VERB")]
    for labels, n_faults in (("advmod obj", 0), ("det obj", 1), ("nsubj nsubj", 1)):
        assert len(find_faults(words, [3, 3, 0], [*labels.split(), "root"], tolerated)) == n_faults
