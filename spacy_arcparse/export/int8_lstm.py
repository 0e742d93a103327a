"""The ONNX model that computes `FastEncoder.read` in int8.

`encoders.int8_lstm` makes its weights, and explains the two extra channels that pin the range.
"""

from typing import Any

import numpy as np
from onnx import TensorProto

from ..encoders.int8_lstm import int8_weights
from ..nn.encoder import UPOS_GAIN
from ..runtime.network import Network
from ..runtime.onnx_model import OnnxModel
from .builder import CONTRIB, OnnxBuilder

# An LSTM's normalized input is clipped at this many standard deviations, which sets int8's range.
_INPUT_LIMIT = np.float32(4.5)


def lstm_onnx_model(network: Network) -> OnnxModel:
    module: Any = network.body().module
    builder = OnnxBuilder(int8_weights(network))
    width, depth = module.mix.out_features, len(module.lstms)
    forms, types = builder.input(0), builder.input(1, np.int64)
    slots, places, lengths = (builder.input(place, np.int64) for place in (3, 4, 5))
    slots = builder.add("Transpose", slots)  # [step, batch]
    states = builder.add(
        "Gather", forms, builder.add("Gather", types, slots)
    )  # [step, batch, width]
    if module.upos is not None:
        tags = builder.add("Gather", builder.input(2, np.int64), slots)
        by_tag = builder.add("Mul", "upos.weight", np.float32(UPOS_GAIN))
        states = builder.add("Add", states, builder.add("Gather", by_tag, tags))
    shape = builder.add("Concat", builder.add("Shape", slots), [2], axis=0)
    pins = builder.add("Expand", np.array([-_INPUT_LIMIT, _INPUT_LIMIT]), shape)
    lengths = builder.add("Cast", lengths, to=TensorProto.INT32)
    for layer in range(depth):
        normal = builder.add("LayerNormalization", states, np.ones(width, np.float32))
        clipped = builder.add("Clip", normal, -_INPUT_LIMIT, _INPUT_LIMIT)
        pinned = builder.add("Concat", clipped, pins, axis=2)
        states = builder.add(
            "Add", states, _add_bilstm(builder, layer, pinned, lengths, width // 2)
        )
    by_place = builder.add("Flatten", builder.add("Transpose", states, perm=[1, 0, 2]), axis=2)
    words = builder.add("Gather", by_place, places)
    norm = f"norms.{depth}"
    return builder.finish(
        builder.add("LayerNormalization", words, f"{norm}.weight", f"{norm}.bias")
    )


def _add_bilstm(builder: OnnxBuilder, layer: int, pinned: str, lengths: str, hidden: int) -> str:
    """[step, batch, width + 2] -> [step, batch, width]."""
    zero_points = f"{layer}.zero_points"
    output = builder.add(  # [step, direction, batch, hidden + 2]
        "DynamicQuantizeLSTM",
        *(pinned, f"{layer}.input", f"{layer}.hidden", f"{layer}.bias", lengths, "", "", ""),
        *(f"{layer}.input_scales", zero_points, f"{layer}.hidden_scales", zero_points),
        domain=CONTRIB,
        direction="bidirectional",
        hidden_size=hidden + 2,
    )
    output = builder.add("Slice", output, [0], [hidden], [3])
    return builder.add("Reshape", builder.add("Transpose", output, perm=[0, 2, 1, 3]), [0, 0, -1])
