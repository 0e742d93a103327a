"""The lower layers of a BERT or RoBERTa, frozen. Windows lie end to end, unpadded."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from ..arrays import Floats, Indices
from ..runtime.transformer_layout import TransformerSizes
from .tensors import as_indices


class TransformerLayer(nn.Module):
    def __init__(self, sizes: TransformerSizes) -> None:
        super().__init__()
        self.attention_heads = sizes.attention_heads
        self.attention_in = nn.Linear(sizes.width, 3 * sizes.width)
        self.attention_out = nn.Linear(sizes.width, sizes.width)
        self.attention_norm = nn.LayerNorm(sizes.width, sizes.norm_epsilon)
        self.expand = nn.Linear(sizes.width, sizes.inner_width)
        self.contract = nn.Linear(sizes.inner_width, sizes.width)
        self.output_norm = nn.LayerNorm(sizes.width, sizes.norm_epsilon)

    def forward(self, states: Tensor, lengths: Sequence[int]) -> Tensor:
        """[pieces, width] -> [pieces, width], for windows of these lengths."""
        windows = self.attention_in(states).split(list(lengths))
        attended = torch.cat([self._attend(window) for window in windows])
        states = self.attention_norm(states + self.attention_out(attended))
        return self.output_norm(states + self.contract(nn.functional.gelu(self.expand(states))))

    def _attend(self, packed: Tensor) -> Tensor:
        """One window's queries, keys and values [pieces, 3 * width] -> [pieces, width]."""
        parts = packed.float().view(1, len(packed), 3, self.attention_heads, -1)
        query, key, value = parts.permute(2, 0, 3, 1, 4)  # each [1, attention head, piece, part]
        # In bfloat16 a kernel would be compiled for each length, which doubles the time.
        with torch.autocast(packed.device.type, enabled=False):
            attended = nn.functional.scaled_dot_product_attention(query, key, value)
        return attended[0].transpose(0, 1).flatten(1)


class Transformer(nn.Module):
    def __init__(self, sizes: TransformerSizes) -> None:
        super().__init__()
        self.input_norm = nn.LayerNorm(sizes.width, sizes.norm_epsilon)
        self.layers = nn.ModuleList(TransformerLayer(sizes) for _ in range(sizes.layers))

    @classmethod
    def with_weights(cls, sizes: TransformerSizes, weights: Mapping[str, Floats]) -> "Transformer":
        with torch.device("meta"):
            transformer = cls(sizes)
        tensors = {name: torch.from_numpy(array) for name, array in weights.items()}
        transformer.load_state_dict(tensors, assign=True)
        return transformer.requires_grad_(False)

    def forward(self, embedded: Tensor, lengths: Sequence[int]) -> list[Tensor]:
        """The sums of piece and position embeddings [pieces, width] -> each layer's output
        [pieces, width]."""
        outputs = [self.input_norm(embedded)]
        for layer in self.layers:
            outputs.append(layer(outputs[-1], lengths))
        return outputs[1:]

    @torch.no_grad()
    def predict(self, embedded: Floats, lengths: Sequence[int]) -> list[Floats]:
        """Each layer's output [pieces, width] for embedded pieces [pieces, width], from and to
        NumPy, on whichever device the weights are."""
        outputs = self(torch.from_numpy(embedded).to(self.input_norm.weight.device), lengths)
        return [output.numpy(force=True) for output in outputs]


def mean_by_word(states: Tensor, rows: Indices, counts: Indices) -> Tensor:
    """states [pieces, ...] -> [words, ...]. `rows` are the pieces that belong to words, and
    `counts` [words] says how many each word has."""
    pieces, sizes = (as_indices(indices, states.device) for indices in (rows, counts))
    owners = torch.repeat_interleave(sizes)
    sums = states.new_zeros(len(counts), *states.shape[1:])
    sums = sums.index_add(0, owners, states.index_select(0, pieces))
    return sums / sizes.view(-1, *[1] * (states.ndim - 1))
