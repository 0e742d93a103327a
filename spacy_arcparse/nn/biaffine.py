"""The baselines: the biaffine parser (LOC), and with sibling scores CRF2O (Zhang et al. 2020)."""

import torch
from torch import Tensor, nn

from .blocks import projection
from .layout import MASKED, Layout
from .scores import ArcScores


class _Biaffine(nn.Module):
    """Head and modifier projections of their own, and `n_out` biaffine forms between them."""

    def __init__(self, *, n_in: int, width: int, n_out: int, dropout: float) -> None:
        super().__init__()
        self.root = nn.Parameter(torch.randn(width) * 0.5)
        self.as_head = projection(n_in, width, dropout)
        self.as_modifier = projection(n_in, width, dropout)
        self.forms = nn.Linear(width, n_out * (width + 1))
        nn.init.zeros_(self.forms.weight)
        nn.init.zeros_(self.forms.bias)

    def forward(self, words: Tensor, layout: Layout) -> tuple[Tensor, Tensor]:
        """Heads [batch, head, width + 1], and the forms contracted: [words, width + 1, n_out]."""
        heads = nn.functional.pad(
            layout.pad_with_root(self.as_head(words), self.root), (0, 1), value=1
        )
        return heads, self.forms(self.as_modifier(words)).unflatten(
            1, (-1, heads.shape[2])
        ).transpose(1, 2)


class _SiblingScorer(nn.Module):
    def __init__(self, *, n_in: int, width: int, dropout: float) -> None:
        super().__init__()
        self.pairs = _Biaffine(n_in=n_in, width=width, n_out=width, dropout=dropout)
        self.as_sibling = projection(n_in, width, dropout)

    def forward(self, words: Tensor, layout: Layout) -> list[Tensor]:
        """For each sentence, [dependent, head, sibling], with the root at position 0 of all."""
        heads, modifiers = self.pairs(words, layout)
        sentences = zip(
            heads,
            modifiers.split(layout.lengths),
            self.as_sibling(words).split(layout.lengths),
            strict=True,
        )
        # One sentence at a time, since padding would cost its cube.
        return [
            nn.functional.pad(nodes[: len(forms) + 1] @ (forms @ siblings.T), (1, 0, 0, 0, 1, 0))
            for nodes, forms, siblings in sentences
        ]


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
        self.siblings = (
            _SiblingScorer(n_in=n_in, width=sibling_width, dropout=dropout)
            if sibling_width
            else None
        )

    def forward(self, words: Tensor, layout: Layout) -> ArcScores:
        """words [words, n_in]."""
        nodes, modifiers = self.arcs(words, layout)
        scores = layout.unpad(layout.pad(modifiers.squeeze(2)) @ nodes.transpose(1, 2))
        label_nodes, label_modifiers = self.labels(words, layout)
        return ArcScores(
            scores.masked_fill(layout.tensor(layout.illegal_heads()), MASKED),
            lambda heads: layout.select_heads(label_nodes, heads) @ label_modifiers,
            siblings=None if self.siblings is None else self.siblings(words, layout),
        )
