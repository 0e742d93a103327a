"""How ONNX computes each of the PyTorch operations that our steps use.

Each function takes the graph and the operation's arguments, and returns the name of its result.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor

from .onnx_graph import OnnxGraph


def _same(operator: str, graph: OnnxGraph, *inputs: Tensor, inplace: bool = False) -> str:
    return graph.add(operator, *inputs)


def _arithmetic(operator: str, graph: OnnxGraph, left: Tensor, right: Tensor | float) -> str:
    other = right if isinstance(right, Tensor) else torch.tensor(right, dtype=left.dtype)
    return graph.add(operator, left, other)


def _linear(graph: OnnxGraph, rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> str:
    """Gemm adds the bias as it multiplies, but takes only a matrix."""
    if bias is None:
        return graph.add("MatMul", rows, weight.T)
    if rows.ndim == 2:
        return graph.add("Gemm", rows, weight, bias, transB=1)
    assert rows.ndim == 3
    product = graph.add("Gemm", graph.add("Flatten", rows, axis=2), weight, bias, transB=1)
    shape = graph.add("Concat", graph.add("Shape", rows, end=2), torch.tensor([-1]), axis=0)
    return graph.add("Reshape", product, shape)


def _layer_norm(
    graph: OnnxGraph, rows: Tensor, shape: Any, weight: Tensor, bias: Tensor, eps: float
) -> str:
    return graph.add("LayerNormalization", rows, weight, bias, epsilon=eps)


def _attention(
    graph: OnnxGraph, query: Tensor, key: Tensor, value: Tensor, attn_mask: Tensor
) -> str:
    """The mask is added to the scores."""
    scale = query.shape[-1] ** -0.5
    scores = graph.add("FusedMatMul", query, key, domain="com.microsoft", transB=1, alpha=scale)
    return graph.add("MatMul", graph.add("Softmax", graph.add("Add", scores, attn_mask)), value)


def _flatten(graph: OnnxGraph, tensor: Tensor, start: int, end: int) -> str:
    """The axes after `end` must have fixed lengths, unless the result is a matrix."""
    if not start and end == tensor.ndim - 2:
        return graph.add("Flatten", tensor, axis=end + 1)
    return graph.add("Reshape", tensor, torch.tensor([*[0] * start, -1, *tensor.shape[end + 1 :]]))


def _unflatten(graph: OnnxGraph, tensor: Tensor, axis: int, sizes: Sequence[int]) -> str:
    """The axes after `axis` must have fixed lengths."""
    shape = [*[0] * axis, *sizes, *tensor.shape[axis + 1 :]]
    return graph.add("Reshape", tensor, torch.tensor(shape))


def _chunk(graph: OnnxGraph, tensor: Tensor, chunks: int, dim: int) -> str:
    return graph.add("Split", tensor, outputs=chunks, axis=dim)


def _split(graph: OnnxGraph, tensor: Tensor, sizes: list[int], dim: int) -> str:
    return graph.add("Split", tensor, torch.tensor(sizes), outputs=len(sizes), axis=dim)


def _transpose(graph: OnnxGraph, tensor: Tensor, first: int, second: int) -> str:
    order = list(range(tensor.ndim))
    order[first], order[second] = second, first
    return graph.add("Transpose", tensor, perm=order)


def _sum(graph: OnnxGraph, tensor: Tensor, dim: int, keepdim: bool = False) -> str:
    return graph.add("ReduceSum", tensor, torch.tensor([dim]), keepdims=int(keepdim))


def _scatter(
    reduction: str, graph: OnnxGraph, tensor: Tensor, dim: int, index: Tensor, values: Tensor
) -> str:
    return graph.add("ScatterElements", tensor, index, values, axis=dim, reduction=reduction)


def _add_to_rows(graph: OnnxGraph, tensor: Tensor, dim: int, rows: Tensor, values: Tensor) -> str:
    assert dim == 0
    places = graph.add("Unsqueeze", rows, torch.tensor([1]))
    return graph.add("ScatterND", tensor, places, values, reduction="add")


def _masked_fill(graph: OnnxGraph, tensor: Tensor, mask: Tensor, value: float) -> str:
    return graph.add("Where", mask, torch.tensor(value, dtype=tensor.dtype), tensor)


def _top(graph: OnnxGraph, tensor: Tensor, count: int, dim: int) -> str:
    return graph.add("TopK", tensor, torch.tensor([count]), outputs=2, axis=dim)


# By PyTorch's name, without the underscores of a special method or of one that works in place.
OPERATORS: dict[str, Callable[..., str]] = {
    "add": partial(_arithmetic, "Add"),
    "cat": lambda graph, tensors, dim=0: graph.add("Concat", *tensors, axis=dim),
    "chunk": _chunk,
    "embedding": partial(_same, "Gather"),
    "eq": partial(_same, "Equal"),
    "flatten": _flatten,
    "float": lambda graph, tensor: graph.add("Cast", tensor, to=1),
    "gather": lambda graph, tensor, dim, at: graph.add("GatherElements", tensor, at, axis=dim),
    "index_add": _add_to_rows,
    "index_select": lambda graph, tensor, dim, at: graph.add("Gather", tensor, at, axis=dim),
    "layer_norm": _layer_norm,
    "leaky_relu": lambda graph, tensor, slope: graph.add("LeakyRelu", tensor, alpha=slope),
    "linear": _linear,
    "masked_fill": _masked_fill,
    "matmul": partial(_same, "MatMul"),
    "mul": partial(_arithmetic, "Mul"),
    "relu": partial(_same, "Relu"),
    "scaled_dot_product_attention": _attention,
    "scatter": partial(_scatter, "none"),
    "scatter_add": partial(_scatter, "add"),
    "split": _split,
    "squeeze": lambda graph, tensor, dim: graph.add("Squeeze", tensor, torch.tensor([dim])),
    "sub": partial(_arithmetic, "Sub"),
    "sum": _sum,
    "take": partial(_same, "Gather"),  # of a vector
    "topk": _top,
    "transpose": _transpose,
    "unflatten": _unflatten,
    "unsqueeze": lambda graph, tensor, dim: graph.add("Unsqueeze", tensor, torch.tensor([dim])),
}
