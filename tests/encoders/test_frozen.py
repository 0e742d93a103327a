import os
import pickle
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import safetensors.numpy
import safetensors.torch
import spacy
import torch
from helpers import REPOSITORY, SAMPLE, tree_of
from spacy.cli.train import train
from transformers import AutoModel

from spacy_arcparse import read_conllu
from spacy_arcparse.cli import main
from spacy_arcparse.encoders.frozen import conversion, int8, network
from spacy_arcparse.encoders.frozen.architecture import _forms_and_hashes
from spacy_arcparse.encoders.frozen.source import Identity, read_source
from spacy_arcparse.encoders.pieces import Pieces
from spacy_arcparse.encoders.treebanks import Group
from spacy_arcparse.errors import PipelineError
from spacy_arcparse.export.channels import measure_channels
from spacy_arcparse.export.int8_transformer import transformer_onnx_models
from spacy_arcparse.files.cache import cached_file
from spacy_arcparse.nn.adapters import Adapters
from spacy_arcparse.nn.transformer import Transformer
from spacy_arcparse.training import adaptable
from spacy_arcparse.training.adaptable import AdaptableTransformer

TEXTS = ["The baker kneads the dough.", "", " \n", "Close the window! " * 40, "<s> x" + "y" * 99]


def trained(folder, transformer, steps=3, **settings):
    overrides = {
        "paths.train": str(SAMPLE),
        "paths.dev": str(SAMPLE),
        "vars.transformer": str(transformer),
        "vars.layers": [1, 3],
        "components.tok2vec.model.width": 32,
        "components.tok2vec.model.depth": 1,
        "components.tok2vec.model.adapted_layers": 2,
        "corpora.train.min_words": 0,
        "training.max_epochs": 0,
        "training.max_steps": steps,
    }
    overrides |= {f"vars.{name}": value for name, value in settings.items()}
    train(REPOSITORY / "configs" / "accurate.cfg", folder, overrides=overrides)
    return folder / "model-last"


@pytest.fixture(scope="module")
def frozen(tmp_path_factory, tiny_bert):
    """A pipeline whose transformer is found by its name, in the folder that the variable names."""
    folder = tmp_path_factory.mktemp("frozen")
    shutil.copytree(tiny_bert, folder / "local" / "tiny")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARCPARSE_TRANSFORMERS", str(folder / "local"))
        main(["export", str(pipeline := trained(folder, "example/tiny"))])
    return pipeline


@pytest.fixture
def cache(frozen, tmp_path, monkeypatch):
    """An empty one, in a process that has loaded no transformer."""
    monkeypatch.setenv("ARCPARSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("ARCPARSE_TRANSFORMERS", str(frozen.parent / "local"))
    monkeypatch.setattr(network, "_OPEN", {})
    return tmp_path / "cache"


def run_offline(*arguments, **variables):
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "ARCPARSE_TRANSFORMERS": ""} | variables
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, input="Go.", env=environment, capture_output=True, text=True)


def test_our_transformer_is_hugging_faces_also_in_int8(tiny_bert, monkeypatch):
    source = read_source(Identity(tiny_bert, layers=3))
    tensors = safetensors.numpy.load(conversion.convert(source, measure_channels(source))).get
    models = int8.TransformerOnnxModels(**transformer_onnx_models(source.sizes))
    in_onnx = int8.ConvertedTransformer(tensors, int8.LayersInOnnx(tensors, source.sizes, models))
    in_torch = int8.ConvertedTransformer(
        tensors, int8.layers_in_torch(tensors, source.sizes, "cpu")
    )
    rounded = AdaptableTransformer(source, torch.device("cpu"), mixed_precision=False)
    monkeypatch.setattr(adaptable, "use_int8_layers", lambda *_: None)
    exact = AdaptableTransformer(source, torch.device("cpu"), mixed_precision=False)
    oracle, forms = AutoModel.from_pretrained(tiny_bert), ["The", "baker", "kneads", "."]
    windows = Pieces(in_onnx.tokenizer, forms, 128).windows(np.array([0, 1, 2, 3, 1]), [4, 1])
    expected = []
    for window in windows:
        states = oracle(torch.tensor([window.ids]), output_hidden_states=True).hidden_states
        pieces = torch.layer_norm(torch.stack([states[1], states[3]], dim=2)[0, 1:-1], [16])
        expected += [word.mean(dim=0).tolist() for word in pieces.split(window.counts)]
    no_adapters = Adapters(source.sizes, layers=0, rank=0)
    for learning, tolerance in ((exact, 1e-4), (rounded, 0.05)):
        found = learning.word_vectors(windows, [1, 3], no_adapters, True)
        assert np.allclose(found, expected, atol=tolerance)
    for converted in (in_onnx, in_torch):
        assert np.allclose(
            np.concatenate(converted.word_vectors(windows, [1, 3])), expected, atol=0.05
        )


