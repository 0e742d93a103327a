"""Shipped weights for a pipe that is added to a pipeline and run without training."""

import inspect
import zlib
from typing import Any
from weakref import WeakValueDictionary

import spacy
from spacy.language import Language
from spacy.pipeline import Tok2Vec
from thinc.api import Model

from ..encoders.saving import encoder_in
from ..encoders.sharing import EncoderLink, set_link
from ..errors import InputError, PipelineError
from ..pipeline.base import HeadPipe
from ..pipeline.shipped import ORIGIN, Origin, Weights
from ..runtime.shim import SizedShim
from .catalogue import ACCURATE, CLEARNLP, NAMES, why_unknown
from .loading import load

_ENCODER = "tok2vec"
_PIPES = ("treebank_tagger", "arc_parser", "eud_tree_splitter")
_USUAL = [
    f"spacy_arcparse.{name}.v1"
    for name in ("FastEncoder", "TagClassifier", "ArcVectors", "FourTreeLabeller")
]
_OPTIONS = ("boundary_threshold", "layout", "valid_ud")
# A link never trains its encoder, so all pipes in this process can share one of each name.
_ENCODERS: WeakValueDictionary[str, Tok2Vec] = WeakValueDictionary()


def offer_weights(
    pipe: HeadPipe, factory: str, nlp: Language, pretrained: str | None, *, is_usual: bool = True
) -> HeadPipe:
    """Let the pipe take the `pretrained` weights, or if all is as by default, its language's."""
    if pretrained is not None and pretrained not in NAMES:
        raise InputError(why_unknown(pretrained))
    if pretrained or (is_usual and _is_default(pipe.model)):
        pipe.supplier = _Supplier(factory, nlp, pretrained)
    return pipe


class _Supplier:
    def __init__(self, factory: str, nlp: Language, pretrained: str | None) -> None:
        pipes = [pipe for _, pipe in nlp.components]
        self._factory = factory
        self._encoders = [found for found in map(encoder_in, pipes) if isinstance(found, Tok2Vec)]
        self.name = pretrained or self._name_in_use(pipes, nlp.lang)

    def has_weights(self) -> bool:
        return self.name in NAMES and (self._factory in _PIPES or (CLEARNLP / self.name).is_dir())

    def weights(self) -> Weights:
        if not self.has_weights():
            raise PipelineError(self._why_none())
        source = load(self.name, exclude=["tokenizer", *set(_PIPES) - {self._factory}])
        encoder = self._shared(source.get_pipe(_ENCODER))
        if self._factory not in _PIPES:
            source = spacy.load(CLEARNLP / self.name, exclude=["tokenizer"])
        pipe, config = source.get_pipe(self._factory), source.config.interpolate()
        settings = config["components"][self._factory]
        options = {name: settings[name] for name in _OPTIONS if settings.get(name) is not None}
        set_link(pipe.model, EncoderLink(encoder))
        origin = Origin(self.name, dict(settings["model"]), options)
        return Weights(pipe.model, pipe.cfg | {ORIGIN: origin._asdict()})

    def _name_in_use(self, pipes: list[Any], language: str) -> str:
        """That of an earlier pipe, so that one encoder serves all."""
        for pipe in reversed(pipes):
            if isinstance(pipe, HeadPipe) and ORIGIN in pipe.cfg:
                return Origin(**pipe.cfg[ORIGIN]).name
            if (
                isinstance(supplier := getattr(pipe, "supplier", None), _Supplier)
                and not pipe.is_built
            ):
                return supplier.name
        kinds = (_config(encoder.model).get("@architectures", "") for encoder in self._encoders)
        is_accurate = language == "en" and any("FrozenTransformer" in kind for kind in kinds)
        return ACCURATE if is_accurate else language

    def _shared(self, encoder: Tok2Vec) -> Tok2Vec:
        """The pipeline's own, if it has this very encoder."""
        wanted = _fingerprint(encoder.model)
        own = next((other for other in self._encoders if _fingerprint(other.model) == wanted), None)
        if own is not None:
            return own
        encoder.name = f"{self.name}_encoder"  # no other component may take its listeners
        return _ENCODERS.setdefault(self.name, encoder)

    def _why_none(self) -> str:
        if self._factory not in _PIPES:
            return f'{self._factory} has weights for "en" and "{ACCURATE}", not for {self.name!r}.'
        return (
            f"The model is not trained, and {why_unknown(self.name)}. Choose weights with "
            'config={"pretrained": NAME}, or call nlp.initialize with examples and train it.'
        )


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


def _fingerprint(encoder: Model) -> tuple[int, str | None] | None:
    """Any training changes the biases and gains, and compression does not in half precision."""
    if not (encoder.shims and isinstance(shim := encoder.shims[0], SizedShim) and shim.is_built):
        return None
    vectors = (weights for weights in shim._model.parameters() if weights.ndim == 1)
    content = b"".join(vector.half().numpy(force=True).tobytes() for vector in vectors)
    return zlib.crc32(content), _config(encoder).get("treebank")
