"""The transformer in int8: making it, and running it."""

import hashlib
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from ...arrays import slices
from ...nn.adapters import Adapters
from ...nn.quantization import dequantize, quantize
from ...nn.transformer import Transformer, TransformerSizes
from ...runtime.int8_transformer import Int8Transformer
from ...runtime.onnx_graph import if_supported, map_in_threads
from ..pieces import PieceWindow, mean_by_word, plain_tokenizer
from .source import Identity, Source, read_source

# Networks are trained on this conversion's vectors. Another needs a new architecture as well.
_VERSION = 1
# It shows each layer the usual size of its channels.
_SAMPLE = (
    "The baker kneads the dough, and she wanted to sing. Was it 1,250 km (or more) to Paris? "
    "I don't think so! Der Hund will schlafen. Он читает книгу, которую я купил. 我们明天去北京。"
)
_TABLE_BLOCK = 4096
_RUN_PIECES = 256  # their states stay in the processor's cache


def conversion_name(identity: Identity, adapters: Adapters) -> str:
    """A name that differs whenever the conversion would."""
    digest = hashlib.sha256(f"{_VERSION} {identity.checksum}".encode())
    for weights in adapters.parameters():
        digest.update(weights.half().numpy(force=True).data)
    readable = "".join(filter(str.isalnum, Path(identity.name).name))
    return f"{readable}-{digest.hexdigest()[:16]}"


@torch.no_grad()
def convert(identity: Identity, adapters: Adapters) -> bytes:
    """The transformer with its adapters merged, and its tokenizer, as one safetensors file."""
    source = read_source(identity)
    print(f"Converting {identity.name} to int8, once.", file=sys.stderr)
    transformer = source.transformer()
    adapters.merge_into(transformer)
    sample = plain_tokenizer(source.tokenizer).encode(_SAMPLE).ids[: len(source.positions)]
    tensors = quantize(transformer, source.table[sample] + source.positions[: len(sample)])
    tensors["table"], tensors["table_scales"] = _quantize_table(source.table)
    tensors["positions"] = source.positions
    tensors["tokenizer"] = torch.frombuffer(bytearray(source.tokenizer.encode()), dtype=torch.uint8)
    return safetensors.torch.save(tensors)


class ConvertedTransformer:
    """It runs in ONNX Runtime on a CPU, and else in PyTorch. Only rows of the table that a text
    uses are read from the file."""

    def __init__(
        self, tensors: dict[str, Tensor], sizes: TransformerSizes, device: torch.device
    ) -> None:
        self.tokenizer = plain_tokenizer(tensors["tokenizer"].numpy().tobytes().decode())
        self.positions, self.device = tensors["positions"], device
        self._table, self._table_scales = tensors["table"], tensors["table_scales"]
        self._in_onnx = None
        if device.type == "cpu":
            self._in_onnx = if_supported(lambda: Int8Transformer(sizes, tensors))
        if self._in_onnx is None:
            self._in_torch = Transformer.with_weights(sizes, dequantize(tensors)).to(device)

    @torch.no_grad()
    def word_vectors(self, windows: Sequence[PieceWindow], layers: Sequence[int]) -> list[Tensor]:
        """For each window [words, layers, width], in half precision. Layers count from 1."""
        if self._in_onnx is None:
            outputs = self._in_torch(self._embed(windows).to(self.device), _lengths(windows))
            vectors = pool([outputs[layer - 1] for layer in layers], windows)
        else:
            vectors = self._run_in_onnx(self._in_onnx, windows, layers)
        return list(vectors.half().split([len(window.counts) for window in windows]))

    def _run_in_onnx(
        self, transformer: Int8Transformer, windows: Sequence[PieceWindow], layers: Sequence[int]
    ) -> Tensor:
        def run(embedded: np.ndarray, lengths: list[int]) -> list[np.ndarray]:
            outputs = transformer(embedded, lengths)
            return [outputs[layer - 1] for layer in layers]

        runs = _runs(_lengths(windows))
        embedded = self._embed(windows).numpy()
        by_run = map_in_threads(run, [embedded[rows] for rows in slices(map(sum, runs))], runs)
        by_layer = [torch.from_numpy(np.concatenate(parts)) for parts in zip(*by_run, strict=True)]
        return pool(by_layer, windows)

    def _embed(self, windows: Sequence[PieceWindow]) -> Tensor:
        ids, positions = _ids_and_positions(windows)
        return self._table[ids] * self._table_scales[ids] + self.positions[positions]


class AdaptableTransformer:
    """The transformer as it was published, for training adapters."""

    def __init__(self, source: Source, device: torch.device, dtype: torch.dtype) -> None:
        self.tokenizer, self.positions = plain_tokenizer(source.tokenizer), source.positions
        self._table, self._device, self._dtype = source.table, device, dtype
        self._transformer = source.transformer().to(device)
        for layer in self._transformer.modules():
            if isinstance(layer, nn.Linear):
                layer.to(dtype)  # once, where autocast would do it at every step

    def word_vectors(
        self, windows: Sequence[PieceWindow], layers: Sequence[int], adapters: Adapters
    ) -> Tensor:
        """[words, layers, width]."""
        ids, positions = _ids_and_positions(windows)
        embedded, lengths = self._table[ids] + self.positions[positions], _lengths(windows)
        # Kernels for bfloat16 are compiled for each number of rows, so there are few such numbers.
        if filler := -len(embedded) % 32:
            embedded, lengths = nn.functional.pad(embedded, (0, 0, 0, filler)), [*lengths, filler]
        is_mixed = self._dtype != torch.float32
        autocast = torch.autocast(self._device.type, torch.bfloat16, is_mixed)
        with adapters.attached(self._transformer), autocast:
            outputs = self._transformer(embedded.to(self._device), lengths)
        return pool([outputs[layer - 1].float() for layer in layers], windows)


def pool(by_layer: list[Tensor], windows: Sequence[PieceWindow]) -> Tensor:
    """Each [pieces, width] -> [words, layers, width]: the mean of a word's normalized pieces."""
    states = torch.stack(by_layer, dim=1)
    return mean_by_word(nn.functional.layer_norm(states, states.shape[2:]), windows)


def _quantize_table(table: Tensor) -> tuple[Tensor, Tensor]:
    """[pieces, width] -> the integers, and each row's scale [pieces, 1]."""
    integers, scales = torch.empty_like(table, dtype=torch.int8), torch.empty(len(table), 1)
    for start in range(0, len(table), _TABLE_BLOCK):
        rows = slice(start, start + _TABLE_BLOCK)
        scales[rows] = table[rows].abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / 127
        integers[rows] = (table[rows] / scales[rows]).round()
    return integers, scales


def _ids_and_positions(windows: Sequence[PieceWindow]) -> tuple[Tensor, Tensor]:
    ids = torch.tensor([piece for window in windows for piece in window.ids])
    return ids, torch.cat([torch.arange(length) for length in _lengths(windows)])


def _lengths(windows: Sequence[PieceWindow]) -> list[int]:
    return [len(window.ids) for window in windows]


def _runs(lengths: list[int]) -> list[list[int]]:
    runs: list[list[int]] = [[]]
    for length in lengths:
        if runs[-1] and sum(runs[-1]) + length > _RUN_PIECES:
            runs.append([])
        runs[-1].append(length)
    return runs
