"""How pipes share an encoder.

A pipe always gets its word vectors by calling the `tok2vec` layer of its model. Where the config
has a listener there, and the component that it names runs one of our encoders, an EncoderLink takes
the listener's place. The link holds that component, so it goes wherever the pipe goes.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from spacy import registry
from spacy.language import Language
from spacy.pipeline.tok2vec import Tok2Vec, Tok2VecListener
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ..doc.tokens import Tokens
from ..errors import PipelineError
from .registration import is_our_encoder
from .vectors import DocVectors, cache_of

MISSING_ENCODER = (
    "This pipe got no word vectors from the encoder that it was trained with. Keep that component "
    "(tok2vec or transformer) in the pipeline and run it first; to skip a pipe, disable it rather "
    "than exclude it. If the pipe was sourced, source the encoder too."
)
_Backprop = Callable[[list[Floats2d]], Any]


class _Offer(NamedTuple):
    """What an encoder component sends to its listeners in a training step."""

    batch_id: int
    vectors: list[Floats2d]
    backprop: _Backprop


class EncoderLink(Tok2VecListener):
    """A listener that holds its encoder component.

    In a pipeline that trains the encoder, the link listens as spaCy's listeners do. Anywhere else
    it takes the cached vectors or runs the encoder itself, and the encoder stays frozen.
    """

    def __init__(self, component: Tok2Vec | None) -> None:
        """A link without a component stands for a missing encoder, and raises when it is called."""
        Model.__init__(self, Tok2VecListener.name, _forward, dims={"nO": None})
        self.component = component
        self.offers: dict[bool, _Offer] = {}  # by whether they come from our component

    @property
    def upstream_name(self) -> str:
        """The component's present name, which changes if it is sourced under another."""
        return self.component.name if self.component else "*"

    def receive(self, batch_id: int, outputs: list[Floats2d], backprop: _Backprop) -> None:
        sender = outputs.encoder if isinstance(outputs, DocVectors) else None
        is_ours = self.component is not None and sender is self.component.model
        self.offers[is_ours] = _Offer(batch_id, outputs, backprop)

    def vectors_of(self, tokens: Tokens) -> list[Floats2d]:
        """The encoder's prediction for a batch, from its cache if the Docs' words are there."""
        if self.component is None:
            raise PipelineError(MISSING_ENCODER)
        encoder = self.component.model
        return cache_of(encoder).get(tokens) or encoder.predict(tokens.docs)

    def __getstate__(self) -> Any:
        attributes, slots = super().__getstate__()
        return attributes | {"offers": {}}, slots


def _forward(link: EncoderLink, docs: list[Doc], is_train: bool) -> tuple[Any, _Backprop]:
    if link.component is None:
        raise PipelineError(MISSING_ENCODER)
    offers, link.offers = link.offers, {}
    batch_id = link.get_batch_id(docs) if is_train and offers else None
    offers = {is_ours: offer for is_ours, offer in offers.items() if offer.batch_id == batch_id}

    def backprop(d_vectors: list[Floats2d]) -> list[Doc]:
        for is_ours, offer in offers.items():
            # Another encoder of the same name also waits for this listener before it learns.
            offer.backprop(d_vectors if is_ours else [0 * vectors for vectors in offer.vectors])
        return []

    if True in offers:
        return offers[True].vectors, backprop
    return (link.vectors_of(Tokens(docs)) if docs else []), backprop


def link_of(model: Model) -> EncoderLink | None:
    layer = model.get_ref("tok2vec")
    return layer if isinstance(layer, EncoderLink) else None


def listens(model: Model) -> bool:
    return isinstance(model.get_ref("tok2vec"), Tok2VecListener)


def set_link(model: Model, link: EncoderLink) -> None:
    listener = model.get_ref("tok2vec")
    if listener.has_dim("nO"):
        link.set_dim("nO", listener.get_dim("nO"))
    model.replace_node(listener, link)


def our_encoders(nlp: Language) -> list[str]:
    """The names of the components that run one of our encoders."""
    return [
        name
        for name, pipe in nlp.components
        if isinstance(pipe, Tok2Vec) and is_our_encoder(pipe.model)
    ]


def link_upstream(model: Model, nlp: Language) -> None:
    """If the model listens to one of our encoders in this pipeline, give it a link instead."""
    if listens(model):
        upstream = model.get_ref("tok2vec").upstream_name
        if names := [name for name in our_encoders(nlp) if upstream in (name, "*")]:
            set_link(model, EncoderLink(nlp.get_pipe(names[-1])))


@registry.architectures("spacy_arcparse.EncoderListener.v1")
def build_encoder_listener(upstream: str = "*") -> Tok2VecListener:
    """A listener without a width, for an encoder whose width is known only once it is loaded."""
    return Tok2VecListener(upstream, None)


def size_listeners(encoder: Tok2Vec) -> None:
    """Load the encoder's model, and give its width to the listeners that have none."""
    for listener in encoder.listeners:
        if not listener.has_dim("nO"):
            if not encoder.model.has_dim("nO"):
                encoder.model.initialize()
            listener.set_dim("nO", encoder.model.get_dim("nO"))
