"""The fast encoder's LSTM layers in int8, run by ONNX Runtime.

ONNX Runtime scales activations by the range that it finds in the batch. Two constant channels pin
that range, both in a layer's input and in its hidden state, so that neighbours change nothing.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..arrays import Indices
from ..nn.blocks import BiLSTM
from .onnx_graph import Floats, OnnxGraph

# In standard deviations of a normalized word vector.
_INPUT_LIMIT = 4.5
# Seven bits: with eight, the sums of AVX2's multiplication overflow.
_WEIGHT_LIMIT = 63
_SATURATING_BIAS = 30.0
_GATE_ORDER = [0, 3, 1, 2]  # input, output, forget, cell, from torch's input, forget, cell, output


class RowwiseLinear:
    """A layer that gives a row the same bits in any batch: int8 would magnify a difference.

    ONNX Runtime packs constant weights, and then sums in one order however many rows come.
    """

    def __init__(self, layer: nn.Linear) -> None:
        graph = OnnxGraph()
        graph.add("MatMul", "rows", layer.weight.T)
        self._session, self._bias = graph.session(rows=torch.float32), layer.bias.numpy(force=True)

    def __call__(self, rows: Tensor) -> Floats:
        [product] = self._session.run(None, {"rows": rows.numpy()})
        product += self._bias
        return product


class Int8Stack:
    def __init__(self, norms: Sequence[Any], lstms: Sequence[Any]) -> None:
        """Residual BiLSTMs, each after a layer norm, and one more norm at the end."""
        graph = OnnxGraph()
        states = graph.add("Gather", "table", "rows")  # [step, batch, width]
        for norm, lstm in zip(norms, lstms, strict=False):
            states = graph.add("Add", states, _add_bilstm(graph, states, norm, lstm))
        words, last = graph.add("Gather", graph.add("Flatten", states, axis=2), "places"), norms[-1]
        graph.add("LayerNormalization", words, last.weight, last.bias, epsilon=last.eps)
        self._session = graph.session(
            **dict.fromkeys(("table", "pins"), torch.float32),
            **dict.fromkeys(("rows", "places"), torch.int64),
            lengths=torch.int32,
        )

    def __call__(self, table: Floats, rows: Indices, lengths: list[int]) -> Floats:
        """table [forms, width], and each word's row in it [words] -> [words, width].

        The sequences lie end to end, longest first, and are padded to its length.
        """
        sizes = np.array(lengths, np.int32)
        sequence, step = (np.arange(lengths[0]) < sizes[:, None]).nonzero()
        padded = np.zeros((lengths[0], len(lengths)), np.int64)
        padded[step, sequence] = rows
        pins = np.empty((*padded.shape, 2), np.float32)
        pins[:] = -_INPUT_LIMIT, _INPUT_LIMIT
        inputs = {"table": table, "rows": padded, "pins": pins, "lengths": sizes}
        return self._session.run(None, inputs | {"places": step * len(lengths) + sequence})[0]


def _add_bilstm(graph: OnnxGraph, states: str, norm: nn.LayerNorm, lstm: BiLSTM) -> str:
    hidden = lstm.onward.hidden_size
    directions = (_pinned_weights(norm, one_way) for one_way in (lstm.onward, lstm.backward))
    of_input, of_hidden, bias = map(torch.stack, zip(*directions, strict=True))
    (of_input, *input_scaling), (of_hidden, *hidden_scaling) = map(_quantize, (of_input, of_hidden))
    limit = torch.tensor(_INPUT_LIMIT)
    ones = torch.ones_like(norm.weight)
    normal = graph.add("LayerNormalization", states, ones, epsilon=norm.eps)
    pinned = graph.add("Concat", graph.add("Clip", normal, -limit, limit), "pins", axis=2)
    arguments = (pinned, of_input, of_hidden, bias, "lengths", "", "", "")
    output = graph.add(  # [step, direction, batch, hidden + 2]
        "DynamicQuantizeLSTM",
        *arguments,
        *input_scaling,
        *hidden_scaling,
        domain="com.microsoft",
        direction="bidirectional",
        hidden_size=hidden + 2,
    )
    output = graph.add("Slice", output, *torch.tensor([[0], [hidden], [3]]))
    output = graph.add("Transpose", output, perm=[0, 2, 1, 3])
    return graph.add("Reshape", output, torch.tensor([0, 0, -1]))


def _pinned_weights(norm: nn.LayerNorm, lstm: Any) -> Iterator[Tensor]:
    """[width + 2, gates], [hidden + 2, gates] and the biases, with the norm's gain folded in.

    The two added cells count up and down by one a step, which no other cell can outrun.
    """
    for weights in (lstm.weight_ih_l0 * norm.weight, lstm.weight_hh_l0):
        gates = weights.unflatten(0, (4, -1))[_GATE_ORDER]
        yield nn.functional.pad(gates, (0, 2, 0, 2)).flatten(0, 1).T
    bias = lstm.bias_ih_l0 + lstm.bias_hh_l0 + (lstm.weight_ih_l0 * norm.bias).sum(dim=1)
    bias = nn.functional.pad(bias.view(4, -1)[_GATE_ORDER], (0, 2), value=_SATURATING_BIAS)
    bias[-1, -1] = -_SATURATING_BIAS
    yield nn.functional.pad(bias.flatten(), (0, bias.numel()))


def _quantize(weights: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """[direction, in, gates] -> the integers, and each gate's scale and zero point."""
    scales = weights.abs().amax(dim=1).clamp(min=1e-8) / _WEIGHT_LIMIT
    integers = (weights / scales[:, None]).round().to(torch.int8).contiguous()
    return integers, scales, torch.zeros_like(scales, dtype=torch.int8)
