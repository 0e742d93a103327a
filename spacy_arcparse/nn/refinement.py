"""The transformer over the kept arcs of each sentence."""

from itertools import groupby

import torch
from torch import Tensor, nn

from .layout import Layout


class RefinementLayer(nn.Module):
    """Pre-norm and without positions. A feed-forward width of 3r gives 10 r² parameters."""

    def __init__(self, *, width: int, attention_heads: int) -> None:
        super().__init__()
        if width % attention_heads:
            raise ValueError(
                f"attention_heads ({attention_heads}) must divide the arc width ({width})"
            )
        self.attention_heads = attention_heads
        self.attention_in = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.attention_out = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 3 * width),
            nn.ReLU(inplace=True),
            nn.Linear(3 * width, width),
        )

    def forward(self, arcs: Tensor, layout: Layout) -> Tensor:
        """arcs [words, k, width], each word's best first -> [words, k, width]."""
        # Neighbouring sentences of one length need no padding.
        groups = [(length, length * len(list(same))) for length, same in groupby(layout.lengths)]
        lengths, sizes = zip(*groups, strict=True)
        mixed = map(self._attend, self.attention_in(arcs).split_with_sizes(sizes), lengths)
        arcs = arcs + self.attention_out(torch.cat(list(mixed)))
        return arcs + self.feed_forward(arcs)

    def _attend(self, packed: Tensor, length: int) -> Tensor:
        """Queries, keys and values [words, k, 3 * width] -> [words, k, width]."""
        n_words, k, _ = packed.shape
        parts = packed.view(n_words // length, length * k, 3, self.attention_heads, -1)
        # Each is [batch, attention head, arc, part].
        query, key, value = parts.permute(2, 0, 3, 1, 4).unbind()
        visible = None
        if length < k:  # a word has as many possible heads as its sentence has words
            visible = torch.arange(length * k, device=packed.device)[None] % k < length
        mixed = nn.functional.scaled_dot_product_attention(query, key, value, attn_mask=visible)
        return mixed.transpose(1, 2).reshape(n_words, k, -1)
