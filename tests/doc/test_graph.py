"""The graph on a Doc."""

import pickle
import random

import pytest
import spacy
from helpers import (
    SAMPLE,
    case,
    edges_of,
)
from spacy.tokens import Doc, DocBin

from spacy_arcparse import read_conllu, to_token_lists


def named(pairs):
    return [(node and node.text, label) for node, label in pairs]


def test_heads_and_children(vocab):
    cycle, _, parallel = read_conllu(case("11a"), vocab)
    assert named(cycle[1]._.enhanced_heads) == [("squeaked", "nsubj"), ("fell", "nsubj")]
    assert named(cycle[1]._.enhanced_children) == [
        ("The", "det"),
        ("that", "ref"),
        ("squeaked", "acl:relcl"),
    ]
    assert cycle[4]._.enhanced_heads == [(None, "root")]
    assert named(parallel[5]._.enhanced_heads) == [("fly", "obl:from"), ("fly", "obl:to")]
    assert [data["label"] for data in parallel._.enhanced_graph.to_networkx()[1][5].values()] == [
        "obl:from",
        "obl:to",
    ]
    gap = next(read_conllu(case("02a"), vocab))
    assert named(gap[5]._.enhanced_heads) == [("chew", "obj")]
    assert ("chew", "conj:and") in named(gap[1]._.enhanced_children)
    assert set(gap._.enhanced_graph.to_networkx()["4.1"]) == {3, 4, 5}


def test_heads_come_in_the_order_of_the_text(vocab):
    doc = Doc(vocab, words=["a", "b", "c"])
    doc[1]._.enhanced_heads = [(doc[2], "x"), (doc[0], "y"), (None, "root")]
    assert named(doc[1]._.enhanced_heads) == [(None, "root"), ("a", "y"), ("c", "x")]


def test_heads_can_be_set(vocab):
    doc = Doc(vocab, words=["Birds", "sing"])
    doc[0]._.enhanced_heads, doc[1]._.enhanced_heads = [(doc[1], "nsubj")], [(None, "root")]
    assert edges_of(doc) == [("None", "sing", "root"), ("sing", "Birds", "nsubj")]


@pytest.mark.parametrize(
    "copy",
    [
        lambda doc: Doc(spacy.blank("xx").vocab).from_bytes(doc.to_bytes()),
        lambda doc: next(
            DocBin()
            .from_bytes(DocBin(store_user_data=True, docs=[doc]).to_bytes())
            .get_docs(doc.vocab)
        ),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        lambda doc: doc.copy(),
    ],
)
def test_the_graph_survives_serialization(vocab, copy):
    [doc] = read_conllu(case("02a"), vocab, sentences_per_doc=2)
    assert edges_of(copy(doc)) == edges_of(doc)


def test_the_graph_survives_joining_and_cutting(vocab):
    docs = list(read_conllu(case("02a"), vocab))
    joined = Doc.from_docs(docs)
    assert edges_of(joined) == sorted(edges_of(docs[0]) + edges_of(docs[1]))
    assert [edges_of(own.as_doc(copy_user_data=True)) for own in joined.sents] == list(
        map(edges_of, docs)
    )


def test_the_graph_survives_retokenization(vocab):
    doc = next(read_conllu(case("11a"), vocab))
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:2])
    assert named(doc[0]._.enhanced_heads) == [("squeaked", "nsubj"), ("fell", "nsubj")]
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[1], ["th", "at"], heads=[doc[2], (doc[1], 0)])
    assert [named(token._.enhanced_heads) for token in doc[1:3]] == [[("The gate", "ref")], []]


def test_the_graph_survives_other_processes(nlp):
    texts = ["She wanted to sing and dance.", "Goats eat thistles and sheep clover."]
    assert list(map(edges_of, nlp.pipe(texts, n_process=2, batch_size=1))) == [
        edges_of(nlp(text)) for text in texts
    ]


@pytest.mark.parametrize("is_stored", [False, True])
def test_parts_of_docs_join_in_any_order(vocab, is_stored):
    [whole] = read_conllu(SAMPLE, vocab, sentences_per_doc=1000)
    sentences, alone = list(whole.sents), list(read_conllu(SAMPLE, vocab))
    order = random.Random(0).sample(range(len(sentences)), 8)
    parts = [sentences[number].as_doc(copy_user_data=True) for number in order]
    if is_stored:
        stored = DocBin(docs=parts, store_user_data=True).to_bytes()
        parts = list(DocBin().from_bytes(stored).get_docs(vocab))
    expected = [to_token_lists(alone[number])[0].serialize() for number in order]
    assert [own.serialize() for own in to_token_lists(Doc.from_docs(parts))] == expected
