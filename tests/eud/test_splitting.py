import random

import networkx
import pytest
from helpers import SAMPLE, SHARED, case, needs_treebanks, random_tree, validation_errors

from spacy_arcparse.eud import brackets, paper
from spacy_arcparse.eud.case_labels import learn_lexicon, to_label, to_slot
from spacy_arcparse.eud.collate import collate
from spacy_arcparse.eud.empty_nodes import collapse
from spacy_arcparse.eud.graph import NodeId
from spacy_arcparse.eud.oracle import round_trip
from spacy_arcparse.eud.repair import repair_tree
from spacy_arcparse.eud.shared_objects import shared_objects
from spacy_arcparse.eud.split import split_graph
from spacy_arcparse.eud.tree import Arc, Slot, Tree, Word
from spacy_arcparse.files.conllu import read_sentences, write_sentences
from spacy_arcparse.treebank.graphs import with_graph
from spacy_arcparse.treebank.metrics import Counts
from spacy_arcparse.treebank.sentence import Row, Sentence


def gold(path, index):
    sentence = list(read_sentences(path))[index]
    return collapse(sentence.graph()), sentence.tree()


def test_published_brackets():
    # "The kettle whistled ."
    heads = {1: 2, 2: 3, 3: 0, 4: 3}
    tags = brackets.encode(heads, 4, published=True)
    assert tags == ["", "<\\", "<\\", "/>"]
    assert brackets.decode(tags, published=True) == {1: 2, 2: 3, 4: 3}


def test_the_second_plane_holds_crossing_arcs():
    heads = {1: 0, 2: 1, 3: 1, 4: 2}
    assert brackets.decode(brackets.encode(heads, 4)) == heads
    assert brackets.decode(brackets.encode(heads, 4, published=True), published=True)[4] != 2


def test_brackets_never_decode_to_a_wrong_arc():
    rng = random.Random(0)
    for length in list(range(1, 12)) * 30:
        heads = dict(enumerate(random_tree(rng, length), 1))
        decoded = brackets.decode(brackets.encode(heads, length))
        assert decoded == {word: heads[word] for word in brackets.assign_planes(heads)}


@pytest.mark.parametrize(
    ("index", "template"),
    [
        (0, "{rel}:{marker}:ins"),
        (1, "{rel}:{marker}:acc"),
        (2, "{rel}:{marker}:gen"),
        (3, "{rel}:{marker}"),
    ],
)
def test_markers_are_pointers(index, template):
    arcs, tree = gold(case("10"), index)
    [arc] = [arc for arc in arcs if arc.label.startswith("obl")]
    slot = to_slot(arc, tree, {}, basic=True)
    assert (slot.template, slot.markers) == (template, (3, 0))
    assert to_label(slot, arc.dependent, tree, {}) == arc.label


def test_morphological_case_comes_from_the_features():
    tree = Tree.of(
        [Word("под", "под", "", 2, "case"), Word("крыльцом", "крыльцо", "ins", 0, "obl")]
    )
    assert (
        to_slot(Arc(0, 2, "obl:под:ins"), tree, {}, basic=True).template == "{rel}:{marker}:{case}"
    )


@pytest.mark.parametrize(
    ("form", "lemma", "marker"),
    [("&", "and", "and"), ("'s", "of", "of"), ("Of", "of", "of"), ("given", "give", "given")],
)
def test_markers_are_spelled_without_lemmas(form, lemma, marker):
    def sentence(lemma):
        return Tree.of(
            [
                Word("x", "", "", 0, "root"),
                Word(form, lemma, "", 3, "case"),
                Word("y", "", "", 1, "nmod"),
            ]
        )

    lexicon = learn_lexicon([(sentence(lemma), [Arc(1, 3, f"nmod:{marker}")])])
    assert to_label(Slot(1, "{rel}:{marker}", (2, 0)), 3, sentence(""), lexicon) == f"nmod:{marker}"


def test_each_tree_holds_only_its_own_edges():
    # "The painter who sings wants to rest ."
    basic, relative, conjunct, control = split_graph(*gold(SAMPLE, 18), {})
    assert basic[3].template == "{ref}"
    assert (relative, conjunct, control) == ({2: Slot(4, "nsubj")}, {}, {2: Slot(7, "nsubj:xsubj")})


def test_the_papers_trees_replace_basic_edges():
    basic, relative, _, control = paper.split_graph(*gold(SAMPLE, 18))
    assert (basic[3], relative[3], control[2]) == (
        Slot(0, "root"),
        Slot(2, "ref"),
        Slot(7, "nsubj:xsubj"),
    )
    basic, _, conjunct, _ = paper.split_graph(*gold(SAMPLE, 7))
    assert paper.to_tags(basic)[1][2] == "conj:-1"
    assert conjunct[3] == Slot(4, "nsubj")


