"""A frozen transformer as it was published, through which its adapters learn."""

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
        """[words, layers, width]. For prediction they are as the converted transformer's."""
        ids, positions = ids_and_positions(windows)
        embedded = torch.from_numpy(self._table[ids] + self.positions[positions])
        lengths = [len(window.ids) for window in windows]
        # Kernels for bfloat16 are compiled for each number of rows, so there are few such numbers.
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
