"""The small network above a frozen transformer: a mix of its layers under a residual BiLSTM."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..runtime.layout import Padding
from ..runtime.transformer_layout import TransformerSizes
from .adapters import Adapters
from .blocks import BiLSTM, residual_lstms

_HASH_WIDTH = 64  # of the embedding of a word's hashes, which stands beside the transformer's


class FrozenEncoder(nn.Module):
    def __init__(
        self,
        *,
        transformer: list,
        mixed_layers: int,
        width: int,
        depth: int,
        hash_rows: int,
        dropout: float,
        adapter_rank: int,
        adapted_layers: int,
        treebanks: Sequence[str] = (),
    ) -> None:
        """`transformer` has the fields of TransformerSizes. Each of `treebanks` gets a vector."""
        super().__init__()
        sizes, self.dropout = TransformerSizes(*transformer), dropout
        self.adapters = Adapters(
            sizes, layers=adapted_layers if adapter_rank else 0, rank=adapter_rank
        )
        self.shares = nn.Parameter(torch.zeros(mixed_layers))
        self.hashes = nn.Embedding(hash_rows, _HASH_WIDTH) if hash_rows else None
        if self.hashes:
            nn.init.normal_(self.hashes.weight, std=0.1)
        self.project = nn.Linear(sizes.width + _HASH_WIDTH * bool(hash_rows), width)
        self.treebanks = nn.Embedding(len(treebanks), width) if treebanks else None
        if self.treebanks:
            nn.init.normal_(self.treebanks.weight, std=0.2)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(depth + 1))
        self.lstms = nn.ModuleList(BiLSTM(n_in=width, n_out=width) for _ in range(depth))

    def read(self, by_layer: Tensor, hashes: Tensor, treebanks: Tensor, padding: Padding) -> Tensor:
        """by_layer [words, mixed layers, transformer width], hashes [words, parts], treebanks
        [words] -> [words, width]."""
        dropout = self.dropout if self.training else 0.0
        inputs = self.shares.softmax(dim=0) @ by_layer.float()
        inputs = nn.functional.dropout(inputs, dropout / 2) if dropout else inputs
        if self.hashes is not None:
            spelling = self.hashes(hashes % self.hashes.num_embeddings).sum(dim=1)
            spelling = nn.functional.dropout1d(spelling, dropout) if dropout else spelling
            inputs = torch.cat([inputs, spelling], dim=1)
        words = self.project(inputs)
        if self.treebanks is not None:
            words = words + self.treebanks(treebanks)
        return residual_lstms(words, self.norms, self.lstms, padding, dropout)
