"""The splitter's registered architecture."""

from ...encoders.registration import remembered_architecture
from ...encoders.vectors import Encoder
from ...runtime.network import Network
from ..head import Head, build_head, require_at_least

DEFAULT_ROUNDS = 3


@remembered_architecture("spacy_arcparse.FourTreeLabeller.v1")
def build_four_tree_labeller(
    tok2vec: Encoder,
    width: int = 64,
    rounds: int = DEFAULT_ROUNDS,
    dropout: float = 0.1,
    separate: bool = False,
) -> Head:
    """The labeller of either split.

    `rounds` is for the `full` split, and says how often words mix their states along the basic
    tree. `separate` is for the `paper` split, and gives each tree its own quarter of the encoder's
    output.
    """
    require_at_least(1, width=width)
    require_at_least(0, rounds=rounds)
    network = Network(
        "nn.tree_labeller.make_labeller",
        width=width,
        rounds=rounds,
        dropout=dropout,
        separate=separate,
    )
    return build_head("four_tree_labeller", tok2vec, network)
