"""The splitter, and the graph that it leaves on a Doc."""

import pickle

import pytest
import spacy
from helpers import (
    SAMPLE,
    case,
    edges_of,
    examples_of,
    small_pipeline,
    train,
    tree_of,
    validation_errors,
)
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, DocBin

from spacy_arcparse import EnhancedMatcher, InputError, read_conllu, write_conllu


def named(pairs):
    return [(node and node.text, label) for node, label in pairs]


def test_the_pipeline_predicts_every_kind_of_enhancement(nlp):
    for gold in read_conllu(SAMPLE, nlp.vocab):
        doc = nlp(gold.text)
        assert edges_of(doc) == edges_of(gold)
        assert all(0 < edge.confidence <= 1 for edge in doc._.enhanced_graph.edges)
    [elided] = doc._.enhanced_graph.empty_nodes
    assert (elided.text, elided.lemma_, elided.anchor.text) == ("eat", "eat", "sheep")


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


@pytest.mark.parametrize("split", ["full", "paper"])
def test_the_splitter_stands_alone(split, tmp_path):
    nlp = small_pipeline("eud_tree_splitter", split=split)
    examples = examples_of(nlp, case("00"))
    train(nlp, examples, 80)
    scores = nlp.evaluate(examples)
    assert scores["eud_basic"] == scores["eud_conjunct"] == 1
    assert scores["elas"] == (1 if split == "full" else pytest.approx(20 / 22))
    nlp.to_disk(tmp_path)
    for own in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        doc = own(examples[1].text)
        assert tree_of(doc) == tree_of(examples[1].reference)
        assert edges_of(doc) == edges_of(nlp(examples[1].text))


@pytest.mark.parametrize("split", ["full", "paper"])
def test_an_untrained_network_still_writes_a_valid_file(split, tmp_path):
    nlp = small_pipeline("eud_tree_splitter", split=split)
    examples = examples_of(nlp)
    train(nlp, examples, 0)
    docs = list(nlp.pipe([example.text for example in examples] + ["Yes", "", "One. Two words."]))
    for token in (token for doc in docs for token in doc):
        token.pos_ = "X"
    write_conllu(docs, tmp_path / "out.conllu")
    assert validation_errors(tmp_path / "out.conllu") == []


def test_the_splitter_builds_on_any_parsers_tree(nlp):
    doc = Doc(nlp.vocab, words=["Birds", "sing"], heads=[0, 0], deps=["ROOT", "unheard:of"])
    doc = nlp(doc, disable=["arc_parser"])
    assert tree_of(doc) == [(0, "ROOT"), (0, "unheard:of")]
    assert edges_of(doc) == [("Birds", "sing", "unheard:of"), ("None", "Birds", "root")]


def test_unsound_training_data_is_refused():
    nlp = small_pipeline("eud_tree_splitter")
    with pytest.raises(InputError, match="unreachable"):
        nlp.initialize(lambda: examples_of(nlp, case("11b")))
    with pytest.raises(InputError, match="no enhanced graphs"):
        nlp.initialize(lambda: examples_of(nlp, case("17")))
    with pytest.raises(ValueError, match="full, paper"):
        small_pipeline("eud_tree_splitter", split="half")


def pair(left, operator, right):
    return [
        {"RIGHT_ID": "a", "RIGHT_ATTRS": left},
        {"LEFT_ID": "a", "REL_OP": operator, "RIGHT_ID": "b", "RIGHT_ATTRS": right},
    ]


def matches(matcher_class, doc, pattern):
    matcher = matcher_class(doc.vocab)
    matcher.add("rule", [pattern])
    return sorted(tokens for _, tokens in matcher(doc))


@pytest.mark.parametrize(
    "operator",
    [
        "<",
        ">",
        "<<",
        ">>",
        ".",
        ".*",
        ";",
        ";*",
        "$+",
        "$-",
        "$++",
        "$--",
        ">+",
        ">-",
        ">++",
        ">--",
        "<+",
        "<-",
        "<++",
        "<--",
    ],
)
def test_on_a_tree_the_matcher_equals_spacys(vocab, operator):
    doc = next(read_conllu(SAMPLE, vocab, sentences_per_doc=3))
    for token in doc:
        token._.enhanced_heads = [
            (None, "root") if token.dep_ == "ROOT" else (token.head, token.dep_)
        ]
    for left, right in [
        ({}, {}),
        ({"DEP": {"NOT_IN": ["det"]}}, {"POS": "NOUN"}),
        ({"DEP": "ROOT"}, {"DEP": {"REGEX": "^n|^o"}}),
    ]:
        pattern = pair(left, operator, right)
        expected = matches(DependencyMatcher, doc, pattern)
        if operator[0] == "$":  # spaCy takes a root for a sibling of its own children
            expected = [tokens for tokens in expected if doc[tokens[0]].dep_ != "ROOT"]
        assert matches(EnhancedMatcher, doc, pattern) == expected


def test_a_label_belongs_to_the_edge_that_is_matched(nlp):
    doc = nlp("She reads the letter that arrived.")
    assert matches(EnhancedMatcher, doc, pair({}, ">", {"DEP": "nsubj"})) == [[1, 0], [5, 3]]
    assert matches(EnhancedMatcher, doc, pair({"DEP": "obj"}, "<", {})) == [[3, 1]]
    matcher, seen = EnhancedMatcher(nlp.vocab), []
    matcher.add(
        "rule",
        [pair({}, ">", {"DEP": "ref"})],
        on_match=lambda *call: seen.append(call[3][call[2]]),
    )
    assert matcher(doc[2:]) == seen == [(nlp.vocab.strings["rule"], [1, 2])]
    matcher.remove("rule")
    assert "rule" not in matcher
