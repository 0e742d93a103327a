"""The transformer over the kept arcs of each sentence."""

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
            nn.ReLU(),
            nn.Linear(3 * width, width),
        )

    def forward(self, arcs: Tensor, real: Tensor, layout: Layout) -> Tensor:
        """arcs [words, k, width], real [words, k] -> [words, k, width].

        `real` is false for the fillers of a word that has fewer than k possible heads.
        """
        sizes = [sum(run.lengths) for run in layout.runs]
        runs = zip(
            self.attention_in(arcs).split(sizes), real.split(sizes), layout.runs, strict=True
        )
        arcs = arcs + self.attention_out(torch.cat([self._attend(*run) for run in runs]))
        return arcs + self.feed_forward(arcs)

    def _attend(self, packed: Tensor, real: Tensor, layout: Layout) -> Tensor:
        """Queries, keys and values [words, k, 3 * width] -> [words, k, width]."""
        padded = layout.pad(packed).flatten(1, 2).unflatten(2, (3, self.attention_heads, -1))
        query, key, value = padded.permute(2, 0, 3, 1, 4)  # [batch, attention head, arc, part] each
        visible = layout.pad(real).flatten(1)[:, None, None, :]
        mixed = nn.functional.scaled_dot_product_attention(query, key, value, attn_mask=visible)
        return layout.unpad(mixed.transpose(1, 2).reshape(*layout.mask.shape, real.shape[1], -1))
