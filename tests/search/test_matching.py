"""On random graphs and patterns, DuckDB finds what the matchers of Docs find."""

import random

import pytest
import spacy
from helpers import random_tree
from spacy.matcher import DependencyMatcher

from spacy_arcparse import Corpus, EnhancedMatcher, InputError, read_conllu
from spacy_arcparse.eud.graph import NodeId
from spacy_arcparse.files.conllu import write_sentences
from spacy_arcparse.search.pattern import parse_pattern
from spacy_arcparse.treebank.sentence import Row, Sentence, in_file_order

FORMS = ["a", "A", "o'b", "%", "ä"]
FEATURES = ["_", "Case=Acc,Dat", "Case=Acc"]
LABELS = ["obj", "obl", "obl:in", "oblx"]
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


def random_sentence(rng, number):
    """With several heads and labels, cycles, loops and empty nodes."""
    heads = random_tree(rng, length := rng.randint(1, 7))
    empty = [f"{word}.1" for word in range(length + 1) if rng.random() < 0.1]
    nodes = [*map(str, range(1, length + 1)), *empty]

    def deps(*edges):
        further = [(rng.choice(nodes), rng.choice(LABELS)) for _ in range(rng.choice([0, 0, 1, 2]))]
        edges = sorted({*edges, *further}, key=lambda edge: (NodeId.parse(edge[0]), edge[1]))
        return "|".join(map(":".join, edges))

    rows = [Row(node, deps=deps((rng.choice(nodes), "conj"))) for node in empty]
    for word, head in enumerate(heads, 1):
        edge = str(head), rng.choice(LABELS) if head else "root"
        # spaCy's matcher refuses a Doc without any lemma or feature.
        lemmas, feats = ("xy_", FEATURES) if head else ("xy", FEATURES[1:])
        tags = map(rng.choice, (FORMS, lemmas, ["VERB", "NOUN"], "_", feats))
        rows.append(Row(str(word), *tags, *edge, deps(edge)))
    return Sentence([f"# sent_id = {number}"], in_file_order(rows))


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
        ("data", 1, "expected a word"),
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
        ("{}=a > {}=a", 11, "the name 'a' is taken"),
        ("{} !> {}=a", 10, "a word after !"),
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
