"""The bundled English pipeline. README.md beside this file is its model card."""

from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language


def load(**settings: Any) -> Language:
    """The bundled English pipeline. It takes `spacy.load`'s keywords, such as `exclude`."""
    return spacy.load(Path(__file__).with_name("en"), **settings)
