"""The transformer over the kept arcs of each sentence."""

from torch import Tensor, nn

from ..runtime.layout import Padding
from .blocks import pad, rows_of


class RefinementLayer(nn.Module):
    """Pre-norm and without positions. A feed-forward width of 3r gives 10 r² parameters."""

    def __init__(self, *, width: int, attention_heads: int) -> None:
        super().__init__()
        if width % attention_heads:
            raise ValueError(
                f"attention_heads ({attention_heads}) must divide the arc width ({width})"
            )
        self.width, self.attention_heads = width, attention_heads
        self.attention_in = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.attention_out = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 3 * width),
            nn.ReLU(inplace=True),
            nn.Linear(3 * width, width),
        )

    def forward(self, arcs: Tensor, k: int, padding: Padding, mask: Tensor) -> Tensor:
        """arcs [words, k, width] -> [words, k, width].

        mask [batch, 1, 1, longest * k] is added to the attention that each arc gets.
        """
        part = self.width // self.attention_heads
        packed = pad(self.attention_in(arcs).flatten(1), padding)
        packed = packed.view(packed.shape[0], -1, 3 * self.attention_heads, part).transpose(1, 2)
        query, key, value = packed.split(self.attention_heads, dim=1)  # [batch, head, arc, part]
        mixed = nn.functional.scaled_dot_product_attention(
            query, key, value, attn_mask=mask, scale=part**-0.5
        )
        by_word = rows_of(mixed.transpose(1, 2).reshape(-1, k * self.width), padding.places)
        arcs = arcs + self.attention_out(by_word.view(-1, k, self.width))
        return arcs + self.feed_forward(arcs)