def test_an_empty_node_comes_back_with_the_word_that_it_copies():
    sentence = next(read_sentences(case("02a")))
    assert with_graph(sentence, *round_trip(*gold(case("02a"), 0), "full")) == sentence


@pytest.mark.parametrize(
    ("words", "verbs"),
    [
        ("collects/0/root stores/1/conj sells/1/conj data/1/obj", [2, 3]),
        ("eats/0/root bread/1/obj sleeps/1/conj", []),
        ("reads/0/root tries/1/conj learn/2/xcomp poems/1/obj", []),
        ("came/0/root bought/1/conj bread/2/obj", []),
    ],
)
def test_an_object_is_shared_by_the_verbs_before_it(words, verbs):
    rows = (word.split("/") for word in words.split())
    tree = Tree.of(Word(form, "", "", int(head), deprel) for form, head, deprel in rows)
    assert [arc.head for arc in shared_objects(tree)] == verbs


def test_traversal_ends_on_cycles():
    graph = next(read_sentences(case("11a"))).graph()
    assert sorted(node.word for node in graph.descendants(NodeId(2))) == [1, 2, 3, 4]
    assert sorted(node.word for node in graph.ancestors(NodeId(2))) == [2, 4, 5]


@pytest.mark.parametrize("split", ["full", "paper"])
def test_random_tags_give_a_valid_graph(split, tmp_path):
    rng = random.Random(0)
    templates = [
        "{rel}",
        "{dropped}",
        "{ref}",
        "root",
        "obl:{marker}:{case}",
        "conj:{pair}>obj",
        "root>nsubj",
        "conj>conj>obj",
    ]
    sentences = []
    for number in range(200):
        ids = range(1, rng.randint(1, 8) + 1)
        forms = rng.choices(["of", "&", "A1", "Ёж"], k=len(ids))
        tags = [
            [
                "".join(rng.choices(["<", ">", "/", "\\", "<*", "\\*", "^"], k=rng.randint(0, 3)))
                for _ in ids
            ]
            for _ in range(4)
        ]
        heads = repair_tree(brackets.decode(tags[0]), len(ids))
        words = Tree.of(Word(form, "", rng.choice(["", "gen", "acc,nom"]), 0, "") for form in forms)
        tree = words.with_legal_syntax(
            heads, rng.choices(["acl", "fixed", "conj", "root"], k=len(ids))
        )
        if split == "full":
            found = [dict(enumerate(heads, 1)), *map(brackets.decode, tags[1:])]
            trees = [
                {
                    word: Slot(head, rng.choice(templates), (rng.choice(ids), rng.choice(ids)))
                    for word, head in own.items()
                }
                for own in found
            ]
            arcs = collate(trees, tree, {})
        else:
            relations = ["ref", "root", "obl:-1", "obl:+9", "conj>obj"]
            arcs = paper.collate(
                [paper.from_tags(own, rng.choices(relations, k=len(ids))) for own in tags], tree, {}
            )
        assert networkx.descendants(networkx.DiGraph([arc[:2] for arc in arcs]), 0) == set(ids)
        rows = [Row(str(word), form, upos="X") for word, form in enumerate(forms, 1)]
        sentences.append(
            with_graph(
                Sentence([f"# sent_id = {number}", f"# text = {' '.join(forms)}"], rows), arcs, tree
            )
        )
        assert {arc[:3] for arc in collapse(sentences[-1].graph())} == {arc[:3] for arc in arcs}
    write_sentences(sentences, tmp_path / "random.conllu")
    assert validation_errors(tmp_path / "random.conllu") == []


@needs_treebanks
@pytest.mark.parametrize(
    "path",
    [*sorted(SHARED.glob("ud/r2.7/*dev.conllu")), SHARED / "ud/r2.16/en_ewt-ud-dev.conllu"],
    ids=str,
)
def test_the_full_split_keeps_real_graphs(path):
    edges, paths = Counts(), Counts()
    for sentence in read_sentences(path):
        arcs = collapse(sentence.graph())
        kept = collapse(with_graph(sentence, *round_trip(arcs, sentence.tree(), "full")).graph())
        edges.add(arcs, kept)
        paths.add([arc for arc in arcs if ">" in arc.label], kept)
    assert edges.f1 >= 0.999
    assert paths.correct >= 0.9 * paths.gold
