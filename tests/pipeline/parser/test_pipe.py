import pickle

import pytest
import spacy
from helpers import (
    PAPER_ARCS,
    SAMPLE,
    SMALL_ARCS,
    SMALL_ENCODER,
    case,
    examples_of,
    small_pipeline,
    train,
    tree_of,
    words_of,
)
from spacy import displacy
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_arcparse import InputError, read_conllu
from spacy_arcparse.pipeline.segmentation import ForcedCutWarning
from spacy_arcparse.runtime.network import network_of

TEXT = "The baker kneads the dough. She wanted to sing and dance."
SMALL_LOC = {"@architectures": "spacy_arcparse.LOC.v1", "arc_width": 16, "label_width": 16}
SMALL_CRF2O = SMALL_LOC | {"@architectures": "spacy_arcparse.CRF2O.v1", "sibling_width": 8}


def sentences(doc):
    return [sentence.text for sentence in doc.sents]


def test_the_default_config_trains_as_it_is():
    nlp = spacy.blank("nl")
    nlp.add_pipe("arc_parser")
    nlp.add_pipe("eud_tree_splitter")
    examples = examples_of(nlp, case("00"))
    spacy.util.fix_random_seed(0)
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(50):
        nlp.update(examples, sgd=optimizer)
    scores = nlp.evaluate(examples)
    assert scores["dep_las"] == 1
    assert scores["elas"] > 0.7
    # It has seen no boundary, so punctuation decides.
    assert len(sentences(nlp(TEXT))) == 2


@pytest.mark.parametrize(
    ("model", "config"),
    [
        (SMALL_ARCS, {}),
        (SMALL_ARCS | {"layers": 0}, {"loss": "crf", "mbr": True}),
        (
            PAPER_ARCS | {"gumbel_noise": True, "straight_through": True},
            {"mbr": True},
        ),
        (SMALL_LOC, {"decoder": "eisner", "pseudo_projective": True, "loss": "crf"}),
        (SMALL_CRF2O, {"pseudo_projective": True}),
    ],
)
def test_it_learns_a_crossing_arc_and_a_rare_label_and_round_trips(model, config, tmp_path):
    nlp = small_pipeline(model=model, **config)
    [example] = examples_of(nlp, case("17"))
    train(nlp, [example], 60)
    assert "obl:unmarked" in nlp.get_pipe("arc_parser").labels
    nlp.to_disk(tmp_path)
    from_bytes = small_pipeline(model=model, **config).from_bytes(nlp.to_bytes())
    for own in (nlp, spacy.load(tmp_path), from_bytes, pickle.loads(pickle.dumps(nlp))):
        assert tree_of(own(example.text)) == tree_of(example.reference)


def test_spacys_tools_work_on_the_tree(nlp):
    doc = nlp(TEXT)
    assert sentences(doc) == ["The baker kneads the dough.", "She wanted to sing and dance."]
    assert [token.text for token in doc[2].children] == ["baker", "dough", "."]
    assert [token.text for token in doc[4].subtree] == ["the", "dough"]
    assert (doc[2].dep_, doc[2].lemma_, doc[2].pos_, doc[2].tag_) == (
        "ROOT",
        "knead",
        "VERB",
        "VBZ",
    )
    assert "xcomp" in displacy.render(doc, jupyter=False)
    matcher = DependencyMatcher(nlp.vocab)
    subject = {
        "LEFT_ID": "verb",
        "REL_OP": ">",
        "RIGHT_ID": "subject",
        "RIGHT_ATTRS": {"DEP": "nsubj"},
    }
    matcher.add("subject", [[{"RIGHT_ID": "verb", "RIGHT_ATTRS": {}}, subject]])
    assert [tokens for _, tokens in matcher(doc)] == [[2, 1], [7, 6]]


def test_noun_chunks_follow_ud_labels(nlp):
    doc = nlp("The farmer's horse eats apples. We walked to the mill with a friend.")
    assert [chunk.text for chunk in doc.noun_chunks] == [
        "The farmer's horse",
        "apples",
        "We",
        "the mill",
        "a friend",
    ]


