"""The small encoder: hashed word features under a residual BiLSTM."""

import torch
from torch import Tensor, nn

from .blocks import UPOS_IDS, BiLSTM, residual_lstms
from .layout import Layout

# The columns of a word's features: hashes of the word, hashes of its parts, then two wordpieces.
_WORD_HASHES = 2
_PART_HASHES = 7


class FastEncoder(nn.Module):
    table: Tensor

    def __init__(
        self,
        *,
        width: int,
        depth: int,
        embed_width: int,
        word_rows: int,
        part_rows: int,
        dropout: float,
        upos: bool = False,
        table_rows: int = 0,
        table_width: int = 0,
    ) -> None:
        super().__init__()
        self.dropout = dropout
        self.words = nn.EmbeddingBag(word_rows, embed_width, mode="sum")
        self.parts = nn.EmbeddingBag(part_rows, embed_width, mode="sum")
        # Rows start small, so that an unseen word adds little noise.
        nn.init.normal_(self.words.weight, std=0.02)
        nn.init.normal_(self.parts.weight, std=0.1)
        self.register_buffer("table", torch.zeros(table_rows, table_width, dtype=torch.float16))
        self.mix = nn.Linear(2 * embed_width + 2 * table_width, width)
        self.upos = nn.Embedding(UPOS_IDS, width) if upos else None
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(depth + 1))
        self.lstms = nn.ModuleList(BiLSTM(n_in=width, n_out=width) for _ in range(depth))

    def forward(self, features: Tensor, types: Tensor, upos: Tensor, layout: Layout) -> Tensor:
        """features [word types, columns], types into them and upos [words] -> [words, width]."""
        if self.training:
            vectors = self.mix(self.views(features[types]))
        else:
            vectors = self.mix(self.views(features)).index_select(0, types)
        dropout = self.dropout if self.training else 0.0
        return residual_lstms(self.add_tags(vectors, upos), self.norms, self.lstms, layout, dropout)

    def add_tags(self, vectors: Tensor, upos: Tensor) -> Tensor:
        # The factor gives them about the scale of the other features.
        return vectors if self.upos is None else vectors + 0.3 * self.upos(upos)

    def views(self, features: Tensor) -> Tensor:
        """[words, columns] -> [words, the input of `mix`]."""
        pieces_start = _WORD_HASHES + _PART_HASHES
        views = [
            self.words(features[:, :_WORD_HASHES] % self.words.num_embeddings),
            self.parts(features[:, _WORD_HASHES:pieces_start] % self.parts.num_embeddings),
        ]
        if len(self.table):
            views.append(self.table[features[:, pieces_start:]].flatten(1).float())
        if self.training:
            # Dropping a whole view teaches the others to stand in for it on unseen words.
            views = [nn.functional.dropout1d(view, self.dropout) for view in views]
        return torch.cat(views, dim=-1)
