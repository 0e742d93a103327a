"""The transformer over the kept arcs of each sentence."""

from torch import Tensor, nn

from .steps import rows_of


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

    def forward(self, arcs: Tensor, slots: Tensor, places: Tensor, mask: Tensor) -> Tensor:
        """arcs [words, k, width] -> [words, k, width]. The others are as in `ArcIndex`."""
        _, k, width = arcs.shape
        packed = rows_of(self.attention_in(arcs).flatten(1, 2), slots)  # [batch, word, ...]
        packed = packed.unflatten(2, (k, 3 * self.attention_heads, width // self.attention_heads))
        # Each is [batch, attention head, arc, part].
        query, key, value = packed.flatten(1, 2).transpose(1, 2).chunk(3, dim=1)
        mixed = nn.functional.scaled_dot_product_attention(query, key, value, attn_mask=mask)
        by_slot = mixed.transpose(1, 2).flatten(0, 3).unflatten(0, (-1, k, width))
        arcs = arcs + self.attention_out(by_slot.index_select(0, places))
        return arcs + self.feed_forward(arcs)
