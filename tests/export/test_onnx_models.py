"""A network's two bodies compute the same, and its ONNX models last as long as they should."""

import shutil

import numpy as np
import onnx
import pytest
import spacy
from helpers import REPOSITORY, edges_of, examples_of, tree_of

from spacy_arcparse.arrays import flattened
from spacy_arcparse.errors import PipelineError
from spacy_arcparse.export.pipelines import export_network
from spacy_arcparse.export.samples import sample_calls
from spacy_arcparse.runtime.layout import Layout
from spacy_arcparse.runtime.network import Network, needs_torch, network_of, networks_in
from spacy_arcparse.runtime.onnx_model import Session

TEXT = "The baker kneads the dough. She wanted to sing and dance."
BATCHES = [[1], [2, 2], [9, 4, 4, 1], [30, 3]]
PARSER = "nn.parser.ParserNetwork", {"n_in": 8, "n_labels": 5, "upos_width": 0, "dropout": 0.1}
ARC_VECTORS = {
    **{"scorer": "arc_vectors", "projection_width": 6, "arc_width": 4, "attention_heads": 2},
    **{"kept_heads": 4, "kept_in_prediction": 3, "layers": 2, "projection_dropout": 0.1},
    **dict.fromkeys(["diagonal", "distances", "gumbel_noise", "straight_through"], True),
    "score_all": False,
}
BIAFFINE = {"scorer": "biaffine", "arc_width": 6, "label_width": 4}
LABELLER = (
    "nn.tree_labeller.make_labeller",
    {"n_in": 8, "n_brackets": [3] * 4, "n_relations": [3, 4, 5, 6], "width": 8, "rounds": 2},
)
ENCODER = {"width": 8, "depth": 2, "dropout": 0.1}
NEIGHBOURS = {
    **{"scorer": "neighbours", "projection_width": 6, "arc_width": 8, "kept_heads": 4},
    **{"kept_in_prediction": 3, "layers": 2, "projection_dropout": 0.1},
}
NETWORKS = {
    "neighbours": (*PARSER, NEIGHBOURS),
    "arc vectors": (*PARSER, ARC_VECTORS | {"n_layout": 3, "upos_width": 2}),
    "the paper's": (
        *PARSER,
        ARC_VECTORS | {"diagonal": False, "distances": False, "score_all": True},
    ),
    "rereading": (*PARSER, ARC_VECTORS | {"rereadings": 1, "finds_sentences": False, "layers": 0}),
    "LOC": (*PARSER, BIAFFINE),
    "CRF2O": (*PARSER, BIAFFINE | {"sibling_width": 3}),
    "full split": (
        *LABELLER,
        {"split": "full", "separate": False, "dropout": 0.1, "n_deprels": 3, "n_cases": 2},
    ),
    "paper split": (*LABELLER, {"split": "paper", "separate": True, "dropout": 0.1}),
    "tag parts": (
        "nn.tags.TagPartsClassifier",
        {"n_in": 8, "n_tags": 3, "n_parts": 4, "parts": [[0, 3], [], [1, 2, 3]]},
        {},
    ),
    "fast encoder": (
        "nn.encoder.FastEncoder",
        ENCODER | {"embed_width": 4, "word_rows": 3, "part_rows": 5},
        {"upos": True, "table_rows": 20, "table_width": 2},
    ),
}


@pytest.mark.parametrize("name", NETWORKS)
def test_onnx_models_equal_their_module_in_any_batch_and_with_other_weights(name):
    module_class, common, own = NETWORKS[name]
    network = Network(module_class, **common | own)
    network.build()
    network.cfg["sizes"] = network.settings
    export_network(network)
    random = np.random.default_rng(0).normal
    network.set_weights({key: random(0, 0.4, own.shape) for key, own in network.weights().items()})
    for lengths in BATCHES:
        calls = sample_calls(network.body().module, network, Layout(lengths))
        assert calls
        for function, arguments in calls.items():
            assert network.has_onnx_model(function)
            found = flattened([network.run(function, *arguments)])
            expected = flattened([network.body().predict(function, *arguments)])
            # A short sentence keeps illegal heads too, which are tied.
            compared = 2 if function == "score_arcs" else None
            for ours, theirs in zip(found[:compared], expected[:compared], strict=True):
                np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-4, err_msg=function)


def test_onnx_models_hold_no_weights_and_no_paths(nlp):
    for network in networks_in(nlp):
        for onnx_model in network.onnx_models.values():
            initializers = onnx.load_from_string(onnx_model.model).graph.initializer
            assert max((len(own.raw_data) for own in initializers), default=0) < 1000
            assert str(REPOSITORY).encode() not in onnx_model.model


def test_an_onnx_model_reads_no_file(nlp, tmp_path, monkeypatch):
    network = network_of(nlp.get_pipe("treebank_tagger").model)
    model = onnx.load_from_string(network.onnx_models["score_tags"].model)
    monkeypatch.chdir(tmp_path)
    (tmp_path / model.graph.initializer[0].external_data[0].value).write_bytes(bytes(10**6))
    with pytest.raises(PipelineError, match="cannot open a network's ONNX model"):
        Session(network.onnx_models["score_tags"]._replace(weights={}), network.weight)


def test_an_update_keeps_the_onnx_models_and_a_new_label_drops_them(model_dir):
    nlp = spacy.load(model_dir, config={"components.tok2vec.model.int8": False})
    before = nlp(TEXT)[0]._.head_confidence
    nlp.update(examples_of(nlp), sgd=nlp.resume_training())
    by_onnx = nlp(TEXT)[0]._.head_confidence
    assert (needs_torch(nlp), by_onnx == before) == (False, False)
    nlp.get_pipe("arc_parser").add_label("new")
    assert needs_torch(nlp)
    assert nlp(TEXT)[0]._.head_confidence == pytest.approx(by_onnx, abs=1e-5)


def test_onnx_models_give_way_to_a_config_that_says_otherwise(model_dir):
    def needs_it(setting, value):
        overrides = {f"components.arc_parser.model.{setting}": value}
        return needs_torch(spacy.load(model_dir, config=overrides))

    assert (needs_it("kept_heads", 2), needs_it("dropout", 0.3)) == (True, False)


def test_export_changes_only_the_components_and_not_the_parse(arcparse, model_dir, nlp, tmp_path):
    folder = shutil.copytree(model_dir.with_name("model-best"), tmp_path / "model")
    (folder / "README.md").write_text("Mine.")
    before = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    module = spacy.load(folder)
    assert arcparse("export", folder).out == f"{folder} has its ONNX models, and needs no PyTorch\n"
    exported = spacy.load(folder)
    assert (needs_torch(module), needs_torch(exported)) == (True, False)
    assert [(tree_of(own(TEXT)), edges_of(own(TEXT))) for own in (module, exported)] == [
        (tree_of(nlp(TEXT)), edges_of(nlp(TEXT)))
    ] * 2
    after = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    assert {file.name for file in after if after[file] != before[file]} == {"model"}
    assert "not the folder of a trained pipeline" in arcparse("export", tmp_path).err
