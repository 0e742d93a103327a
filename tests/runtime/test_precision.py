import numpy as np
import pytest
import spacy
import thinc
import torch
from helpers import SMALL_ARCS, SMALL_ENCODER, examples_of, small_pipeline, train, tree_of

from spacy_arcparse.encoders import form_cache
from spacy_arcparse.nn import precision
from spacy_arcparse.runtime.compression import compress, decompressed
from spacy_arcparse.runtime.network import networks_in

TEXTS = ["The baker kneads the dough.", "A dog", "She wanted to sing , and dance " * 9, "sleeps"]


def test_int8_is_near_float32_and_the_same_in_any_batch(model_dir):
    int8, alone, exact = (
        spacy.load(model_dir, config={"components.tok2vec.model.int8": own})
        for own in (True, True, False)
    )
    for text, doc in zip(TEXTS, int8.pipe(TEXTS), strict=True):
        np.testing.assert_array_equal(alone(text).tensor, doc.tensor)
        assert 0 < np.abs(exact(text).tensor - doc.tensor).mean() < 0.03


def test_threads_change_nothing(nlp, monkeypatch):
    texts = [" ".join(TEXTS[2].split()[:length]) for length in range(1, 60, 3)]
    one = [doc.tensor for doc in nlp.pipe(texts)]
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    two = [doc.tensor for doc in nlp.pipe(texts)]
    np.testing.assert_array_equal(np.concatenate(one), np.concatenate(two))


def test_int8_follows_the_weights_through_training(model_dir):
    nlp = spacy.load(model_dir)
    before = nlp(TEXTS[0]).tensor
    for _ in range(2):
        nlp.update(examples_of(nlp), sgd=nlp.resume_training())
    after = nlp(TEXTS[0]).tensor
    assert not np.array_equal(before, after)
    np.testing.assert_array_equal(
        spacy.load(model_dir).from_bytes(nlp.to_bytes())(TEXTS[0]).tensor, after
    )


def test_the_form_cache_is_right_when_it_overflows(monkeypatch):
    monkeypatch.setattr(form_cache, "_MAX_FORMS", 3)
    rows = form_cache.FormCache(lambda forms: np.array([[ord(form)] for form in forms]), np.int64)
    for forms in ("ab", "bcdefa", "fa", "xa"):
        assert rows(forms).ravel().tolist() == list(map(ord, forms))


def test_mixed_precision_trains_in_bfloat16_or_says_why_not(monkeypatch):
    model = SMALL_ARCS | {"tok2vec": SMALL_ENCODER | {"mixed_precision": True}}
    monkeypatch.setattr(precision, "has_bfloat16", lambda device: False)
    nlp = small_pipeline(model=model)
    with pytest.warns(UserWarning, match="no bfloat16"):
        plain = train(nlp, examples_of(nlp), 10)
    monkeypatch.setattr(precision, "has_bfloat16", lambda device: True)
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)  # torch's own kernels run anywhere
    nlp = small_pipeline(model=model)
    mixed = train(nlp, examples_of(nlp), 10)
    assert mixed != plain
    assert mixed == pytest.approx(plain, rel=0.05)


def test_compressed_weights_are_near_and_survive_a_second_round():
    random = np.random.default_rng(0).standard_normal
    weights = {"table": random((9000, 8), np.float32), "layer": random((4, 8), np.float32)}
    stored = compress(weights)
    assert (stored["table"].dtype, stored["layer"].dtype) == (np.int8, np.float16)
    for name, own in weights.items():
        np.testing.assert_allclose(decompressed(stored, name), own, atol=0.03)
    np.testing.assert_equal(compress(stored), stored)


def test_a_compressed_pipeline_is_smaller_and_parses_alike(arcparse, nlp, model_dir, tmp_path):
    def size(folder):
        return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())

    assert arcparse("compress", model_dir, tmp_path / "small").code == 0
    assert size(tmp_path / "small") < 0.7 * size(model_dir)
    assert "sample.conllu" not in (tmp_path / "small/config.cfg").read_text()
    doc, expected = spacy.load(tmp_path / "small")(TEXTS[0]), nlp(TEXTS[0])
    assert (tree_of(doc), doc.to_json()) == (tree_of(expected), expected.to_json())
    assert "exists already" in arcparse("compress", model_dir, tmp_path / "small").err
    assert "exists already" in arcparse("compress", model_dir, tmp_path, "--force").err
    assert arcparse("compress", model_dir, tmp_path / "small", "--force").code == 0


def test_inputs_go_to_the_modules_device_whatever_thinc_says(model_dir, monkeypatch):
    """On Apple's GPU, Thinc's arrays and its default device differ."""
    nlp = spacy.load(model_dir)
    for network in networks_in(nlp):
        network.body()
        network.onnx_models = {}
    expected = tree_of(nlp(TEXTS[0]))
    monkeypatch.setattr(thinc.util, "get_torch_default_device", lambda: torch.device("meta"))
    assert tree_of(nlp(TEXTS[0])) == expected
    assert nlp.update(examples_of(nlp))["arc_parser"] > 0
