"""Loading a pipeline by name."""

from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..encoders.frozen.shim import transformers_of
from .catalogue import DEFAULT, NAMES, folder_of, overlay_of
from .overlays import assembled


def load(name: str | Path = DEFAULT, **settings: Any) -> Language:
    """One of `pipelines()`, by default the fast English one, or a pipeline's folder.

    `spacy.load`'s keywords follow.
    """
    if isinstance(name, Path) or (name not in NAMES and Path(name, "config.cfg").is_file()):
        return load_ready(Path(name), **settings)
    folder, overlay = folder_of(name), overlay_of(name)
    if overlay is None:
        return load_ready(folder, **settings)
    with assembled(folder, overlay) as whole:
        nlp = load_ready(whole, **settings)
    nlp._path = None  # the folder is gone
    return nlp


def load_ready(source: str | Path, **settings: Any) -> Language:
    """As `spacy.load`, but a transformer is fetched and converted now, not at the first parse."""
    nlp = spacy.load(source, **settings)
    for shim in transformers_of(nlp):
        shim.converted()
    return nlp