def test_adapters_get_the_gradients_of_float32_through_int8(tiny_bert, monkeypatch):
    source, cpu = read_source(Identity(tiny_bert, layers=3)), torch.device("cpu")
    rounded = AdaptableTransformer(source, cpu, mixed_precision=False)
    monkeypatch.setattr(adaptable, "use_int8_layers", lambda *_: None)
    exact = AdaptableTransformer(source, cpu, mixed_precision=False)
    windows = Pieces(exact.tokenizer, ["The", "baker", "kneads"], 128).windows(np.arange(3), [3])
    torch.manual_seed(0)
    adapters, direction = Adapters(source.sizes, layers=2, rank=2), torch.randn(3, 1, 16)
    weights = [adapter.up.weight for adapter in adapters]
    found, expected = (
        torch.autograd.grad(own.word_vectors(windows, [3], adapters, True), weights, direction)
        for own in (rounded, exact)
    )
    for ours, theirs in zip(found, expected, strict=True):
        assert 0 < (ours - theirs).norm() < 0.1 * theirs.norm()


def test_weights_in_bfloat16_are_read(tiny_bert, tmp_path):
    shutil.copytree(tiny_bert, tmp_path / "half")
    weights = safetensors.torch.load_file(f"{tiny_bert}/model.safetensors")
    halves = {name: own.bfloat16() for name, own in weights.items()}
    safetensors.torch.save_file(halves, tmp_path / "half" / "model.safetensors")
    table = read_source(Identity(str(tmp_path / "half"), layers=1)).table
    assert table.tolist() == halves["embeddings.word_embeddings.weight"].tolist()


def test_a_doc_does_not_depend_on_its_batch_or_process(frozen, cache):
    nlp = spacy.load(frozen)
    for copy in (nlp, pickle.loads(pickle.dumps(nlp))):
        for text, doc in zip(TEXTS, copy.pipe(TEXTS), strict=True):
            assert tree_of(doc) == tree_of(alone := nlp(text))
            assert np.allclose(doc.tensor, alone.tensor, atol=1e-5)
    assert [tree_of(doc) for doc in nlp.pipe(TEXTS, n_process=2)] == [
        tree_of(nlp(t)) for t in TEXTS
    ]
    assert not (cache / "vectors").exists()  # a user's text is never kept


def test_training_computes_each_texts_vectors_once(tiny_bert, cache, tmp_path, monkeypatch):
    computed, compute = [], int8.ConvertedTransformer.word_vectors

    def counting(self, windows, layers):
        computed.extend(map(repr, windows))
        return compute(self, windows, layers)

    monkeypatch.setattr(int8.ConvertedTransformer, "word_vectors", counting)
    trained(tmp_path / "first", tiny_bert, steps=4)
    assert len(computed) == len(set(computed)) > 10
    computed.clear()
    trained(tmp_path / "second", tiny_bert, steps=4)
    assert not computed


def test_adapters_are_trained_merged_and_taken_over(tiny_bert, cache, tmp_path):
    def adapters(folder):
        model = spacy.load(folder).get_pipe("tok2vec").model
        return torch.cat([p.flatten() for p in model.shims[0].body().module.adapters.parameters()])

    first = trained(tmp_path / "first", tiny_bert, steps=8, adapter_rank=2)
    second = trained(tmp_path / "second", tiny_bert, adapter_rank=2, adapters_from=str(first))
    assert adapters(first).count_nonzero() == len(adapters(first))
    assert torch.equal(adapters(first), adapters(second))
    with pytest.raises(PipelineError, match="no adapters here"):
        trained(tmp_path / "third", tiny_bert, adapter_rank=3, adapters_from=str(first))

    source = read_source(Identity(tiny_bert, layers=3))
    made = Adapters(source.sizes, layers=2, rank=2)
    for weights in made.parameters():
        torch.nn.init.normal_(weights, std=0.25)
        weights.data = weights.half().float()
    transformer, embedded = (
        Transformer.with_weights(source.sizes, source.weights),
        torch.randn(5, 16),
    )
    with made.attached(transformer):
        expected = transformer(embedded, [5])[-1]
    assert not torch.allclose(transformer(embedded, [5])[-1], expected, atol=1e-2)
    halves = [own.half().numpy(force=True) for own in made.parameters()]
    merged = conversion.with_adapters(
        source, list(map(conversion.Adapter, halves[::2], halves[1::2]))
    )
    assert torch.allclose(
        Transformer.with_weights(merged.sizes, merged.weights)(embedded, [5])[-1],
        expected,
        atol=1e-4,
    )


