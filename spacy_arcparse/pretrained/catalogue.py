"""The list of the pipelines that come with the package. Reading it needs no spaCy."""

import json
import tomllib
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError

DEFAULT = "en"
_FOLDER = Path(__file__).parent
_CATALOGUE = tomllib.loads((_FOLDER / "catalogue.toml").read_text(encoding="utf-8"))
NAMES = tuple(_CATALOGUE["pipelines"])


class Pipeline(NamedTuple):
    name: str
    language: str
    size: float  # megabytes in the package
    download: float  # megabytes that its first use fetches
    licence: str
    scores: dict[str, float]  # on its treebank's test split, from gold words unless they say so
    description: str


def pipelines() -> list[Pipeline]:
    """The pipelines that `load` knows."""
    return list(map(_describe, NAMES))


def folder_of(name: str) -> Path:
    if name not in NAMES:
        raise InputError(f"there is no pipeline {name!r}; the names are: {', '.join(NAMES)}")
    return _FOLDER / name


def model_card(name: str) -> Path:
    return _FOLDER / _CATALOGUE["pipelines"][name]["card"]


def transformer_licence(name: str) -> str | None:
    return _CATALOGUE["transformers"].get(name, {}).get("licence")


def _describe(name: str) -> Pipeline:
    entry, folder = _CATALOGUE["pipelines"][name], folder_of(name)
    meta = json.loads((folder / "meta.json").read_bytes())
    transformer = _CATALOGUE["transformers"].get(entry.get("transformer"), {})
    return Pipeline(
        name=name,
        language=meta["lang"],
        size=round(
            sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6, 1
        ),
        download=transformer.get("download", 0),
        licence=meta["license"],
        scores=dict(entry["scores"]),
        description=entry["description"],
    )
