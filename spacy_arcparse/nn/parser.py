"""All that the parser learns: an arc scorer, sentence boundaries, and optionally tag embeddings."""

from typing import Any

import torch
from torch import Tensor, nn

from ..runtime.layout import UPOS_IDS, ArcIndex
from .arc_vectors import ArcVectorScorer
from .biaffine import BiaffineScorer
from .blocks import BiLSTM, classifier, residual_lstms, rows_of
from .neighbour_scorer import NeighbourScorer

_SCORERS = {
    "arc_vectors": ArcVectorScorer,
    "biaffine": BiaffineScorer,
    "neighbours": NeighbourScorer,
}
_BOUNDARY_WIDTH = 32  # of the hidden layer that finds sentence boundaries
# The few features of the text's layout compete with hundreds of channels of word vectors, and
# without this gain they would be learned too slowly.
_LAYOUT_GAIN = 8


class ParserNetwork(nn.Module):
    """The parser calls the public methods by name, through `Network.run`. A method gets an ONNX
    model only if `export.samples` has a call of it."""

    def __init__(
        self,
        *,
        scorer: str,
        n_in: int,
        upos_width: int,
        rereadings: int = 0,
        n_layout: int = 0,
        finds_sentences: bool = True,
        **settings: Any,
    ) -> None:
        """`rereadings` is the number of BiLSTM layers below the scorer. `n_layout` counts the
        features of the text's layout at a gap between words. The other `settings` are the scorer's.
        """
        super().__init__()
        self.upos = nn.Embedding(UPOS_IDS, upos_width) if upos_width else None
        self.scorer: Any = _SCORERS[scorer](n_in=n_in + upos_width, **settings)
        if rereadings:
            self.scorer = RereadingScorer(
                self.scorer, width=n_in, depth=rereadings, dropout=settings["dropout"]
            )
        self.boundaries = (
            classifier(2 * n_in, _BOUNDARY_WIDTH, 2, dropout=0.0) if finds_sentences else None
        )
        self.layout = nn.Linear(n_layout, _BOUNDARY_WIDTH, bias=False) if n_layout else None
        if self.layout is not None:
            nn.init.zeros_(self.layout.weight)  # a feature that training never shows says nothing

    def score_boundaries(
        self, vectors: Tensor, before: Tensor, after: Tensor, layout: Tensor
    ) -> Tensor:
        """Score a sentence boundary between pairs of words: logits [pairs, 2] for none and for one.

        `before` and `after` [pairs] are rows of `vectors` [tokens, n_in]. `layout`
        [pairs, n_layout] has the features of the text's layout at each gap.
        """
        layers: Any = self.boundaries
        first, activation, _, last = layers
        # Each side is projected before the rows are gathered, which spares large copies.
        n_in = first.in_features // 2
        left = nn.functional.linear(vectors, first.weight[:, :n_in], first.bias)
        right = nn.functional.linear(vectors, first.weight[:, n_in:])
        hidden = rows_of(left, before) + rows_of(right, after)
        if self.layout is not None:
            hidden = hidden + self.layout(layout) * _LAYOUT_GAIN
        return last(activation(hidden))

    def score_arcs(self, words: Tensor, upos: Tensor, index: ArcIndex) -> tuple[Tensor, ...]:
        """words [words, n_in], upos [words] -> the scores and the filter's, [words, head] each,
        and then the state that `label_arcs` reads. A scorer without a filter repeats its scores."""
        return self.scorer(self._with_tags(words, upos), index)

    def label_arcs(self, heads: Tensor, index: ArcIndex, state: tuple[Tensor, ...]) -> Tensor:
        """heads [words, choices] -> logits [words, choices, labels]."""
        return self.scorer.label(heads, index, *state)

    def read_siblings(self, words: Tensor, upos: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The factors of a second-order scorer's sibling scores."""
        return self.scorer.siblings(self._with_tags(words, upos))

    def _with_tags(self, words: Tensor, upos: Tensor) -> Tensor:
        return words if self.upos is None else torch.cat([words, self.upos(upos)], dim=1)


class RereadingScorer(nn.Module):
    """An arc scorer above residual BiLSTMs, which read each sentence once more."""

    def __init__(self, scorer: nn.Module, *, width: int, depth: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(depth + 1))
        self.lstms = nn.ModuleList(BiLSTM(n_in=width, n_out=width) for _ in range(depth))
        self.scorer: Any = scorer

    def forward(self, words: Tensor, index: ArcIndex) -> tuple[Tensor, ...]:
        dropout = self.dropout if self.training else 0.0
        words = residual_lstms(words, self.norms, self.lstms, index.padding, dropout)
        return self.scorer(words, index)

    def label(self, *arguments: Any) -> Tensor:
        return self.scorer.label(*arguments)
