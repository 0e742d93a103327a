import pytest
from helpers import (
    SAMPLE,
)
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc

from spacy_arcparse import EnhancedMatcher, read_conllu, render
from spacy_arcparse.doc.storage import Stored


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


def test_a_sentence_is_matched_and_drawn_without_reading_the_rest(vocab, monkeypatch):
    [doc] = read_conllu(SAMPLE, vocab, sentences_per_doc=1000)
    pattern, sentences = pair({}, ">", {"DEP": {"REGEX": "^nsubj"}}), list(doc.sents)
    in_doc, pictures = matches(EnhancedMatcher, doc, pattern), render(doc)
    sizes, read = [], Stored.__init__
    monkeypatch.setattr(
        Stored, "__init__", lambda self, doc: sizes.append(len(doc)) or read(self, doc)
    )
    assert in_doc == [
        [sentence.start + index for index in found]
        for sentence in sentences
        for found in matches(EnhancedMatcher, sentence, pattern)
    ]
    assert render(sentences) == pictures
    assert max(sizes) == max(map(len, sentences))


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ("obl:*", "a b c"),
        ("obl:in:*", "b c"),
        ({"IN": ["obl:in:*", "obj"]}, "b c d"),
        ({"NOT_IN": ["obl:*", "root", "ROOT"]}, "d e"),
        ({"IN": ["obl:*"], "REGEX": "gen"}, "c"),
    ],
)
def test_a_star_takes_in_subtypes(vocab, wanted, expected):
    doc = Doc(vocab, words="go a b c d e".split())  # noqa: SIM905
    doc[0]._.enhanced_heads = [(None, "root")]
    for token, label in zip(doc[1:], ["obl", "obl:in", "obl:in:gen", "obj", "oblx"], strict=True):
        token._.enhanced_heads = [(doc[0], label)]
    matcher = EnhancedMatcher(vocab)
    matcher.add("word", [[{"RIGHT_ID": "word", "RIGHT_ATTRS": {"DEP": wanted}}]])
    assert " ".join(doc[index].text for _, [index] in matcher(doc)) == expected
