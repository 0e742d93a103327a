"""Shipped weights for a pipe that is added to a pipeline with its default model."""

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
_USUAL = [
    "spacy_arcparse.FastEncoder.v1",
    "spacy_arcparse.TagClassifier.v1",
    "spacy_arcparse.ArcVectors.v2",
    "spacy_arcparse.FourTreeLabeller.v1",
]
_OPTIONS = ("boundary_threshold", "layout", "valid_ud")


def with_shipped_weights(
    pipe: HeadPipe, factory: str, nlp: Language, pretrained: str | None, *, is_usual: bool = True
) -> HeadPipe:
    """The pipe with the `pretrained` weights, or if all is as by default, with its language's."""
    pretrained = None if pretrained is None else listed_name(pretrained)
    if pretrained or (is_usual and _is_default(pipe.model)):
        encoders = [encoder for _, other in nlp.components if (encoder := encoder_in(other))]
        name = pretrained or _name_in_use(nlp, encoders)
        pipe.why_untrained = _why_none(factory, name)
        if not pipe.why_untrained:
            pipe.take_weights(_weights(factory, name, encoders))
    return pipe


def _weights(factory: str, name: str, encoders: list[Tok2Vec]) -> Weights:
    """They are linked to one of the pipeline's `encoders`, if that is the very same."""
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
    """That of an earlier pipe, so that one encoder serves all, and else the language's.

    The encoder tells which of the two it is, since a stored pipe may call either `de`.
    """
    name = nlp.lang
    for _, pipe in nlp.components:
        if isinstance(pipe, HeadPipe) and ORIGIN in pipe.cfg:
            name = Origin(**pipe.cfg[ORIGIN]).name
            encoders = list(filter(None, [encoder_in(pipe)]))
    kinds = (_config(encoder.model)["@architectures"] for encoder in encoders)
    is_accurate = name in NAMES and any("FrozenTransformer" in kind for kind in kinds)
    return listed_name(most_accurate(name)) if is_accurate else name


def _why_none(factory: str, name: str) -> str | None:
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
    """Whether it and its encoder are our usual architectures, with nothing set."""
    if not (settings := dict(_config(model))):
        return False
    name = settings.pop("@architectures")
    parameters = inspect.signature(spacy.registry.architectures.get(name)).parameters
    return name in _USUAL and all(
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
