import pytest

import spacy_arcparse
from spacy_arcparse.encoders.form_features import _PieceFinder
from spacy_arcparse.encoders.inputs import clip
from spacy_arcparse.encoders.pieces import plain_tokenizer
from spacy_arcparse.runtime.network import network_of

FORMS = "the The Straßenbahnen unputdownable книгами ĳs ﬁne 東京 n't 3.5 <s> [UNK] ² \u200b ᚠᚢ é"


@pytest.mark.parametrize("name", ["en", "de"])
def test_a_forms_end_pieces_are_those_that_the_whole_tokenizer_gives(name):
    serialized = network_of(spacy_arcparse.load(name).get_pipe("tok2vec").model).cfg["tokenizer"]
    tokenizer, finder = plain_tokenizer(serialized), _PieceFinder(serialized)
    forms = [*FORMS.split(" "), "x" * 300, "New York"]
    pieces = [tokenizer.encode(f" {clip(form)}", add_special_tokens=False).ids for form in forms]
    assert finder._word_start is not None
    assert finder.end_pieces(forms).tolist() == [
        [own[0], own[-1]] if own else [0, 0] for own in pieces
    ]