def test_preset_boundaries_are_binding(nlp):
    doc = nlp.make_doc(TEXT)
    doc[3].is_sent_start, doc[6].is_sent_start = True, False
    doc = nlp(doc)
    assert (doc[3].is_sent_start, doc[6].is_sent_start) == (True, False)
    assert sum(token.dep_ == "ROOT" for token in doc) == len(sentences(doc))


def test_a_parse_is_the_same_alone_and_in_a_batch(nlp):
    texts = [doc.text for doc in read_conllu(SAMPLE, nlp.vocab, sentences_per_doc=3)] + [
        "",
        "Unseen",
        "odd words " * 30,
    ]
    for text, doc in zip(texts, nlp.pipe(texts), strict=True):
        alone = nlp(text)
        assert tree_of(doc) == tree_of(alone)
        assert [str(token._.enhanced_heads) for token in doc] == [
            str(token._.enhanced_heads) for token in alone
        ]


@pytest.mark.parametrize("preset", [False, True])
def test_whitespace_never_heads_a_word(nlp, preset):
    text = case("15a").read_text()
    doc = nlp(spacy.pipeline.Sentencizer()(nlp.make_doc(text)) if preset else text)
    assert doc.text == text
    assert not any(token.head.is_space for token in doc)
    assert [" ".join(own.split()) for own in sentences(doc)] == [
        "The kettle whistled.",
        "Bakers knead and shape dough.",
    ]
    assert all(token.sent.start <= token.head.i < token.sent.end for token in doc)


def test_entities_and_spans_survive(nlp):
    doc = nlp.make_doc(TEXT)
    doc.ents, doc.spans["own"] = [Span(doc, 0, 2, "WORKER")], [doc[3:8]]
    doc = nlp(doc)
    assert (doc.ents[0].text, doc.ents[0].label_, doc.spans["own"][0].start) == (
        "The baker",
        "WORKER",
        3,
    )


def test_a_long_text_is_cut_and_a_long_preset_sentence_refused():
    nlp = small_pipeline()
    train(nlp, examples_of(nlp, case("00")), 0)
    with pytest.warns(ForcedCutWarning, match="301 words"):
        doc = nlp("word " * 120 + ", " + "word " * 180)
    assert [len(sentence) for sentence in doc.sents] == [121, 180]
    with pytest.raises(InputError, match="limit is 1,000"):
        nlp(Doc(nlp.vocab, words=["word"] * 1001, sent_starts=[True] + [False] * 1000))


def test_blank_heads_and_labels_give_no_loss():
    nlp = small_pipeline()
    [example] = examples_of(nlp, case("08a"))
    train(nlp, [example], 50)
    assert set(nlp.get_pipe("arc_parser").labels) == {
        "ROOT",
        "dep",
        "det",
        "nsubj",
        "case",
        "punct",
    }
    doc = nlp(example.text)
    assert [doc[index].head.i for index in (0, 1, 2, 4, 5, 7)] == [1, 2, 2, 2, 6, 2]
    assert nlp.evaluate([example])["dep_uas"] == 1
    unannotated = Example.from_dict(nlp.make_doc("No heads here"), {})
    assert nlp.update([unannotated])["arc_parser"] == 0


def test_it_learns_from_misaligned_examples():
    nlp = small_pipeline()
    gold = {
        "words": ["New York", "birds", "sing", "a", "long"],
        "heads": [1, 2, 2, 2, 2],
        "deps": ["compound", "nsubj", "ROOT", "x", "y"],
    }
    example = Example.from_dict(nlp.make_doc("New York  birds sing along"), gold)
    train(nlp, [example], 40)
    assert tree_of(nlp(example.predicted.copy()))[3:5] == [(4, "nsubj"), (4, "ROOT")]
    assert "compound" in nlp.get_pipe("arc_parser").labels


def test_tags_are_an_optional_input():
    nlp = small_pipeline(model=SMALL_ARCS | {"upos_width": 8})
    readings = [
        (["NOUN", "VERB"], [1, 1], ["nsubj", "ROOT"]),
        (["VERB", "NOUN"], [0, 0], ["ROOT", "obj"]),
    ]
    words = ["time", "flies"]
    examples = [
        Example.from_dict(Doc(nlp.vocab, words, pos=pos), {"heads": heads, "deps": deps})
        for pos, heads, deps in readings
    ]
    train(nlp, examples, 40)
    assert nlp.evaluate(examples)["dep_las"] == 1
    with pytest.raises(InputError, match="reads UPOS"):
        nlp(words_of(examples[0].predicted))


