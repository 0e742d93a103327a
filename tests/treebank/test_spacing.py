"""The spacing at the end of a document."""

import pytest

from spacy_arcparse.treebank.sentence import Row, Sentence
from spacy_arcparse.treebank.spacing import ending_document


@pytest.mark.parametrize(
    ("ids", "last_token"),
    [
        ("1", "1"),
        ("1 2 3", "3"),
        ("1 2-3 2 3", "2-3"),
        ("1-2 1 2 3", "3"),
        ("1 2 2.1", "2"),
        ("1 2 3 4 5 6 7 8 9 10-11 10 11 11.1", "10-11"),
        ("", None),
    ],
)
def test_only_the_last_token_ends_a_document(ids, last_token):
    def sentence(respelled):
        # The comment and the forms look like the ID of a range that ends on the last word.
        rows = [
            Row(own, "1-3", misc="A=b|SpaceAtEnd=No" if own == respelled else "A=b|SpaceAfter=No")
            for own in ids.split()
        ]
        return str(Sentence(["# text = 2-3\tSpaceAfter=No"], rows))

    assert ending_document(sentence(None)) == sentence(last_token)
