"""A listener without a width, for an encoder whose width is known only once it is loaded."""

from spacy import registry
from spacy.pipeline.tok2vec import Tok2Vec, Tok2VecListener


@registry.architectures("spacy_arcparse.EncoderListener.v1")
def build_encoder_listener(upstream: str = "*") -> Tok2VecListener:
    return Tok2VecListener(upstream, None)


def size_listeners(encoder: Tok2Vec) -> None:
    """Load the encoder's model, and give its width to the listeners that have none."""
    for listener in encoder.listeners:
        if not listener.has_dim("nO"):
            if not encoder.model.has_dim("nO"):
                encoder.model.initialize()
            listener.set_dim("nO", encoder.model.get_dim("nO"))
