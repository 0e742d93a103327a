"""A frozen transformer in PyTorch, through which gradients reach its adapters.

Prediction runs a converted copy with the adapters merged in. While they are still learning, they
are attached to the published weights instead.
"""

from collections.abc import Sequence

import torch
from torch import nn

from ..arrays import Array
from ..encoders.frozen.source import Source
from ..encoders.pieces import PieceWindow, ids_and_positions, plain_tokenizer, word_pieces
from ..nn.adapters import Adapters
from ..nn.precision import training_dtype
from ..nn.transformer import Transformer, mean_by_word
from .int8_layers import use_int8_layers


class AdaptableTransformer:
    def __init__(self, source: Source, device: torch.device, mixed_precision: bool) -> None:
        self.tokenizer, self.positions = plain_tokenizer(source.tokenizer), source.positions
        self._table, self.device = source.table, device
        self._dtype = training_dtype(device, mixed_precision)
        self._transformer = Transformer.with_weights(source.sizes, source.weights).to(device)
        if device.type == "cpu" and self._dtype == torch.float32:
            use_int8_layers(self._transformer, source)
        for layer in self._transformer.modules():
            if isinstance(layer, nn.Linear):
                layer.to(self._dtype)  # once, where autocast would do it at every step

    def word_vectors(
        self,
        windows: Sequence[PieceWindow],
        layers: Sequence[int],
        adapters: Adapters,
        is_train: bool,
    ) -> Array:
        """The words' vectors [words, layers, width]: a tensor for training, and for prediction a
        NumPy array in half precision, as the converted transformer gives."""
        ids, positions = ids_and_positions(windows)
        embedded = torch.from_numpy(self._table[ids] + self.positions[positions])
        lengths = [len(window.ids) for window in windows]
        # A bfloat16 kernel is compiled for each number of rows, so that number is rounded up to a
        # multiple of 32 with a window of filler.
        if filler := -len(embedded) % 32:
            embedded, lengths = nn.functional.pad(embedded, (0, 0, 0, filler)), [*lengths, filler]
        autocast = torch.autocast(self.device.type, torch.bfloat16, self._dtype != torch.float32)
        with adapters.attached(self._transformer), autocast, torch.set_grad_enabled(is_train):
            outputs = self._transformer(embedded.to(self.device), lengths)
        states = torch.stack([outputs[layer - 1].float() for layer in layers], dim=1)
        vectors = mean_by_word(
            nn.functional.layer_norm(states, states.shape[2:]), *word_pieces(windows)
        )
        return vectors if is_train else vectors.half().numpy(force=True)