def test_errors_say_what_to_do(model_dir):
    with pytest.raises(ValueError, match="not trained.*nlp.initialize"):
        small_pipeline()("Some words")
    with pytest.warns(UserWarning, match="cannot run.*source the encoder"):
        without_encoder = spacy.load(model_dir, exclude=["tok2vec"])
    with pytest.raises(ValueError, match="no word vectors.*source the encoder"):
        without_encoder(TEXT)
    with pytest.raises(ValueError, match="'viterbi'.*chu_liu_edmonds, eisner"):
        small_pipeline(decoder="viterbi")
    with pytest.raises(ValueError, match="kept_heads must be at least 1"):
        small_pipeline(model=SMALL_ARCS | {"kept_heads": 0})
    untrained = small_pipeline()
    with pytest.raises(InputError, match="no heads"):
        untrained.initialize(lambda: examples_of(untrained, case("08b")))


def test_labels_can_be_added_by_hand():
    nlp = small_pipeline()
    parser = nlp.get_pipe("arc_parser")
    assert [parser.add_label(label) for label in ("nsubj", "nsubj", "root")] == [1, 0, 0]
    nlp.initialize()
    assert {token.dep_ for token in nlp("Some words here")} <= {"ROOT", "dep", "nsubj"}


@pytest.mark.parametrize("model", [SMALL_ARCS, SMALL_LOC])
def test_a_trained_parser_learns_a_new_label(model):
    nlp = small_pipeline(model=model)
    old, new = examples_of(nlp, case("00")), examples_of(nlp, case("17"))
    train(nlp, old, 40)
    for token in new[0].reference:
        nlp.get_pipe("arc_parser").add_label(token.dep_)
    assert nlp.evaluate(old)["dep_las"] == 1
    for _ in range(80):
        nlp.update(old + new)
    assert tree_of(nlp(new[0].text)) == tree_of(new[0].reference)


def test_a_label_that_is_only_added_changes_no_parse(model_dir):
    nlp = spacy.load(model_dir)
    # With every logit negative, an untrained label's zero would win.
    nlp.get_pipe("arc_parser").model.shims[0].body().module.scorer.label_scorer[3].bias.data -= 100
    before = tree_of(nlp(TEXT))
    nlp.get_pipe("arc_parser").add_label("unheard")
    assert tree_of(nlp(TEXT)) == before
    assert tree_of(spacy.load(model_dir).from_bytes(nlp.to_bytes())(TEXT)) == before


@pytest.mark.parametrize(
    ("filter_loss", "straight_through", "learns"),
    [(True, False, True), (False, True, True), (False, False, False)],
)
def test_the_filter_learns_from_its_own_loss_or_straight_through(
    filter_loss, straight_through, learns
):
    model = PAPER_ARCS | {"straight_through": straight_through}
    nlp = small_pipeline(model=model, filter_loss=filter_loss)
    examples = examples_of(nlp, case("00"))
    optimizer = nlp.initialize(lambda: examples)
    optimizer.L2 = 0.0
    weights = network_of(nlp.get_pipe("arc_parser").model).body().module.scorer.filter
    before = weights.tolist()
    nlp.update(examples, sgd=optimizer)
    assert (weights.tolist() != before) == learns


def test_a_baseline_has_no_filter_loss_to_turn_off():
    with pytest.raises(ValueError, match="has no filter"):
        small_pipeline(model=SMALL_LOC, filter_loss=False)


def test_an_error_handler_is_told_the_parsers_name():
    nlp, names = spacy.blank("xx"), []
    nlp.add_pipe(
        "arc_parser", name="mine", config={"model": SMALL_ARCS | {"tok2vec": SMALL_ENCODER}}
    )
    nlp.set_error_handler(lambda name, *_: names.append(name))
    list(nlp.pipe(["It has no weights."]))
    assert names == ["mine"]
