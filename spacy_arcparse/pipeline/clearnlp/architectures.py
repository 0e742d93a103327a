"""The registered architecture of a parser on an encoder that was trained for another."""

from spacy import registry

from ...encoders.vectors import Encoder
from ..head import Head, require_at_least
from ..parser.architectures import build_parser

_DROPOUT = 0.1  # the default of `ArcVectors.v1`


@registry.architectures("spacy_arcparse.RereadingArcVectors.v1")
def build_rereading_arc_vectors(
    tok2vec: Encoder, depth: int = 1, projection_width: int = 128, arc_width: int = 64
) -> Head:
    """Arc vectors above `depth` BiLSTM layers of its own, for an encoder that stays frozen."""
    require_at_least(1, depth=depth, projection_width=projection_width, arc_width=arc_width)
    return build_parser(
        tok2vec,
        "arc_vectors",
        upos_width=0,
        rereadings=depth,
        projection_width=projection_width,
        arc_width=arc_width,
        diagonal=True,
        kept_heads=4,
        kept_in_prediction=4,
        layers=1,
        attention_heads=2,
        dropout=_DROPOUT,
        projection_dropout=_DROPOUT,
        distances=True,
        score_all=False,
        gumbel_noise=False,
        straight_through=False,
    )
