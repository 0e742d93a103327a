"""Transformer layers that refine the vectors of each sentence's kept arcs.

Each word has k kept arcs. In shapes, `part` is the width of one attention head.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..arrays import MASKED
from ..runtime.layout import ArcIndex, Padding
from .blocks import pad, rows_of

NEIGHBOUR_KINDS = 4  # siblings, the arcs below, the arcs above, and rivals


class _Layer(nn.Module):
    """A pre-norm transformer layer without positions. For arc vectors of width r, its feed-forward
    width of 3r gives it 10 r² parameters."""

    def __init__(self, width: int, attention_heads: int) -> None:
        super().__init__()
        if width % attention_heads:
            raise ValueError(
                f"the arc width ({width}) must divide among {attention_heads} attention heads"
            )
        self.attention_heads = attention_heads
        self.part = width // attention_heads
        self.attention_in = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.attention_out = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 3 * width),
            nn.ReLU(inplace=True),
            nn.Linear(3 * width, width),
        )

    def _by_sentence(self, packed: Tensor, heads: int, padding: Padding) -> Tensor:
        """[words, k, heads * part] -> [batch, heads, longest * k, part]."""
        padded = pad(packed.flatten(1), padding)
        return padded.view(padded.shape[0], -1, heads, self.part).transpose(1, 2)

    def _by_word(self, mixed: Tensor, k: int, heads: int, padding: Padding) -> Tensor:
        """[batch, heads, longest * k, part] -> [words, k, heads * part]."""
        by_slot = mixed.transpose(1, 2).reshape(-1, k * heads * self.part)
        return rows_of(by_slot, padding.places).view(-1, k, heads * self.part)

    def _add(self, arcs: Tensor, heard: Tensor) -> Tensor:
        arcs = arcs + self.attention_out(heard)
        return arcs + self.feed_forward(arcs)


class BagLayer(_Layer):
    """The arc-vector paper's layer, in which each attention head sees all the sentence's arcs."""

    def forward(self, arcs: Tensor, k: int, padding: Padding, mask: Tensor) -> Tensor:
        """arcs [words, k, width] -> [words, k, width].

        mask [batch, 1, 1, longest * k] is added to the attention that each arc gets.
        """
        heads = self.attention_heads
        packed = self._by_sentence(self.attention_in(arcs), 3 * heads, padding)
        query, key, value = packed.split(heads, dim=1)
        mixed = nn.functional.scaled_dot_product_attention(
            query, key, value, attn_mask=mask, scale=self.part**-0.5
        )
        return self._add(arcs, self._by_word(mixed, k, heads, padding))


class Neighbours(NamedTuple):
    """The attention biases that say which arcs the arc from a to b sees.

    A bias is the seen arc's log probability, or MASKED. Siblings (from a to another word) and the
    arcs below (from b) may be anywhere in the sentence. The arcs above (to a) and the rivals (to b)
    are the k arcs of one word, and so are gathered. Last comes an empty slot, with zero key, value
    and bias, so that "no such arc" can be seen.
    """

    k: int
    padding: Padding
    head_words: Tensor  # [words, k]; any word for the root
    scattered_bias: Tensor  # [batch, siblings or below, longest * k, longest * k + 1]
    above_bias: Tensor  # [words, k, 1, k + 1]
    rival_bias: Tensor  # [words, 1, k + 1]

    @classmethod
    def of(cls, heads: Tensor, bias: Tensor, k: int, index: ArcIndex) -> "Neighbours":
        """From the kept `heads`, as nodes, and the `bias` of each arc, [words, k] each."""
        padding, words = index.padding, (heads - 1).clamp(min=0)
        starts = pad(heads, padding).flatten(1)  # [batch, arc], as nodes
        ends = (padding.slots + 1).unsqueeze(2).repeat(1, 1, k).flatten(1)
        no_sibling = (starts[:, :, None] != starts[:, None]) | (ends[:, :, None] == ends[:, None])
        is_hidden = torch.stack([no_sibling, ends[:, :, None] != starts[:, None]], dim=1)
        of_arcs = pad(bias, padding).masked_fill(index.is_padding.unsqueeze(2), MASKED).flatten(1)
        # A sum, since ONNX Runtime's Where is several times as slow.
        scattered = is_hidden.float() * MASKED + of_arcs[:, None, None]
        above = rows_of(bias, words).masked_fill((heads == 0).unsqueeze(2), MASKED).unsqueeze(2)
        biases = (nn.functional.pad(own, (0, 1)) for own in (scattered, above, bias[:, None]))
        return cls(k, padding, words, *biases)


class NeighbourLayer(_Layer):
    """A layer in which each attention head sees one kind of neighbour."""

    def __init__(self, width: int) -> None:
        super().__init__(width, NEIGHBOUR_KINDS)

    def forward(self, arcs: Tensor, seen: Neighbours) -> Tensor:
        """[words, k, width] -> [words, k, width]."""
        part = self.part
        scattered, above, rivals = self.attention_in(arcs).split([6 * part, 3 * part, 3 * part], 2)
        query, *offered = self._by_sentence(scattered, 6, seen.padding).split(2, dim=1)
        key, value = map(_with_empty_slot, offered)
        mixed = self._attend(query, key, value, seen.scattered_bias)
        heard = [self._by_word(mixed, seen.k, 2, seen.padding)]

        query, *offered = above.split(part, dim=2)
        key, value = (_with_empty_slot(own)[seen.head_words] for own in offered)
        heard.append(self._attend(query.unsqueeze(2), key, value, seen.above_bias)[:, :, 0])

        query, *offered = rivals.split(part, dim=2)
        key, value = map(_with_empty_slot, offered)
        heard.append(self._attend(query, key, value, seen.rival_bias))
        return self._add(arcs, torch.cat(heard, dim=2))

    def _attend(self, query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
        """query [..., arcs, part], key and value [..., seen, part], bias [..., arcs, seen]."""
        return ((query * self.part**-0.5) @ key.transpose(-1, -2) + bias).softmax(dim=-1) @ value


def _with_empty_slot(offered: Tensor) -> Tensor:
    """[..., arcs, part] -> [..., arcs + 1, part]."""
    return nn.functional.pad(offered, (0, 0, 0, 1))
