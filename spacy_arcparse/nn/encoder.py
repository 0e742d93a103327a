"""The fast encoder's module: hashed word features under a residual BiLSTM."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..runtime.layout import PART_HASHES, UPOS_IDS, WORD_HASHES, Padding
from .blocks import BiLSTM, residual_lstms, rows_of

UPOS_GAIN = 0.3  # it gives the tags about the scale of the other features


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
        n_clues: int = 0,
        treebanks: Sequence[str] = (),
    ) -> None:
        """`n_clues` is the number of a form's hints: its treebank, and what the dictionary says.
        Stored pipelines call hints "clues", so this argument and their table keep that name.

        `table` holds pretrained vectors of wordpieces, and is never trained.

        `treebanks` is a stored size that the module does not use, since a word's treebank reaches
        it as a hint.
        """
        super().__init__()
        self.dropout, self.has_pieces, self.n_hints = dropout, bool(table_rows), n_clues
        self.words = nn.Embedding(word_rows, embed_width)
        self.parts = nn.Embedding(part_rows, embed_width)
        # Rows start small, so that an unseen word adds little noise.
        nn.init.normal_(self.words.weight, std=0.02)
        nn.init.normal_(self.parts.weight, std=0.1)
        self.register_buffer("table", torch.zeros(table_rows, table_width, dtype=torch.float16))
        self.clues = nn.Embedding(part_rows, embed_width) if n_clues else None
        if self.clues:
            nn.init.normal_(self.clues.weight, std=0.1)
        self.mix = nn.Linear((2 + bool(n_clues)) * embed_width + 2 * table_width, width)
        self.upos = nn.Embedding(UPOS_IDS, width) if upos else None
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(depth + 1))
        self.lstms = nn.ModuleList(BiLSTM(n_in=width, n_out=width) for _ in range(depth))

    def embed(self, features: Tensor) -> Tensor:
        """[forms, columns] -> [forms, width]. The columns are the hashes of a form and of its
        parts, then any two wordpieces, and then the hashes of any hints."""
        pieces_start = WORD_HASHES + PART_HASHES
        of_word, of_parts = features[:, :WORD_HASHES], features[:, WORD_HASHES:pieces_start]
        # Rows are summed by a product with ones. ONNX Runtime's own sum has other last bits when a
        # form is alone in its batch, and int8 would magnify the difference. The hints use these
        # ones too, so a form can have at most PART_HASHES of them.
        ones = torch.ones(PART_HASHES, device=features.device)
        views = [
            ones[:WORD_HASHES] @ self.words(of_word % self.words.num_embeddings),
            ones @ self.parts(of_parts % self.parts.num_embeddings),
        ]
        if self.has_pieces:
            pieces = features[:, pieces_start : pieces_start + 2]
            views.append(rows_of(self.table, pieces).flatten(1).float())
        if self.clues is not None:
            of_hints = features[:, -self.n_hints :] % self.clues.num_embeddings
            views.append(ones[: self.n_hints] @ self.clues(of_hints))
        if self.training:
            # Dropping a whole view teaches the others to stand in for it on unseen words.
            views = [nn.functional.dropout1d(view, self.dropout) for view in views]
        return self.mix(torch.cat(views, dim=1))

    def read(self, forms: Tensor, types: Tensor, upos: Tensor, padding: Padding) -> Tensor:
        """Read words in context, giving [words, width].

        `forms` [forms, width] is what `embed` gave. `types` [words] is the index of each word's
        form, and `upos` [words] its tag.
        """
        words = rows_of(forms, types)
        if self.upos is not None:
            words = words + UPOS_GAIN * self.upos(upos)
        dropout = self.dropout if self.training else 0.0
        return residual_lstms(words, self.norms, self.lstms, padding, dropout)
