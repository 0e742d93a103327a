"""On random graphs and patterns, a search and the matcher find what enumeration finds."""

import random

import pytest
import spacy
from helpers import random_sentence
from spacy.matcher import DependencyMatcher

from spacy_arcparse import Corpus, EnhancedMatcher, InputError, read_conllu
from spacy_arcparse.files.conllu import write_sentences
from spacy_arcparse.search.syntax import parse_pattern

# Each in Semgrex's notation and in spaCy's.
WORDS = [("", {})] * 5 + [
    ("form:o'b", {"ORTH": "o'b"}),
    ("form:%", {"ORTH": "%"}),
    ("form:/(?i)a|ä/", {"ORTH": {"IN": ["a", "A", "ä"]}}),
    ("lemma:x", {"LEMMA": "x"}),
    ("upos:VERB", {"POS": "VERB"}),
    ("upos:NOUN; lemma:/x|y/", {"POS": "NOUN", "LEMMA": {"IN": ["x", "y"]}}),
    ("Case:Dat", {"MORPH": {"IS_SUPERSET": ["Case=Dat"]}}),
]
EDGES = [("", {})] * 3 + [
    ("obj", {"DEP": "obj"}),
    ("obl", {"DEP": "obl"}),
    ("obl:*", {"DEP": {"IN": ["obl", "obl:in"]}}),
    ("/ob./", {"DEP": {"IN": ["obj", "obl"]}}),
]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    rng, path = random.Random(0), tmp_path_factory.mktemp("random") / "corpus.conllu"
    write_sentences((random_sentence(rng, number) for number in range(60)), path)
    with Corpus(path) as corpus:
        yield corpus, list(read_conllu(path, spacy.blank("xx").vocab))


def random_relation(rng, depth):
    if depth and (kind := rng.random()) < 0.3:
        options = " | ".join(random_relations(rng, depth - 1) for _ in range(rng.randint(1, 2)))
        return "!" * (kind < 0.15) + f"[{options}]"
    operator = rng.choice([">", ">", "<", "<", ">>", "<<", "."])
    label = rng.choice(EDGES)[0] if operator in ("<", ">") else ""
    word = f"{{{rng.choice(WORDS)[0]}}}"
    if depth and rng.random() < 0.4:
        word = f"({word} {random_relations(rng, depth - 1)})"
    return f"{'!' * (rng.random() < 0.2)}{operator}{label} {word}"


def random_relations(rng, depth):
    return " ".join(random_relation(rng, depth) for _ in range(rng.choice([1, 1, 2])))


def found_by(matcher_class, pattern, docs):
    matcher = matcher_class(docs[0].vocab)
    matcher.add("rule", [pattern])
    return [
        (doc._.sent_id, [token + 1 for token in tokens])
        for doc in docs
        for tokens in sorted(tokens for _, tokens in matcher(doc))
    ]


def searched(corpus, pattern, **options):
    return [(hit["sentence"], hit["ids"]) for hit in corpus.search(pattern, **options)]


def test_on_the_graph_a_search_equals_the_enhanced_matcher(stored):
    (corpus, docs), rng, fruitful = stored, random.Random(1), 0
    for _ in range(100):
        pattern = f"{{{rng.choice(WORDS)[0]}}} {random_relations(rng, depth=rng.randint(0, 2))}"
        expected = found_by(EnhancedMatcher, pattern, docs)
        assert searched(corpus, pattern) == expected, pattern
        fruitful += bool(expected)
    assert fruitful > 60