def test_a_cached_file_is_made_once_and_again_if_damaged(cache):
    calls = []

    def get(_=None):
        return cached_file("stem", "bin", lambda: calls.append(1) or b"content")

    with ThreadPoolExecutor(4) as pool:
        [path] = set(pool.map(get, range(8)))
    assert len(calls) == 1
    path.write_bytes(b"contenT")
    assert (get().read_bytes(), len(calls)) == (b"content", 2)


def test_other_weights_are_refused(frozen, cache, arcparse, tmp_path, monkeypatch):
    shutil.copytree(frozen.parent / "local" / "tiny", tmp_path / "other")
    weights = safetensors.torch.load_file(tmp_path / "other" / "model.safetensors")
    weights["encoder.layer.2.output.dense.bias"] = (
        weights["encoder.layer.2.output.dense.bias"] + 1e-3
    )
    (tmp_path / "other" / "model.safetensors").unlink()
    safetensors.torch.save_file(weights, tmp_path / "other" / "model.safetensors")
    monkeypatch.setenv("ARCPARSE_TRANSFORMERS", str(tmp_path / "other"))
    result = arcparse("download", frozen)
    assert (result.code, "not the weights of example/tiny" in result.err) == (1, True)
    (tmp_path / "other" / "model.safetensors").write_bytes(b"cut off")
    assert "cannot read the transformer" in arcparse("download", frozen).err


def test_without_a_network_it_needs_a_download_first(frozen, cache, arcparse):
    failed = run_offline("-m", "spacy_arcparse", "parse", "--model", frozen)
    [line] = failed.stderr.splitlines()
    assert failed.returncode == 1
    assert all(
        part in line for part in ("example/tiny", "arcparse download", "ARCPARSE_TRANSFORMERS")
    )
    assert str(cache) in arcparse("download", frozen).out
    assert "\tGo\t" in run_offline("-m", "spacy_arcparse", "parse", "--model", frozen).stdout


def test_a_wheel_with_the_transformer_needs_nothing_else(frozen, cache, arcparse, tmp_path):
    options = ["--output", tmp_path, "--name", "mine", "--version", "1.2", "--license", "CC0-1.0"]
    result = arcparse("package", frozen, "--with-transformer", *options)
    with zipfile.ZipFile(result.out.strip()) as wheel:
        wheel.extractall(tmp_path / "site")
    metadata = (tmp_path / "site" / "en_mine-1.2.dist-info" / "METADATA").read_text()
    assert "License: CC0-1.0 AND " in metadata
    assert "Requires-Dist: spacy_arcparse>=" in metadata.replace("spacy-arc", "spacy_arc")
    expected = [token.dep_ for token in spacy.load(frozen)(TEXTS[0])]
    shutil.rmtree(cache)
    program = f"import spacy; print([t.dep_ for t in spacy.load('en_mine')({TEXTS[0]!r})])"
    assert run_offline("-c", program, PYTHONPATH=str(tmp_path / "site")).stdout == f"{expected}\n"
    assert not list(cache.glob("*.safetensors"))


def test_it_can_be_adapted(frozen, cache, arcparse, tmp_path):
    def right_heads(folder):
        nlp = spacy.load(folder)
        docs = list(read_conllu(SAMPLE, nlp.vocab))
        return sum(
            a == b
            for doc in docs
            for a, b in zip(tree_of(doc), tree_of(nlp(doc.text)), strict=False)
        )

    options = ["--model", frozen, "--epochs", 2, "--learn-rate", 0.003]
    assert arcparse("adapt", SAMPLE, tmp_path / "new", *options).code == 0
    assert right_heads(tmp_path / "new") > right_heads(frozen) + 20


def test_a_failure_of_the_hub_is_told_by_its_cause(monkeypatch):
    def refuse(*_, **__):
        raise ValueError("We couldn't connect.") from OSError(28, "No space left on device")

    monkeypatch.delenv("ARCPARSE_TRANSFORMERS", raising=False)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    with pytest.raises(PipelineError, match="No space left on device"):
        read_source(Identity("example/absent", layers=1))


def test_among_several_treebanks_each_is_spelt_as_its_language_has_it():
    groups = [Group(language, language, ["şi"]) for language in ("ro", "tr")]
    assert _forms_and_hashes(groups, "xx", dictionary=False)[0] == ["și", "şi"]
