"""Loading a pipeline that comes with the package by its name, or any other from its folder."""

from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..encoders.frozen.network import transformers_of
from .catalogue import DEFAULT, NAMES, folder_of, listed_name, overlay_of
from .overlays import assembled


def load(name: str | Path = DEFAULT, **settings: Any) -> Language:
    """Load a pipeline by its name in `pipelines()`, or from a folder.

    The default is the fast English pipeline. Keyword arguments go to `spacy.load`. If the pipeline
    needs a transformer that is not in the cache, that is downloaded and converted now.
    """
    if isinstance(name, Path) or (name not in NAMES and Path(name, "config.cfg").is_file()):
        return made_ready(spacy.load(Path(name), **settings))
    return made_ready(load_shipped(name, **settings))


def load_shipped(name: str, **settings: Any) -> Language:
    """Load a pipeline of the catalogue, without fetching its transformer yet."""
    folder, overlay = folder_of(name), overlay_of(name)
    if overlay is None:
        return spacy.load(folder, **settings)
    with assembled(folder, overlay) as whole:
        nlp = spacy.load(whole, **settings)
    nlp._path = None  # the folder is gone
    nlp.meta["name"] = "arcparse" + listed_name(name).removeprefix(nlp.lang)
    return nlp


def made_ready(nlp: Language) -> Language:
    """Fetch and convert the pipeline's transformers now, so that the first parse need not."""
    for network in transformers_of(nlp):
        network.converted()
    return nlp
