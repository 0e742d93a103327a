"""A pipe whose config names another architecture than that of the shipped weights."""

import pytest
import spacy

ARC_VECTORS_V1 = {"@architectures": "spacy_arcparse.ArcVectors.v1"}
FAST_ENCODER = {"@architectures": "spacy_arcparse.FastEncoder.v1"}


@pytest.mark.parametrize("encoder", [{}, {"tok2vec": FAST_ENCODER}])
def test_it_is_built_as_named_and_gets_no_shipped_weights(encoder):
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("arc_parser", config={"model": ARC_VECTORS_V1 | encoder})
    assert not parser.is_built
    stored = nlp.config["components"]["arc_parser"]["model"]
    assert stored["@architectures"] == "spacy_arcparse.ArcVectors.v1"
