import numpy as np
import onnx
import pytest
import torch
from onnx.reference import ReferenceEvaluator

from spacy_arcparse.nn.arc_vectors import ArcVectorScorer
from spacy_arcparse.nn.layout import Layout
from spacy_arcparse.nn.parser import ParserNetwork
from spacy_arcparse.nn.tree_index import TreeIndex
from spacy_arcparse.nn.tree_labeller import TreeLabeller
from spacy_arcparse.runtime import onnx_format
from spacy_arcparse.runtime.tracing import CompiledSteps, running

# A graph is recorded on the first, and must fit all the others.
BATCHES = [[4], [9, 4, 4, 1], [1], [2, 2], [30, 3]]


def assert_same_when_compiled(network, run):
    for parameter in network.eval().parameters():
        torch.nn.init.normal_(parameter, std=0.4)
    steps = CompiledSteps()
    for lengths in BATCHES:
        words, layout = torch.randn(sum(lengths), 8), Layout(lengths)
        with running(None):
            expected = run(words, layout)
        with running(steps):
            torch.testing.assert_close(run(words, layout), expected, atol=1e-4, rtol=1e-4)
    assert steps._graphs
    assert all(steps._graphs.values())


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("score_all", [False, True])
@pytest.mark.parametrize(("layers", "distances"), [(0, False), (2, True)])
def test_arc_vectors(diagonal, score_all, layers, distances):
    scorer = ArcVectorScorer(
        **{"n_in": 8, "n_labels": 5, "projection_width": 6, "arc_width": 4, "attention_heads": 2},
        **{"kept_heads": 4, "kept_in_prediction": 3, "dropout": 0.1, "projection_dropout": 0.1},
        **{"gumbel_noise": True, "straight_through": True},
        diagonal=diagonal,
        score_all=score_all,
        layers=layers,
        distances=distances,
    )

    def run(words, layout):
        scores, legal = scorer(words, layout), ~layout.illegal_heads()
        best = scores.heads.argmax(dim=1, keepdim=True)
        return scores.heads, scores.label(best), scores.label(layout.all_heads())[legal]

    assert_same_when_compiled(scorer, run)


def test_boundaries():
    network = ParserNetwork(
        make_scorer=lambda **_: None, n_in=8, n_labels=2, upos_width=0, n_layout=3
    )

    def run(words, layout):
        rows = np.arange(len(words))
        return network.score_boundaries(words, np.roll(rows, 1), rows, words[:, :3].numpy())

    assert_same_when_compiled(network, run)


def test_the_labeller():
    sizes = {"n_brackets": [3] * 4, "n_relations": [3, 4, 5, 6], "n_deprels": 3, "n_cases": 1}
    labeller = TreeLabeller(n_in=8, width=8, rounds=2, dropout=0.1, **sizes)

    def run(words, layout):
        heads, ends = layout.position // 2 + (layout.position > 0), np.arange(0, len(words), 2)
        heads = np.minimum(heads, layout.position)
        nodes = labeller.read_tree(words, TreeIndex(heads, heads % 3, layout))
        vectors, relations = labeller.label_edges(nodes, ends, heads[ends], (0, 2))
        markers = labeller.score_markers(nodes, ends, heads[ends], vectors)
        return nodes.brackets, relations, markers, labeller.score_heads(nodes, ends, ends % 3 + 1)

    assert_same_when_compiled(labeller, run)


def test_the_onnx_package_reads_what_we_write():
    table = np.arange(-300, 300, dtype=np.float32).reshape(200, 3)
    nodes = [
        onnx_format.node("Gather", ["table", "rows"], "picked", {"axis": -2}),
        onnx_format.node("LeakyRelu", ["picked"], "bent", {"alpha": 0.25}),
        onnx_format.node("Transpose", ["bent"], "result", {"perm": [1, 0]}),
    ]
    constants = [onnx_format.tensor("table", table)]
    written = onnx_format.model(nodes, constants, {"rows": "int64"}, {"result": "float32"})
    [result] = ReferenceEvaluator(onnx.load_from_string(written)).run(
        None, {"rows": np.array([199, 0])}
    )
    assert result.tolist() == [[297, -75], [298, -74.75], [299, -74.5]]
