"""The frozen transformer in int8, run by ONNX Runtime.

Each row of activations has its own scale, and attention runs on one window at a time, unpadded.
So a window's vectors are the same to the bit in any batch.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..nn.quantization import Int8Linear
from ..nn.transformer import TransformerSizes
from .onnx_graph import Floats, OnnxGraph

_ACTIVATION_LIMIT = 127


class Int8Transformer:
    """It computes what `nn.transformer.Transformer` does, from the weights that `quantize` gave."""

    def __init__(self, sizes: TransformerSizes, tensors: Mapping[str, Tensor]) -> None:
        self._sizes, self._tensors = sizes, tensors
        graph = OnnxGraph()
        self._add_norm(graph, "states", "input_norm")
        self._normalize = graph.session(states=torch.float32)
        self._attend = self._attention()
        names = [f"layers.{layer}" for layer in range(sizes.layers)]
        self._layers = [
            (self._before_attention(name), self._after_attention(name)) for name in names
        ]

    def __call__(self, embedded: Floats, lengths: Sequence[int]) -> list[Floats]:
        """[pieces, width] -> each layer's output [pieces, width]."""
        windows = [slice(*bounds) for bounds in pairwise([0, *accumulate(lengths)])]
        outputs = self._normalize.run(None, {"states": embedded})
        for before_attention, after_attention in self._layers:
            [packed] = before_attention.run(None, {"states": outputs[-1]})
            attended = [self._attend.run(None, {"packed": packed[rows]})[0] for rows in windows]
            inputs = {"states": outputs[-1], "attended": np.concatenate(attended)}
            outputs += after_attention.run(None, inputs)
        return outputs[1:]

    def _before_attention(self, layer: str) -> Any:
        graph = OnnxGraph()
        self._add_linear(graph, "states", f"{layer}.attention_in")
        return graph.session(states=torch.float32)

    def _attention(self) -> Any:
        """One window's queries, keys and values [pieces, 3 * width] -> [pieces, width]."""
        heads = self._sizes.attention_heads
        graph = OnnxGraph()
        parts = graph.add("Reshape", "packed", torch.tensor([0, 3, heads, -1]))
        parts = graph.add("Transpose", parts, perm=[1, 2, 0, 3])  # [3, head, piece, part]
        query, key, value = (graph.add("Gather", parts, torch.tensor(part)) for part in range(3))
        scale = (self._sizes.width // heads) ** -0.5
        scores = graph.add("FusedMatMul", query, key, domain="com.microsoft", transB=1, alpha=scale)
        attended = graph.add("MatMul", graph.add("Softmax", scores), value)
        graph.add(
            "Reshape", graph.add("Transpose", attended, perm=[1, 0, 2]), torch.tensor([0, -1])
        )
        return graph.session(packed=torch.float32)

    def _after_attention(self, layer: str) -> Any:
        graph = OnnxGraph()
        change = self._add_linear(graph, "attended", f"{layer}.attention_out")
        states = self._add_norm(
            graph, graph.add("Add", "states", change), f"{layer}.attention_norm"
        )
        inner = self._add_linear(graph, states, f"{layer}.expand")
        inner = graph.add("Gelu", inner, domain="com.microsoft")
        change = self._add_linear(graph, inner, f"{layer}.contract")
        self._add_norm(graph, graph.add("Add", states, change), f"{layer}.output_norm")
        return graph.session(states=torch.float32, attended=torch.float32)

    def _add_norm(self, graph: OnnxGraph, rows: str, name: str) -> str:
        weight, bias = self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]
        return graph.add("LayerNormalization", rows, weight, bias, epsilon=self._sizes.norm_epsilon)

    def _add_linear(self, graph: OnnxGraph, rows: str, name: str) -> str:
        layer = Int8Linear.read(self._tensors, name)
        zero_point = torch.tensor(_ACTIVATION_LIMIT + 1, dtype=torch.uint8)
        rows = graph.add("Mul", graph.add("Sub", rows, layer.centre), layer.gain)
        peaks = graph.add("ReduceMax", graph.add("Abs", rows), axes=[1])  # [rows, 1]
        peaks = graph.add("Max", peaks, torch.tensor(1e-12))
        scaled = graph.add("Mul", rows, graph.add("Reciprocal", peaks))
        step = torch.tensor(1 / _ACTIVATION_LIMIT)
        integers = graph.add("QuantizeLinear", scaled, step, zero_point)
        factors = (integers, layer.integers, step, layer.scales, zero_point)
        product = graph.add("MatMulIntegerToFloat", *factors, domain="com.microsoft")
        return graph.add("Add", graph.add("Mul", product, peaks), layer.bias)
