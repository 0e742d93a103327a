"""The fast encoder's LSTM weights in int8, for the ONNX model in `export.int8_lstm`.

ONNX Runtime scales activations by the range that it finds in the batch, so a word's vector would
depend on the other texts there. Two extra channels pin that range, both in a layer's input and in
its hidden state. They hold the extreme values, and have zero weights.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from ..runtime.compression import quantize_columns
from ..runtime.network import Network

INT8_READ = "read_in_int8"  # the name of the ONNX model
_SATURATING_BIAS = 30.0  # so large that a sigmoid or tanh of it is 1
# PyTorch's gates are input, forget, cell, output. ONNX wants input, output, forget, cell.
_GATE_ORDER = [0, 3, 1, 2]


class _Direction(NamedTuple):
    of_input: Floats  # [width + 2, gates]
    of_hidden: Floats  # [hidden + 2, gates]
    bias: Floats  # [2 * gates]


def int8_weights(network: Network) -> dict[str, NDArray]:
    """The weights of the int8 ONNX model, by its names for them."""
    floats = network.weights(lambda name: name.startswith(("lstms.", "norms.", "upos.")))
    weights: dict[str, NDArray] = dict(floats)
    for layer in range(network.settings["depth"]):
        directions = (_pinned(floats, layer, way) for way in ("onward", "backward"))
        both = _Direction._make(map(np.stack, zip(*directions, strict=True)))
        for name, matrices in (("input", both.of_input), ("hidden", both.of_hidden)):
            integers, scales = quantize_columns(matrices)
            weights |= {f"{layer}.{name}": integers, f"{layer}.{name}_scales": scales}
        weights[f"{layer}.bias"] = both.bias
        weights[f"{layer}.zero_points"] = np.zeros_like(scales, np.int8)
    return weights


def _pinned(weights: Mapping[str, Floats], layer: int, way: str) -> _Direction:
    """One direction's weights, with the preceding norm's gain and shift folded in, and with the two
    cells that pin the range.

    Those cells count up and down by one at each step, which no other cell can outrun.
    """
    gain, shift = (weights[f"norms.{layer}.{part}"] for part in ("weight", "bias"))
    of_input, of_hidden, input_bias, hidden_bias = (
        weights[f"lstms.{layer}.{way}.{part}_l0"]
        for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    bias = input_bias + hidden_bias + (of_input * shift).sum(axis=1)
    bias = np.pad(
        bias.reshape(4, -1)[_GATE_ORDER], [(0, 0), (0, 2)], constant_values=_SATURATING_BIAS
    )
    bias[-1, -1] = -_SATURATING_BIAS
    return _Direction(
        _with_two_more(of_input * gain),
        _with_two_more(of_hidden),
        np.pad(bias.ravel(), (0, bias.size)),
    )


def _with_two_more(matrix: Floats) -> Floats:
    """torch's [4 * cells, inputs] -> [inputs + 2, 4 * (cells + 2)]."""
    gates = matrix.reshape(4, -1, matrix.shape[1])[_GATE_ORDER]
    return np.pad(gates, [(0, 0), (0, 2), (0, 2)]).reshape(-1, matrix.shape[1] + 2).T
