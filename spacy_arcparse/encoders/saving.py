"""Saving and loading a pipe's link to its encoder, so that a pipeline stores each encoder once.

A pipe saves either the name of an earlier component that stores the encoder, or the encoder itself.
A sourced pipe is in two pipelines, and is not told which of them is saving it. So it names another
component only if that component has the encoder in both.
"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import Any, NamedTuple

from spacy import registry
from spacy.language import Language
from spacy.pipeline import Tok2Vec, TrainablePipe
from thinc.api import Model

from .registration import is_our_encoder
from .sharing import MISSING_ENCODER, EncoderLink, link_of, listens, our_encoders, set_link

# The saved link is this attribute of the pipe's model, which Thinc stores with the model.
_ATTRIBUTE = "shared_encoder"


class _SavedLink(NamedTuple):
    holder: str | None  # the component that stores the encoder, if that is known
    config: dict[str, Any] | None = None  # the encoder's, if the holder is the pipe itself
    weights: bytes | None = None  # the encoder's, if the holder is the pipe itself


@contextmanager
def link_saved(pipe: TrainablePipe, pipelines: Sequence[Language]) -> Iterator[None]:
    """While this lasts, the pipe's model says where its encoder is, or carries it."""
    if link := link_of(pipe.model):
        pipe.model.attrs[_ATTRIBUTE] = _describe(link, pipe, pipelines)._asdict()
    try:
        yield
    finally:
        pipe.model.attrs.pop(_ATTRIBUTE, None)


def restore_link(pipe: TrainablePipe, nlp: Language | None) -> None:
    """Link a pipe that has just been loaded to the encoder that it was saved with."""
    stored = pipe.model.attrs.pop(_ATTRIBUTE, None)
    # Format 1 said only whether the encoder was one of ours.
    had_our_encoder = pipe.cfg.pop("has_our_encoder", False)
    if not listens(pipe.model) or not (stored or had_our_encoder):
        return
    saved, link = _SavedLink(**stored) if stored else _SavedLink(None), link_of(pipe.model)
    earlier = _earlier_encoders(pipe, nlp) if nlp else {}
    if saved.weights is not None:
        link = EncoderLink(_carried_encoder(saved, pipe, earlier))
    elif nlp and saved.holder:
        link = EncoderLink(earlier[saved.holder]) if saved.holder in earlier else None
    elif nlp and not link and (names := our_encoders(nlp)):
        link = EncoderLink(nlp.get_pipe(names[-1]))  # it was sourced under another name
    if link is None:
        warnings.warn(f"{pipe.name} cannot run. {MISSING_ENCODER}", stacklevel=1)
    set_link(pipe.model, link or EncoderLink(None))


def encoder_in(component: object) -> Tok2Vec | None:
    """The component itself if it runs one of our encoders, or else the one that it is linked to."""
    model = getattr(component, "model", None)
    if isinstance(component, Tok2Vec):
        return component if is_our_encoder(model) else None
    link = link_of(model) if isinstance(model, Model) and model.has_ref("tok2vec") else None
    return link.component if link else None


def _describe(link: EncoderLink, pipe: TrainablePipe, pipelines: Sequence[Language]) -> _SavedLink:
    if link.component is None:
        return _SavedLink(None)
    earlier = [_earlier_encoders(pipe, nlp) for nlp in pipelines]
    if earlier:
        for name in earlier[0]:
            if all(encoders.get(name) is link.component for encoders in earlier):
                return _SavedLink(name)
    encoder = link.component.model
    return _SavedLink(pipe.name, dict(encoder.attrs["config"]), encoder.to_bytes())


def _carried_encoder(
    saved: _SavedLink, pipe: TrainablePipe, earlier: dict[str, Tok2Vec]
) -> Tok2Vec:
    """The encoder that was saved inside the pipe. If an earlier component has an equal one, that is
    returned instead, so that it runs only once."""
    model = registry.resolve({"model": saved.config})["model"].from_bytes(saved.weights)
    for own in earlier.values():
        # Both are saved anew, since the stored bytes may be of an earlier format.
        if own.model.attrs["config"] == saved.config and own.model.to_bytes() == model.to_bytes():
            return own
    return Tok2Vec(pipe.vocab, model, f"{pipe.name}_encoder")


def _earlier_encoders(pipe: TrainablePipe, nlp: Language) -> dict[str, Tok2Vec]:
    """The encoders of the components before the pipe, by the component's name. Those components are
    saved and loaded before the pipe is."""
    earlier = takewhile(lambda named: named[1] is not pipe, nlp.components)
    return {name: encoder for name, other in earlier if (encoder := encoder_in(other))}
