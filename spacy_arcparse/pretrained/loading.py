"""Loading a pipeline by name."""

from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..encoders.frozen.network import transformers_of
from .catalogue import DEFAULT, NAMES, folder_of, listed_name, overlay_of
from .overlays import assembled


def load(name: str | Path = DEFAULT, **settings: Any) -> Language:
    """One of `pipelines()`, by default the fast English one, or a pipeline's folder.

    `spacy.load`'s keywords follow.
    """
    if isinstance(name, Path) or (name not in NAMES and Path(name, "config.cfg").is_file()):
        return made_ready(spacy.load(Path(name), **settings))
    return made_ready(load_shipped(name, **settings))


def load_shipped(name: str, **settings: Any) -> Language:
    folder, overlay = folder_of(name), overlay_of(name)
    if overlay is None:
        return spacy.load(folder, **settings)
    with assembled(folder, overlay) as whole:
        nlp = spacy.load(whole, **settings)
    nlp._path = None  # the folder is gone
    nlp.meta["name"] = "arcparse" + listed_name(name).removeprefix(nlp.lang)
    return nlp


def made_ready(nlp: Language) -> Language:
    """A transformer is fetched and converted now, not at the first parse."""
    for network in transformers_of(nlp):
        network.converted()
    return nlp
