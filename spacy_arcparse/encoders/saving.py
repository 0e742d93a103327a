"""Saving and loading a pipe's link, so that a pipeline stores each encoder exactly once."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from spacy import registry
from spacy.language import Language
from spacy.pipeline import Tok2Vec, TrainablePipe
from thinc.api import Model

from .sharing import (
    MISSING_ENCODER,
    EncoderLink,
    link_of,
    listens,
    our_encoders,
    set_link,
)

# Thinc stores a model's attributes with it.
_ATTRIBUTE = "shared_encoder"


class _SavedLink(NamedTuple):
    holder: str | None  # the component that stores the encoder; None for a pipe saved alone
    config: dict[str, Any] | None = None  # these two if the holder is the pipe itself
    weights: bytes | None = None


@contextmanager
def link_saved(pipe: TrainablePipe, nlp: Language | None) -> Iterator[None]:
    """While this lasts, the pipe's model says where its encoder is, or carries it."""
    if link := link_of(pipe.model):
        pipe.model.attrs[_ATTRIBUTE] = _describe(link, pipe, nlp)._asdict()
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
    if saved.weights is not None:
        encoder = registry.resolve({"model": saved.config})["model"].from_bytes(saved.weights)
        link = EncoderLink(Tok2Vec(pipe.vocab, encoder, f"{pipe.name}_encoder"))
    elif nlp and saved.holder:
        link = _link_held_by(nlp, saved.holder)
    elif nlp and not link and (names := our_encoders(nlp)):
        link = EncoderLink(nlp.get_pipe(names[-1]))  # it was sourced under another name
    if link is None:
        warnings.warn(f"{pipe.name} cannot run. {MISSING_ENCODER}", stacklevel=1)
    set_link(pipe.model, link or EncoderLink(None))


def _describe(link: EncoderLink, pipe: TrainablePipe, nlp: Language | None) -> _SavedLink:
    if nlp is None or link.component is None:
        return _SavedLink(None)
    name, holder = next(
        (name, other) for name, other in nlp.components if encoder_in(other) is link.component
    )
    if holder is not pipe:
        return _SavedLink(name)
    encoder = link.component.model
    return _SavedLink(name, dict(encoder.attrs["config"]), encoder.to_bytes())


def _link_held_by(nlp: Language, holder: str) -> EncoderLink | None:
    if holder in our_encoders(nlp):
        return EncoderLink(nlp.get_pipe(holder))
    link = _link_in(dict(nlp.components).get(holder))
    return link and EncoderLink(link.component)


def encoder_in(component: object) -> object:
    link = _link_in(component)
    return link.component if link else component


def _link_in(component: object) -> EncoderLink | None:
    model = getattr(component, "model", None)
    return link_of(model) if isinstance(model, Model) and model.has_ref("tok2vec") else None
