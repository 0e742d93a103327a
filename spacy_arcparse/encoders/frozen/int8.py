"""Running a converted transformer: in int8 by ONNX Runtime, or in float32 on a GPU."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, slices
from ...extras import from_train_extra
from ...runtime.onnx_model import OnnxModel, Session
from ...runtime.threads import map_in_threads
from ...runtime.transformer_layout import TransformerSizes, linear_layers
from ..pieces import PieceWindow, ids_and_positions, plain_tokenizer, word_pieces

# So few pieces go through the layers at a time that their states stay in the processor's cache.
_CHUNK_PIECES = 256
_NORM_EPSILON = 1e-5  # PyTorch's default, with which `training.adaptable` normalizes
# A tensor of the converted file by its name. It is read when it is sliced.
Tensors = Callable[[str], Any]
# Embedded pieces [pieces, width] and their windows' lengths -> each layer's output [pieces, width].
Layers = Callable[[Floats, Sequence[int]], list[Floats]]


class Int8Linear(NamedTuple):
    """A linear layer that computes `((input - centre) * gain) @ (integers * scales) + bias`."""

    centre: Floats  # [n_in]
    gain: Floats  # [n_in]
    integers: NDArray[np.int8]  # [n_in, n_out]
    scales: Floats  # [n_out]
    bias: Floats  # [n_out]

    def named(self, layer: str) -> dict[str, NDArray]:
        return {f"{layer}.{field}": array for field, array in self._asdict().items()}


class TransformerOnnxModels(NamedTuple):
    """The steps of a transformer. Attention is apart, since it runs on one window at a time."""

    normalize: OnnxModel  # [pieces, width] -> [pieces, width]
    before_attention: OnnxModel  # [pieces, width] -> queries, keys and values [pieces, 3 * width]
    attend: OnnxModel  # those of one window -> [pieces, width]
    after_attention: OnnxModel  # the layer's input and what was attended to -> [pieces, width]


class ConvertedTransformer:
    """The transformer of a converted file. Of its embedding table, only the rows that a text uses
    are read."""

    def __init__(self, tensors: Tensors, layers: Layers) -> None:
        self.tokenizer = plain_tokenizer(tensors("tokenizer")[:].tobytes().decode())
        self.positions, self._layers = tensors("positions")[:], layers
        self._table, self._table_scales = tensors("table"), tensors("table_scales")[:]

    def word_vectors(self, windows: Sequence[PieceWindow], layers: Sequence[int]) -> list[NDArray]:
        """Each window's vectors [words, layers, width] in half precision. Layers count from 1."""
        by_chunk = map_in_threads(partial(self._word_vectors, layers), _chunks(windows))
        return [vectors for chunk in by_chunk for vectors in chunk]

    def _word_vectors(self, layers: Sequence[int], windows: list[PieceWindow]) -> list[NDArray]:
        ids, positions = ids_and_positions(windows)
        rows = np.concatenate([self._table[piece : piece + 1] for piece in ids.tolist()])
        embedded = rows * self._table_scales[ids] + self.positions[positions]
        outputs = self._layers(embedded, [len(window.ids) for window in windows])
        vectors = pool([outputs[layer - 1] for layer in layers], windows).astype(np.float16)
        return [vectors[span] for span in slices(len(window.counts) for window in windows)]


class LayersInOnnx:
    """The transformer's layers in ONNX Runtime. They compute what `nn.transformer.Transformer`
    does."""

    def __init__(
        self, tensors: Tensors, sizes: TransformerSizes, onnx_models: TransformerOnnxModels
    ) -> None:
        def session(onnx_model: OnnxModel, prefix: str = "") -> Session:
            return Session(onnx_model, lambda name: tensors(prefix + name)[:])

        self._normalize, self._attend = session(onnx_models.normalize), session(onnx_models.attend)
        self._layers = [
            (
                session(onnx_models.before_attention, prefix),
                session(onnx_models.after_attention, prefix),
            )
            for prefix in (f"layers.{layer}." for layer in range(sizes.layers))
        ]

    def __call__(self, embedded: Floats, lengths: Sequence[int]) -> list[Floats]:
        outputs = [self._normalize(embedded)]
        for before_attention, after_attention in self._layers:
            packed = before_attention(outputs[-1])
            attended = np.concatenate([self._attend(packed[rows]) for rows in slices(lengths)])
            outputs.append(after_attention(outputs[-1], attended))
        return outputs[1:]


def layers_in_torch(tensors: Tensors, sizes: TransformerSizes, device: Any) -> Layers:
    """The transformer's layers for a GPU, with the int8 weights turned back into float32."""
    kinds = ("attention", "output")
    norms = [f"layers.{layer}.{kind}_norm" for layer in range(sizes.layers) for kind in kinds]
    names = (f"{norm}.{part}" for norm in ["input_norm", *norms] for part in ("weight", "bias"))
    weights = {name: tensors(name)[:] for name in names}
    for name in linear_layers(sizes):
        layer = Int8Linear._make(tensors(f"{name}.{field}")[:] for field in Int8Linear._fields)
        weight = (layer.integers * layer.scales).T * layer.gain
        weights |= {f"{name}.weight": weight, f"{name}.bias": layer.bias - weight @ layer.centre}
    transformer = from_train_extra("nn.transformer.Transformer").with_weights(sizes, weights)
    return transformer.to(device).predict


def pool(by_layer: list[Floats], windows: Sequence[PieceWindow]) -> Floats:
    """The mean of each word's normalized pieces: each layer's [pieces, width] ->
    [words, layers, width]."""
    rows, counts = word_pieces(windows)
    states = np.stack([states[rows] for states in by_layer], axis=1)
    states -= states.mean(axis=2, keepdims=True)
    variances = np.einsum("plw,plw->pl", states, states) / states.shape[2]
    shares = 1 / counts.repeat(counts).astype(np.float32)
    states *= (shares[:, None] / np.sqrt(variances + _NORM_EPSILON))[:, :, None]
    firsts = counts.cumsum() - counts
    means = states[firsts]
    for piece in range(1, counts.max()):
        means[counts > piece] += states[firsts[counts > piece] + piece]
    return means


def _chunks(windows: Sequence[PieceWindow]) -> list[list[PieceWindow]]:
    """The windows in order, in groups of at most _CHUNK_PIECES pieces or of one longer window."""
    chunks: list[list[PieceWindow]] = []
    room = 0
    for window in windows:
        if len(window.ids) > room:
            chunks.append([])
            room = _CHUNK_PIECES
        chunks[-1].append(window)
        room -= len(window.ids)
    return chunks
