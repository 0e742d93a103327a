import pickle
import weakref
from importlib.metadata import distribution

import numpy as np
import pytest
import spacy
import srsly
import torch
from helpers import (
    REPOSITORY,
    SAMPLE,
    SMALL_ARCS,
    SMALL_ENCODER,
    examples_of,
    small_pipeline,
    train,
    tree_of,
)
from spacy.cli.train import train as spacy_train
from transformers import BertModel, PreTrainedTokenizerFast

from spacy_arcparse import formats
from spacy_arcparse.encoders import windows


@pytest.fixture(params=["fast", "wordpieces", "characters", "transformer"])
def encoder(request, tiny_bert):
    return {
        "fast": SMALL_ENCODER,
        "wordpieces": SMALL_ENCODER | {"wordpieces": tiny_bert, "wordpiece_width": 8},
        "characters": {
            "@architectures": "spacy_arcparse.CharWordEncoder.v1",
            "width": 16,
            "word_width": 8,
            "char_width": 8,
            "word_rows": 99,
        },
        "transformer": {
            "@architectures": "spacy_arcparse.TransformerEncoder.v1",
            "name": tiny_bert,
        },
    }[request.param]


def initialized(encoder):
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec", config={"model": encoder})
    nlp.initialize()
    return nlp


def test_every_entry_point_is_registered_under_its_name():
    for entry in distribution("spacy_arcparse").entry_points:
        kind = entry.group.partition("_")[2]
        if kind not in ("scripts", "factories"):
            assert entry.load() is getattr(spacy.registry, kind).get(entry.name)
            assert entry.name.endswith((".v1", ".v2"))


def test_encoders_read_odd_text_alike_alone_in_a_batch_reloaded_and_pickled(encoder, tmp_path):
    nlp = initialized(encoder)
    texts = [
        "",
        " \n",
        "a cat",
        f"a {'x' * 5000} \u200b cat",
        "many words " * 250,
        "a\ncat\n\na cat",
    ]
    docs = list(nlp.pipe(texts))
    nlp.to_disk(tmp_path)
    used = spacy.load(tmp_path)
    used("a cat")  # a transformer gets hooks when it first runs
    reloaded = pickle.loads(pickle.dumps(used))
    for text, doc in zip(texts, docs, strict=True):
        assert [bool(row.any()) for row in doc.tensor] == [not token.is_space for token in doc]
        np.testing.assert_allclose(reloaded(text).tensor, doc.tensor, atol=1e-4)
    # A line break is passed over, and a blank line starts afresh.
    np.testing.assert_allclose(
        docs[-1].tensor[[0, 2, 4, 5]], np.tile(docs[2].tensor, (2, 1)), atol=1e-4
    )


def test_decomposed_accents_read_as_composed_ones():
    nlp = initialized(SMALL_ENCODER)
    np.testing.assert_allclose(nlp("a caf\u00e9").tensor, nlp("a cafe\u0301").tensor, atol=1e-5)


def test_the_transformer_gives_the_mean_of_its_last_four_layers(tiny_bert):
    nlp = initialized({"@architectures": "spacy_arcparse.TransformerEncoder.v1", "name": tiny_bert})
    ids = PreTrainedTokenizerFast.from_pretrained(tiny_bert)("a cat", return_tensors="pt")[
        "input_ids"
    ]
    layers = BertModel.from_pretrained(tiny_bert)(ids, output_hidden_states=True).hidden_states
    pieces = torch.stack(layers[-4:]).mean(dim=0)[0].detach().numpy()
    np.testing.assert_allclose(
        nlp("a cat").tensor, [pieces[1], pieces[2:5].mean(axis=0)], atol=1e-5
    )


def test_transformer_cfg_trains_its_encoder_and_reloads(tiny_bert, tmp_path):
    overrides = {
        "paths.train": str(SAMPLE),
        "paths.dev": str(SAMPLE),
        "vars.transformer": tiny_bert,
        "vars.frozen_layers": 1,
        "corpora.train.min_words": 0,
        "training.max_steps": 2,
        "training.optimizer.weight_decay": 0.0,
    }
    spacy_train(REPOSITORY / "configs/transformer.cfg", tmp_path, overrides=overrides)
    nlp = spacy.load(tmp_path / "model-last")
    assert all(token._.enhanced_heads for token in nlp("The cat sleeps."))
    trained = nlp.get_pipe("tok2vec").model.shims[0]._model.state_dict()
    original = BertModel.from_pretrained(tiny_bert).state_dict()
    names = [f"encoder.layer.{layer}.output.dense.weight" for layer in range(5)]
    assert [torch.equal(trained[name], original[name]) for name in names] == [True] + [False] * 4


