"""Paths, small models and oracles that several test files use."""

import io
import itertools
import re
from functools import cache
from pathlib import Path

import networkx
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed
from udtools.validator import Validator

from spacy_arcparse import read_conllu, write_conllu
from spacy_arcparse.eud.graph import NodeId
from spacy_arcparse.lemmas.tagged import TaggedText
from spacy_arcparse.treebank.sentence import Row, Sentence, in_file_order

REPOSITORY = Path(__file__).parent.parent
CASES = REPOSITORY / "tests" / "cases"
SAMPLE = REPOSITORY / "assets" / "sample.conllu"
SHARED = REPOSITORY.parent / "shared"
needs_treebanks = pytest.mark.skipif(
    not (SHARED / "ud").is_dir(), reason="no treebanks in ../shared/ud"
)

SMALL_ENCODER = {
    "@architectures": "spacy_arcparse.FastEncoder.v1",
    "width": 32,
    "depth": 1,
    "embed_width": 16,
    "word_rows": 1000,
    "part_rows": 2000,
    "dropout": 0.0,
}
SMALL_ARCS = {
    "@architectures": "spacy_arcparse.ArcVectors.v2",
    "projection_width": 16,
    "arc_width": 16,
    "layers": 1,
}
PAPER_ARCS = SMALL_ARCS | {"@architectures": "spacy_arcparse.ArcVectors.v1", "score_all": True}


def case(prefix):
    [path] = CASES.glob(f"{prefix}_*")
    return path


def words_of(doc):
    return Doc(
        doc.vocab,
        words=[token.text for token in doc],
        spaces=[bool(token.whitespace_) for token in doc],
    )


def examples_of(nlp, path=SAMPLE):
    return [Example(words_of(doc), doc) for doc in read_conllu(path, nlp.vocab)]


def small_pipeline(factory="arc_parser", model=None, **config):
    nlp = spacy.blank("en")
    model = model or (SMALL_ARCS if factory == "arc_parser" else {"width": 32})
    nlp.add_pipe(factory, config={"model": {"tok2vec": SMALL_ENCODER, **model}, **config})
    return nlp


def train(nlp, examples, steps):
    fix_random_seed(0)
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.01
    losses = [nlp.update(examples, sgd=optimizer) for _ in range(steps)]
    return [sum(own.values()) for own in losses]


def tree_of(doc):
    return [(token.head.i, token.dep_) for token in doc]


def edges_of(doc):
    return sorted(
        (str(edge.head), str(edge.dependent), edge.label) for edge in doc._.enhanced_graph.edges
    )


def table(text):
    """The word rows of CoNLL-U."""
    rows = (line.split("\t") for line in text.split("\n"))
    return [row for row in rows if row[0].isdigit()]


def validation_errors(path, level=2, lang="ud"):
    """What the official validator says."""
    report = io.StringIO()
    Validator(lang=lang, level=level, output=report, max_store=10**6).validate_files([str(path)])
    return [line for line in report.getvalue().split("\n") if re.search(r"\[L\d (?!WARN)", line)]


def crosses(heads):
    spans = [sorted(arc) for arc in enumerate(heads, 1)]
    return any(a < c < b < d for (a, b), (c, d) in itertools.permutations(spans, 2))


@cache
def all_trees(length, projective=False):
    """Every tree with one root, by enumeration."""
    return [
        list(heads)
        for heads in itertools.product(range(length + 1), repeat=length)
        if heads.count(0) == 1
        and networkx.is_directed_acyclic_graph(networkx.DiGraph(list(enumerate(heads, 1))))
        and not (projective and crosses(heads))
    ]


def random_tree(rng, length):
    order = rng.sample(range(1, length + 1), length)
    heads = {word: rng.choice(order[:place]) if place else 0 for place, word in enumerate(order)}
    return [heads[word] for word in range(1, length + 1)]


def written(docs, tmp_path):
    write_conllu(docs, tmp_path / "out.conllu")
    return (tmp_path / "out.conllu").read_bytes().decode()


_RANDOM_FORMS = ["a", "A", "o'b", "%", "ä"]
_RANDOM_FEATURES = ["_", "Case=Acc,Dat", "Case=Acc"]
_RANDOM_LABELS = ["obj", "obl", "obl:in", "oblx"]


def random_sentence(rng, number):
    """With several heads and labels, cycles, loops and empty nodes."""
    heads = random_tree(rng, length := rng.randint(1, 7))
    empty = [f"{word}.1" for word in range(length + 1) if rng.random() < 0.1]
    nodes = [*map(str, range(1, length + 1)), *empty]

    def deps(*edges):
        further = [
            (rng.choice(nodes), rng.choice(_RANDOM_LABELS)) for _ in range(rng.choice([0, 0, 1, 2]))
        ]
        edges = sorted({*edges, *further}, key=lambda edge: (NodeId.parse(edge[0]), edge[1]))
        return "|".join(map(":".join, edges))

    rows = [Row(node, deps=deps((rng.choice(nodes), "conj"))) for node in empty]
    for word, head in enumerate(heads, 1):
        edge = str(head), rng.choice(_RANDOM_LABELS) if head else "root"
        # spaCy's matcher refuses a Doc without any lemma or feature.
        lemmas, feats = ("xy_", _RANDOM_FEATURES) if head else ("xy", _RANDOM_FEATURES[1:])
        tags = map(rng.choice, (_RANDOM_FORMS, lemmas, ["VERB", "NOUN"], "_", feats))
        rows.append(Row(str(word), *tags, *edge, deps(edge)))
    return Sentence([f"# sent_id = {number}"], in_file_order(rows))


def lemmatize(lemmatizer, forms, tags, paragraphs=None):
    """The lemma of each form. By default the forms are one paragraph."""
    text = TaggedText(forms, tags, range(len(forms)), paragraphs or [(0, len(forms))])
    of_kinds, in_context = lemmatizer.lemmas(text)
    return [in_context.get(word, lemma) for word, lemma in enumerate(of_kinds)]