def test_on_the_tree_a_search_equals_spacys_matcher(stored):
    (corpus, docs), rng, fruitful = stored, random.Random(2), 0

    # spaCy's next word ends with the root's subtree, which is wrong for some crossing arcs.
    roots = [token for doc in docs for token in doc if token.dep_ == "ROOT"]
    whole = {
        root.doc._.sent_id
        for root in roots
        if (root.left_edge.i, root.right_edge.i) == (0, len(root.doc) - 1)
    }

    def word(nodes, link, depth):
        """Its Semgrex. Its nodes in spaCy's notation are added to `nodes`."""
        written, attributes = rng.choice(WORDS)
        nodes.append(own := {"RIGHT_ID": str(len(nodes)), "RIGHT_ATTRS": dict(attributes), **link})
        relations = []
        for _ in range(rng.randint(not link, depth)):
            operator = rng.choice([">", "<", ">>", "<<", "."])
            is_labelled = operator == ">" or (operator == "<" and not link and not relations)
            label, wanted = rng.choice(EDGES) if is_labelled else ("", {})
            place = len(nodes)
            other = word(nodes, {"LEFT_ID": own["RIGHT_ID"], "REL_OP": operator}, depth - 1)
            (nodes[place] if operator == ">" else own)["RIGHT_ATTRS"] |= wanted
            relations.append(f"{operator}{label} {other}")
        return f"({{{written}}} {' '.join(relations)})"

    for _ in range(80):
        pattern = word(nodes := [], {}, depth=2)
        expected = found_by(DependencyMatcher, nodes, docs)
        expected = [hit for hit in expected if len(set(hit[1])) == len(hit[1])]
        found = searched(corpus, pattern, tree=True)
        assert corpus.count(pattern, tree=True)[0]["count"] == len(found)
        if " . " in pattern:
            expected, found = (
                [own for own in hits if own[0] in whole] for hits in (expected, found)
            )
        assert found == expected, pattern
        fruitful += bool(expected)
    assert fruitful > 40


@pytest.mark.parametrize(
    ("pattern", "column", "cause"),
    [
        ("", 1, "expected a word"),
        ("big data", 1, "expected a word"),
        ("{lemma:data|sell}", 8, "for alternatives"),
        ("{lemma:sell*}", 8, "for a wildcard"),
        ('{form:"café"}', 7, "a value takes no quotes"),
        ("{} >obj~r {}", 5, "'obj~r' is no label"),
        ("{} ?> {}=a > {}=a", 17, "'a' is optional"),
        ("{lemma:data", 12, "expected ; or }"),
        ("{lema:data}", 2, "'lema' is none of form"),
        ("{UPOS:VERB}", 2, "'UPOS' is none of form"),
        ("{lemma=data}", 7, "expected :"),
        ("{lemma:}", 8, "expected a value"),
        ("{upos:VERB lemma:go}", 7, "attributes need ;"),
        ("{form:/a}", 7, "this regular expression has no closing /"),
        ("{form:/a(b/}", 9, "a bad regular expression"),
        ("{} >obj", 8, "expected a word"),
        ("{} {}", 4, "expected a relation"),
        ("{} $ {}", 4, "expected a relation"),
        ("{} >>obj {}", 6, ">> takes no label"),
        ("{} > ({} > {}", 14, r"expected \)"),
        ("{} [> {} | ]", 12, "expected a relation"),
        ("{}=a > {}=a", 11, "a word has no relation to itself"),
        ("{} !> {}=a", 10, "what stands after !"),
        ("(" * 5000, 31, "a pattern has at most 30"),
        ("{form:\udc80}", 7, "this is no character"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_bad_pattern_gets_its_column_and_cause(pattern, column, cause):
    with pytest.raises(InputError, match=f"^pattern, column {column}: {cause}"):
        parse_pattern(pattern)


def test_the_next_word_may_follow_a_line_break_but_no_sentence_end(nlp):
    matcher = EnhancedMatcher(nlp.vocab)
    matcher.add("pair", "{} . {form:/(?i)the/}")
    doc = nlp("The baker kneads\nthe dough. The baker kneads the dough.")
    assert [doc[first].text for _, [first, _] in matcher(doc)] == ["kneads", "kneads"]
    assert [tokens for _, tokens in matcher(doc[2:5])] == [[0, 2]]
