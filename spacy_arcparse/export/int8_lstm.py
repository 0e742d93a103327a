"""The graph of `FastEncoder.read` in int8. `encoders/int8_lstm.py` makes its weights."""

from typing import Any

import numpy as np
from onnx import TensorProto

from ..encoders.int8_lstm import int8_weights
from ..nn.encoder import UPOS_GAIN
from ..runtime.graph import Graph
from ..runtime.network import Network
from .builder import CONTRIB, GraphBuilder

_INPUT_LIMIT = np.float32(4.5)  # in standard deviations of a normalized word vector


def lstm_graph(network: Network) -> Graph:
    module: Any = network.body().module
    graph, width, depth = (
        GraphBuilder(int8_weights(network)),
        module.mix.out_features,
        len(module.lstms),
    )
    forms, types = graph.input(0), graph.input(1, np.int64)
    slots, places, lengths = (graph.input(place, np.int64) for place in (3, 4, 5))
    slots = graph.add("Transpose", slots)  # [step, batch]
    states = graph.add("Gather", forms, graph.add("Gather", types, slots))  # [step, batch, width]
    if module.upos is not None:
        tags = graph.add("Gather", graph.input(2, np.int64), slots)
        by_tag = graph.add("Mul", "upos.weight", np.float32(UPOS_GAIN))
        states = graph.add("Add", states, graph.add("Gather", by_tag, tags))
    shape = graph.add("Concat", graph.add("Shape", slots), [2], axis=0)
    pins = graph.add("Expand", np.array([-_INPUT_LIMIT, _INPUT_LIMIT]), shape)
    lengths = graph.add("Cast", lengths, to=TensorProto.INT32)
    for layer in range(depth):
        normal = graph.add("LayerNormalization", states, np.ones(width, np.float32))
        clipped = graph.add("Clip", normal, -_INPUT_LIMIT, _INPUT_LIMIT)
        pinned = graph.add("Concat", clipped, pins, axis=2)
        states = graph.add("Add", states, _add_bilstm(graph, layer, pinned, lengths, width // 2))
    by_place = graph.add("Flatten", graph.add("Transpose", states, perm=[1, 0, 2]), axis=2)
    words = graph.add("Gather", by_place, places)
    norm = f"norms.{depth}"
    return graph.finish(graph.add("LayerNormalization", words, f"{norm}.weight", f"{norm}.bias"))


def _add_bilstm(graph: GraphBuilder, layer: int, pinned: str, lengths: str, hidden: int) -> str:
    """[step, batch, width + 2] -> [step, batch, width]."""
    zero_points = f"{layer}.zero_points"
    output = graph.add(  # [step, direction, batch, hidden + 2]
        "DynamicQuantizeLSTM",
        *(pinned, f"{layer}.input", f"{layer}.hidden", f"{layer}.bias", lengths, "", "", ""),
        *(f"{layer}.input_scales", zero_points, f"{layer}.hidden_scales", zero_points),
        domain=CONTRIB,
        direction="bidirectional",
        hidden_size=hidden + 2,
    )
    output = graph.add("Slice", output, [0], [hidden], [3])
    return graph.add("Reshape", graph.add("Transpose", output, perm=[0, 2, 1, 3]), [0, 0, -1])