def test_the_parser_takes_spacys_own_encoders(tiny_bert):
    cnn = {
        "@architectures": "spacy.HashEmbedCNN.v2",
        "width": 32,
        "depth": 1,
        "embed_size": 300,
        "window_size": 1,
        "maxout_pieces": 2,
        "subword_features": True,
        "pretrained_vectors": None,
    }
    nlp = small_pipeline(model=SMALL_ARCS | {"tok2vec": cnn})
    losses = train(nlp, examples_of(nlp), 10)
    assert losses[-1] < losses[0] * 0.7

    nlp = spacy.blank("en")
    nlp.add_pipe("transformer", config={"model": {"name": tiny_bert}})
    listener = {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    nlp.add_pipe("arc_parser", config={"model": SMALL_ARCS | {"tok2vec": listener}})
    train(nlp, examples_of(nlp), 1)
    assert nlp("The cat sleeps.").has_annotation("DEP", require_complete=True)
    with pytest.raises(ValueError, match="no word vectors"):
        nlp("The cat sleeps.", disable=["transformer"])


def test_static_vectors_reach_the_papers_encoder():
    nlp = spacy.blank("en")
    nlp.vocab.set_vector("cat", np.ones(5, "f"))
    nlp.add_pipe(
        "tok2vec",
        config={"model": {"@architectures": "spacy_arcparse.CharWordEncoder.v1", "width": 8}},
    )
    nlp.initialize()
    before = nlp("Cat").tensor
    nlp.vocab.set_vector("cat", -np.ones(5, "f"))
    assert not np.allclose(before, nlp("Cat").tensor)


def test_a_listener_can_be_replaced(model_dir):
    nlp = spacy.load(model_dir)
    expected = tree_of(nlp("The dog eats soup."))
    nlp.replace_listeners("tok2vec", "arc_parser", ["model.tok2vec"])
    other = spacy.blank("en")
    other.add_pipe("arc_parser", source=nlp)
    assert tree_of(other("The dog eats soup.")) == expected


def test_weights_are_never_unpickled_and_newer_formats_are_refused(nlp):
    shim = nlp.get_pipe("arc_parser").model.shims[0].copy()
    stored = srsly.msgpack_loads(shim.to_bytes())
    with pytest.raises(ValueError, match="format 5.*Upgrade"):
        shim.from_bytes(srsly.msgpack_dumps(stored | {"format": 5}))
    with pytest.raises(ValueError, match="model is damaged"):
        shim.from_bytes(formats.pack({"cfg": shim.cfg, "weights": pickle.dumps({})}))


def test_the_encoder_runs_once_and_its_vectors_go_with_the_tensor(model_dir, monkeypatch):
    nlp, runs = spacy.load(model_dir), []
    encode = windows._encode
    monkeypatch.setattr(windows, "_encode", lambda *given: runs.append(1) or encode(*given))
    docs = list(nlp.pipe(["The dog eats soup.", "", "She sings."]))
    expected = tree_of(docs[2])
    assert tree_of(nlp.get_pipe("arc_parser")(docs[2])) == expected
    assert len(runs) == 1
    assert nlp("He sings.", disable=["tok2vec"]).has_annotation("DEP")
    assert len(runs) == 2

    vectors = weakref.ref(docs[0].tensor.base)
    for doc in docs:
        doc.tensor = None
    assert vectors() is None
    with docs[0].retokenize() as retokenizer:
        docs[0].tensor = np.zeros((0,), "f")
        retokenizer.merge(docs[0][:2])
    assert nlp.get_pipe("arc_parser")(docs[0]).has_annotation("DEP", require_complete=True)


@pytest.mark.parametrize(
    "added", [{"kwargs": {"trust_remote_code": True}}, {"custom.py": b""}, {"sub/vocab.txt": b""}]
)
def test_a_stored_transformer_brings_no_code(tiny_bert, added):
    nlp = initialized({"@architectures": "spacy_arcparse.TransformerEncoder.v1", "name": tiny_bert})
    [shim] = nlp.get_pipe("tok2vec").model.shims
    stored = srsly.msgpack_loads(formats.unpack(shim.to_bytes(), "shim")["shim"])
    stored["tokenizer"] |= added
    with pytest.raises(ValueError, match="could run code"):
        shim.from_bytes(srsly.msgpack_dumps(stored))
