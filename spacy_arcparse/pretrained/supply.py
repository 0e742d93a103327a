"""Shipped weights for a pipe that is added to a pipeline with its default model.

This is why `nlp.add_pipe("arc_parser")` parses at once. The pipe's factory calls
`with_shipped_weights`, which loads the shipped pipeline and takes the pipe's model from it. Pipes
that are added one by one share a single encoder.
"""

import inspect
from typing import Any

import spacy
from spacy.language import Language
from spacy.pipeline import Tok2Vec
from thinc.api import Model

from ..encoders.saving import encoder_in
from ..encoders.sharing import EncoderLink, set_link
from ..pipeline.base import HeadPipe
from ..pipeline.shipped import ORIGIN, Origin, Weights
from ..runtime.network import Network
from .catalogue import CLEARNLP, NAMES, listed_name, most_accurate, why_unknown
from .loading import load_shipped

_ENCODER = "tok2vec"
_PIPES = ("treebank_tagger", "arc_parser", "eud_tree_splitter")
# The architectures in the factories' default configs.
_USUAL_ARCHITECTURES = [
    "spacy_arcparse.FastEncoder.v1",
    "spacy_arcparse.TagClassifier.v1",
    "spacy_arcparse.ArcVectors.v2",
    "spacy_arcparse.FourTreeLabeller.v1",
]
# These settings of a shipped pipe go along with its weights.
_OPTIONS = ("boundary_threshold", "layout", "valid_ud")


def with_shipped_weights(
    pipe: HeadPipe, factory: str, nlp: Language, pretrained: str | None, *, is_usual: bool = True
) -> HeadPipe:
    """The pipe, with the weights of the `pretrained` pipeline or else those of its language.

    Without `pretrained`, it gets weights only if its model is the default one and `is_usual` says
    that its other settings fit them. If no shipped weights exist, the pipe keeps the reason in
    `why_untrained`, to be raised if it is used untrained.
    """
    pretrained = None if pretrained is None else listed_name(pretrained)
    if pretrained or (is_usual and _is_default(pipe.model)):
        encoders = [encoder for _, other in nlp.components if (encoder := encoder_in(other))]
        name = pretrained or _name_in_use(nlp, encoders)
        pipe.why_untrained = _why_no_weights(factory, name)
        if not pipe.why_untrained:
            pipe.take_weights(_weights(factory, name, encoders))
    return pipe


def _weights(factory: str, name: str, encoders: list[Tok2Vec]) -> Weights:
    """The pipe's weights from the shipped pipeline of this name, linked to their encoder.

    If one of the `encoders` that the user's pipeline has is the same, the link goes to that one.
    """
    source = load_shipped(name, exclude=["tokenizer", *set(_PIPES) - {factory}])
    encoder = source.get_pipe(_ENCODER)
    encoder.name = f"{name}_encoder"  # no other component may take its listeners
    encoder = next((own for own in encoders if _are_alike(own.model, encoder.model)), encoder)
    if factory not in _PIPES:
        source = spacy.load(CLEARNLP / name, exclude=["tokenizer"])
    pipe, settings = source.get_pipe(factory), source.config.interpolate()["components"][factory]
    options = {key: settings[key] for key in _OPTIONS if settings.get(key) is not None}
    set_link(pipe.model, EncoderLink(encoder))
    origin = Origin(name, dict(settings["model"]), options)
    return Weights(pipe.model, pipe.cfg | {ORIGIN: origin._asdict()})


def _name_in_use(nlp: Language, encoders: list[Tok2Vec]) -> str:
    """The shipped pipeline to take weights from, when the user has named none.

    It is the one that an earlier pipe came from, so that one encoder serves all, or else the
    language's. The kind of encoder decides between fast and accurate, because a stored pipe may
    call either of them `de`.
    """
    name = nlp.lang
    for _, pipe in nlp.components:
        if isinstance(pipe, HeadPipe) and ORIGIN in pipe.cfg:
            name = Origin(**pipe.cfg[ORIGIN]).name
            encoders = list(filter(None, [encoder_in(pipe)]))
    kinds = (_config(encoder.model)["@architectures"] for encoder in encoders)
    is_accurate = name in NAMES and any("FrozenTransformer" in kind for kind in kinds)
    return listed_name(most_accurate(name)) if is_accurate else name


def _why_no_weights(factory: str, name: str) -> str | None:
    if factory not in _PIPES and not (name in NAMES and (CLEARNLP / name).is_dir()):
        return f'{factory} has weights for "en" and "en_accurate", not for {name!r}.'
    if name not in NAMES:
        return (
            f"The model is not trained, and {why_unknown(name)}. Choose weights with "
            'config={"pretrained": NAME}, or call nlp.initialize with examples and train it.'
        )
    return None


def _config(model: Model) -> dict[str, Any]:
    return model.attrs.get("config", {})


def _is_default(model: Model) -> bool:
    """Whether the model and its encoder are our usual architectures, with default settings."""
    if not (settings := dict(_config(model))):
        return False
    name = settings.pop("@architectures")
    parameters = inspect.signature(spacy.registry.architectures.get(name)).parameters
    return name in _USUAL_ARCHITECTURES and all(
        _is_default(value) if isinstance(value, Model) else value == parameters[key].default
        for key, value in settings.items()
    )


def _are_alike(own: Model, shipped: Model) -> bool:
    """Whether two encoders have the same weights, and read text as that of the same treebank."""
    network = own.shims[0]
    if not (isinstance(network, Network) and network.is_built):
        return False
    is_same_language = _config(own).get("treebank") == _config(shipped).get("treebank")
    return is_same_language and network.checksum() == shipped.shims[0].checksum()
