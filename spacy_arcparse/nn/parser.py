"""All that the parser learns: an arc scorer, sentence boundaries, and optionally tag embeddings."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from .blocks import UPOS_IDS, BiLSTM, activate, classifier, residual_lstms
from .layout import Layout
from .scores import ArcScores
from .steps import Index, rows_of, step

_BOUNDARY_WIDTH = 32
# A few features stand against hundreds of channels, and would else be learned too slowly.
_LAYOUT_GAIN = 8


class ParserNetwork(nn.Module):
    def __init__(
        self,
        *,
        make_scorer: Callable[..., nn.Module],
        n_in: int,
        n_labels: int,
        upos_width: int,
        n_layout: int = 0,
        finds_sentences: bool = True,
    ) -> None:
        super().__init__()
        self.upos = nn.Embedding(UPOS_IDS, upos_width) if upos_width else None
        self.scorer = make_scorer(n_in=n_in + upos_width, n_labels=n_labels)
        if finds_sentences:
            self.boundaries = classifier(2 * n_in, _BOUNDARY_WIDTH, 2, dropout=0.0)
        self.layout = nn.Linear(n_layout, _BOUNDARY_WIDTH, bias=False) if n_layout else None
        if self.layout is not None:
            nn.init.zeros_(self.layout.weight)  # a feature that training never shows says nothing

    def with_tags(self, words: Tensor, upos: Tensor) -> Tensor:
        """words [words, n_in], upos [words] -> the scorer's input."""
        return words if self.upos is None else torch.cat([words, self.upos(upos)], dim=1)

    @step
    def score_boundaries(
        self, vectors: Tensor, before: Index, after: Index, layout: Index | None
    ) -> Tensor:
        """vectors [tokens, n_in], neighbours [pairs] each, layout [pairs, n_layout] -> logits
        [pairs, 2]: none, boundary."""
        first: Any
        first, _, _, last = self.boundaries
        # Each side is projected before the rows are gathered, which spares large copies.
        of_left, of_right = first.weight.chunk(2, dim=1)
        left = nn.functional.linear(vectors, of_left, first.bias)
        hidden = rows_of(left, before) + rows_of(nn.functional.linear(vectors, of_right), after)
        if self.layout is not None:
            hidden = hidden + self.layout(layout) * _LAYOUT_GAIN
        return last(activate(hidden))


class RereadingScorer(nn.Module):
    """An arc scorer above residual BiLSTMs, which read each sentence once more."""

    def __init__(
        self,
        *,
        make_scorer: Callable[..., nn.Module],
        n_in: int,
        n_labels: int,
        depth: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.dropout = dropout
        self.norms = nn.ModuleList(nn.LayerNorm(n_in) for _ in range(depth + 1))
        self.lstms = nn.ModuleList(BiLSTM(n_in=n_in, n_out=n_in) for _ in range(depth))
        self.scorer = make_scorer(n_in=n_in, n_labels=n_labels)

    def forward(self, words: Tensor, layout: Layout) -> ArcScores:
        """words [words, n_in]."""
        dropout = self.dropout if self.training else 0.0
        return self.scorer(residual_lstms(words, self.norms, self.lstms, layout, dropout), layout)
