"""The parser's registered architectures. Each checks its settings and names a scorer of arcs in
nn/, which is not imported until the network is needed in PyTorch."""

from typing import Any

from spacy import registry

from ...encoders.fast import build_fast_encoder
from ...encoders.registration import remembered_architecture
from ...encoders.vectors import Encoder
from ...runtime.network import Network
from ..head import Head, build_head, require_at_least


@remembered_architecture("spacy_arcparse.ArcVectors.v2")
def build_neighbour_arc_vectors(
    tok2vec: Encoder | None = None,
    projection_width: int = 192,
    arc_width: int = 96,
    kept_heads: int = 4,
    kept_in_prediction: int = 2,
    layers: int = 2,
    dropout: float = 0.1,
    projection_dropout: float = 0.1,
    upos_width: int = 0,
) -> Head:
    """The default parser, which refines a vector for each of a word's likeliest arcs. Each of a
    layer's four attention heads reads one kind of neighbouring arc."""
    require_at_least(1, projection_width=projection_width, arc_width=arc_width)
    require_at_least(1, kept_heads=kept_heads, kept_in_prediction=kept_in_prediction)
    require_at_least(0, layers=layers)
    return build_parser(
        tok2vec,
        "neighbours",
        upos_width,
        projection_width=projection_width,
        arc_width=arc_width,
        kept_heads=kept_heads,
        kept_in_prediction=kept_in_prediction,
        layers=layers,
        dropout=dropout,
        projection_dropout=projection_dropout,
    )


@remembered_architecture("spacy_arcparse.ArcVectors.v1")
def build_arc_vectors(
    tok2vec: Encoder | None = None,
    projection_width: int = 128,
    arc_width: int = 64,
    diagonal: bool = True,
    kept_heads: int = 4,
    kept_in_prediction: int | None = None,
    layers: int = 1,
    attention_heads: int = 2,
    dropout: float = 0.1,
    projection_dropout: float = 0.1,
    distances: bool = True,
    score_all: bool = False,
    gumbel_noise: bool = False,
    straight_through: bool = False,
    upos_width: int = 0,
) -> Head:
    """Arc vectors in their published form, with attention over all the arcs that the filter
    keeps."""
    kept_in_prediction = kept_heads if kept_in_prediction is None else kept_in_prediction
    require_at_least(
        1,
        projection_width=projection_width,
        arc_width=arc_width,
        kept_heads=kept_heads,
        kept_in_prediction=kept_in_prediction,
        attention_heads=attention_heads,
    )
    require_at_least(0, layers=layers)
    return build_parser(
        tok2vec,
        "arc_vectors",
        upos_width,
        projection_width=projection_width,
        arc_width=arc_width,
        diagonal=diagonal,
        kept_heads=kept_heads,
        kept_in_prediction=kept_in_prediction,
        layers=layers,
        attention_heads=attention_heads,
        dropout=dropout,
        projection_dropout=projection_dropout,
        distances=distances,
        score_all=score_all,
        gumbel_noise=gumbel_noise,
        straight_through=straight_through,
    )


@registry.architectures("spacy_arcparse.LOC.v1")
def build_loc(
    tok2vec: Encoder | None = None,
    arc_width: int = 256,
    label_width: int = 64,
    dropout: float = 0.15,
    upos_width: int = 0,
) -> Head:
    """The usual biaffine parser, which scores each arc by itself."""
    require_at_least(1, arc_width=arc_width, label_width=label_width)
    return build_parser(
        tok2vec,
        "biaffine",
        upos_width,
        arc_width=arc_width,
        label_width=label_width,
        dropout=dropout,
    )


@registry.architectures("spacy_arcparse.CRF2O.v1")
def build_crf2o(
    tok2vec: Encoder | None = None,
    arc_width: int = 256,
    label_width: int = 64,
    sibling_width: int = 32,
    dropout: float = 0.15,
    upos_width: int = 0,
) -> Head:
    """The second-order biaffine parser, which also scores pairs of adjacent siblings."""
    require_at_least(1, arc_width=arc_width, label_width=label_width, sibling_width=sibling_width)
    return build_parser(
        tok2vec,
        "biaffine",
        upos_width,
        arc_width=arc_width,
        label_width=label_width,
        sibling_width=sibling_width,
        dropout=dropout,
    )


def build_parser(tok2vec: Encoder | None, scorer: str, upos_width: int, **settings: Any) -> Head:
    """A parser's model with the arc scorer of this name, which takes the `settings`.

    A config that names an architecture loses the default config's encoder, so a fast encoder is
    supplied here if `tok2vec` is None.
    """
    require_at_least(0, upos_width=upos_width)
    network = Network("nn.parser.ParserNetwork", scorer=scorer, upos_width=upos_width, **settings)
    return build_head("arc_parser", tok2vec or build_fast_encoder(), network)
