"""The baselines: the biaffine parser (LOC), and with sibling scores CRF2O (Zhang et al. 2020)."""

import torch
from torch import Tensor, nn

from ..arrays import MASKED
from ..runtime.layout import ArcIndex
from .blocks import pad, projection, rows_of, unpad


class _Biaffine(nn.Module):
    """Head and modifier projections of their own, and `n_out` biaffine forms between them."""

    def __init__(self, *, n_in: int, width: int, n_out: int, dropout: float) -> None:
        super().__init__()
        self.shape = n_out, width + 1
        self.root = nn.Parameter(torch.randn(width) * 0.5)
        self.as_head = projection(n_in, width, dropout)
        self.as_modifier = projection(n_in, width, dropout)
        self.forms = nn.Linear(width, n_out * (width + 1))
        nn.init.zeros_(self.forms.weight)
        nn.init.zeros_(self.forms.bias)

    def forward(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """The nodes [1 + words, width + 1], and the forms contracted: [words, n_out, width + 1]."""
        nodes = torch.cat([self.root[None], self.as_head(words)])
        nodes = torch.cat([nodes, torch.ones_like(nodes[:, :1])], dim=1)
        return nodes, self.forms(self.as_modifier(words)).view(-1, *self.shape)


class _SiblingScorer(nn.Module):
    def __init__(self, *, n_in: int, width: int, dropout: float) -> None:
        super().__init__()
        self.pairs = _Biaffine(n_in=n_in, width=width, n_out=width, dropout=dropout)
        self.as_sibling = projection(n_in, width, dropout)

    def forward(self, words: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The factors of the sibling scores: heads [1 + words, width + 1], dependents
        [words, width + 1, width] and siblings [words, width].

        The caller multiplies them sentence by sentence, since the cost of padding would be cubed.
        """
        nodes, forms = self.pairs(words)
        return nodes, forms.transpose(1, 2), self.as_sibling(words)


class BiaffineScorer(nn.Module):
    def __init__(
        self,
        *,
        n_in: int,
        n_labels: int,
        arc_width: int,
        label_width: int,
        dropout: float,
        sibling_width: int = 0,
    ) -> None:
        super().__init__()
        self.arcs = _Biaffine(n_in=n_in, width=arc_width, n_out=1, dropout=dropout)
        self.labels = _Biaffine(n_in=n_in, width=label_width, n_out=n_labels, dropout=dropout)
        if sibling_width:
            self.siblings = _SiblingScorer(n_in=n_in, width=sibling_width, dropout=dropout)

    def forward(self, words: Tensor, index: ArcIndex) -> tuple[Tensor, ...]:
        """words [words, n_in] -> the scores [words, head] twice, since there is no filter, and then
        the state that `label` takes."""
        nodes, forms = self.arcs(words)
        padded = pad(forms[:, 0], index.padding) @ rows_of(nodes, index.node_slots).transpose(1, 2)
        scores = unpad(padded, index.padding).masked_fill(index.illegal, MASKED)
        return scores, scores, *self.labels(words)

    def label(self, heads: Tensor, index: ArcIndex, nodes: Tensor, forms: Tensor) -> Tensor:
        """heads [words, choices] and the state from `forward` -> logits
        [words, choices, labels]."""
        return rows_of(nodes, index.nodes.gather(1, heads)) @ forms.transpose(1, 2)
