"""Loading a pipeline by name."""

from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from thinc.api import Model

from ..encoders.frozen.shim import FrozenShim, frozen_shims
from .catalogue import DEFAULT, folder_of


def load(name: str = DEFAULT, **settings: Any) -> Language:
    """One of `pipelines()`, by default the fast English one. `spacy.load`'s keywords follow."""
    return load_ready(folder_of(name), **settings)


def load_ready(source: str | Path, **settings: Any) -> Language:
    """As `spacy.load`, but a transformer is fetched and converted now, not at the first parse."""
    nlp = spacy.load(source, **settings)
    for shim in transformers_of(nlp):
        shim.converted()
    return nlp


def transformers_of(nlp: Language) -> list[FrozenShim]:
    models = (getattr(pipe, "model", None) for _, pipe in nlp.components)
    shims = (shim for model in models if isinstance(model, Model) for shim in frozen_shims(model))
    return [shim for shim in shims if shim.is_built]
