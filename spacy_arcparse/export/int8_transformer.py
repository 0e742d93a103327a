"""The ONNX models of a frozen transformer in int8.

One set of models serves all layers, each of which opens them with its own weights. Each row of
activations has its own scale, and attention runs on one window at a time, unpadded. So a window's
vectors are the same to the bit in any batch.
"""

import numpy as np
from numpy.typing import NDArray

from ..encoders.frozen.int8 import Int8Linear, TransformerOnnxModels
from ..runtime.onnx_model import OnnxModel, Session
from ..runtime.transformer_layout import TransformerSizes
from .builder import CONTRIB, OnnxBuilder

_ACTIVATION_LIMIT = 127  # the integer to which a row's largest magnitude is scaled


def transformer_onnx_models(sizes: TransformerSizes) -> dict[str, OnnxModel]:
    """The ONNX models for a transformer of these sizes, by the fields of TransformerOnnxModels."""
    parts = _normalize, _before_attention, _attend, _after_attention
    builders = [OnnxBuilder(_blank_weights(sizes)) for _ in parts]
    return TransformerOnnxModels._make(
        builder.finish(add(builder, sizes)) for add, builder in zip(parts, builders, strict=True)
    )._asdict()


def linear_session(layer: Int8Linear) -> Session:
    """A session that runs one int8 linear layer: [rows, n_in] -> [rows, n_out]."""
    weights = layer.named("layer")
    builder = OnnxBuilder(weights)
    return Session(
        builder.finish(_add_linear(builder, builder.input(0), "layer")), weights.__getitem__
    )


def _normalize(builder: OnnxBuilder, sizes: TransformerSizes) -> str:
    return _add_norm(builder, builder.input(0), "input_norm", sizes)


def _before_attention(builder: OnnxBuilder, sizes: TransformerSizes) -> str:
    return _add_linear(builder, builder.input(0), "attention_in")


def _attend(builder: OnnxBuilder, sizes: TransformerSizes) -> str:
    parts = builder.add("Reshape", builder.input(0), [0, 3, sizes.attention_heads, -1])
    parts = builder.add("Transpose", parts, perm=[1, 2, 0, 3])  # [3, head, piece, part]
    query, key, value = (builder.add("Gather", parts, part) for part in range(3))
    scale = (sizes.width // sizes.attention_heads) ** -0.5
    scores = builder.add("FusedMatMul", query, key, domain=CONTRIB, transB=1, alpha=scale)
    attended = builder.add("MatMul", builder.add("Softmax", scores), value)
    return builder.add("Reshape", builder.add("Transpose", attended, perm=[1, 0, 2]), [0, -1])


def _after_attention(builder: OnnxBuilder, sizes: TransformerSizes) -> str:
    states, change = builder.input(0), _add_linear(builder, builder.input(1), "attention_out")
    states = _add_norm(builder, builder.add("Add", states, change), "attention_norm", sizes)
    inner = builder.add("Gelu", _add_linear(builder, states, "expand"), domain=CONTRIB)
    change = _add_linear(builder, inner, "contract")
    return _add_norm(builder, builder.add("Add", states, change), "output_norm", sizes)


def _add_norm(builder: OnnxBuilder, rows: str, name: str, sizes: TransformerSizes) -> str:
    weights = f"{name}.weight", f"{name}.bias"
    return builder.add("LayerNormalization", rows, *weights, epsilon=sizes.norm_epsilon)


def _add_linear(builder: OnnxBuilder, rows: str, name: str) -> str:
    step, zero_point = np.float32(1 / _ACTIVATION_LIMIT), np.uint8(_ACTIVATION_LIMIT + 1)
    rows = builder.add("Mul", builder.add("Sub", rows, f"{name}.centre"), f"{name}.gain")
    peaks = builder.add("ReduceMax", builder.add("Abs", rows), axes=[1])  # [rows, 1]
    peaks = builder.add("Max", peaks, np.float32(1e-12))
    scaled = builder.add("Mul", rows, builder.add("Reciprocal", peaks))
    integers = builder.add("QuantizeLinear", scaled, step, zero_point)
    factors = integers, f"{name}.integers", step, f"{name}.scales", zero_point
    product = builder.add("MatMulIntegerToFloat", *factors, domain=CONTRIB)
    return builder.add("Add", builder.add("Mul", product, peaks), f"{name}.bias")


def _blank_weights(sizes: TransformerSizes) -> dict[str, NDArray]:
    """Unfilled weights for one layer, since an ONNX model needs only their types and shapes."""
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
