"""The graphs of a frozen transformer in int8. Each serves all its layers, with their weights.

Each row of activations has its own scale, and attention runs on one window at a time, unpadded.
So a window's vectors are the same to the bit in any batch.
"""

import numpy as np
from numpy.typing import NDArray

from ..encoders.frozen.int8 import Int8Linear, TransformerGraphs
from ..runtime.graph import Graph, Session
from ..runtime.transformer_layout import TransformerSizes
from .builder import CONTRIB, GraphBuilder

_ACTIVATION_LIMIT = 127


def transformer_graphs(sizes: TransformerSizes) -> dict[str, Graph]:
    """By the fields of TransformerGraphs."""
    parts = _normalize, _before_attention, _attend, _after_attention
    graphs = [GraphBuilder(_blank_weights(sizes)) for _ in parts]
    return TransformerGraphs._make(
        graph.finish(add(graph, sizes)) for add, graph in zip(parts, graphs, strict=True)
    )._asdict()


def linear_session(layer: Int8Linear) -> Session:
    """One layer by itself: [rows, n_in] -> [rows, n_out]."""
    weights = layer.named("layer")
    graph = GraphBuilder(weights)
    return Session(graph.finish(_add_linear(graph, graph.input(0), "layer")), weights.__getitem__)


def _normalize(graph: GraphBuilder, sizes: TransformerSizes) -> str:
    return _add_norm(graph, graph.input(0), "input_norm", sizes)


def _before_attention(graph: GraphBuilder, sizes: TransformerSizes) -> str:
    return _add_linear(graph, graph.input(0), "attention_in")


def _attend(graph: GraphBuilder, sizes: TransformerSizes) -> str:
    parts = graph.add("Reshape", graph.input(0), [0, 3, sizes.attention_heads, -1])
    parts = graph.add("Transpose", parts, perm=[1, 2, 0, 3])  # [3, head, piece, part]
    query, key, value = (graph.add("Gather", parts, part) for part in range(3))
    scale = (sizes.width // sizes.attention_heads) ** -0.5
    scores = graph.add("FusedMatMul", query, key, domain=CONTRIB, transB=1, alpha=scale)
    attended = graph.add("MatMul", graph.add("Softmax", scores), value)
    return graph.add("Reshape", graph.add("Transpose", attended, perm=[1, 0, 2]), [0, -1])


def _after_attention(graph: GraphBuilder, sizes: TransformerSizes) -> str:
    states, change = graph.input(0), _add_linear(graph, graph.input(1), "attention_out")
    states = _add_norm(graph, graph.add("Add", states, change), "attention_norm", sizes)
    inner = graph.add("Gelu", _add_linear(graph, states, "expand"), domain=CONTRIB)
    change = _add_linear(graph, inner, "contract")
    return _add_norm(graph, graph.add("Add", states, change), "output_norm", sizes)


def _add_norm(graph: GraphBuilder, rows: str, name: str, sizes: TransformerSizes) -> str:
    weights = f"{name}.weight", f"{name}.bias"
    return graph.add("LayerNormalization", rows, *weights, epsilon=sizes.norm_epsilon)


def _add_linear(graph: GraphBuilder, rows: str, name: str) -> str:
    step, zero_point = np.float32(1 / _ACTIVATION_LIMIT), np.uint8(_ACTIVATION_LIMIT + 1)
    rows = graph.add("Mul", graph.add("Sub", rows, f"{name}.centre"), f"{name}.gain")
    peaks = graph.add("ReduceMax", graph.add("Abs", rows), axes=[1])  # [rows, 1]
    peaks = graph.add("Max", peaks, np.float32(1e-12))
    scaled = graph.add("Mul", rows, graph.add("Reciprocal", peaks))
    integers = graph.add("QuantizeLinear", scaled, step, zero_point)
    factors = integers, f"{name}.integers", step, f"{name}.scales", zero_point
    product = graph.add("MatMulIntegerToFloat", *factors, domain=CONTRIB)
    return graph.add("Add", graph.add("Mul", product, peaks), f"{name}.bias")


def _blank_weights(sizes: TransformerSizes) -> dict[str, NDArray]:
    """One layer's, for their types and shapes."""
    width, inner = sizes.width, sizes.inner_width
    weights: dict[str, NDArray] = {
        f"{norm}_norm.{part}": np.empty(width, np.float32)
        for norm in ("input", "attention", "output")
        for part in ("weight", "bias")
    }
    shapes = {
        "attention_in": (width, 3 * width),
        "attention_out": (width, width),
        "expand": (width, inner),
        "contract": (inner, width),
    }
    for name, shape in shapes.items():
        by_input, by_output = (np.empty(size, np.float32) for size in shape)
        layer = Int8Linear(by_input, by_input, np.empty(shape, np.int8), by_output, by_output)
        weights |= layer.named(name)
    return weights
