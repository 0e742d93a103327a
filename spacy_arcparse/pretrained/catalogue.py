"""The list of the pipelines that come with the package. Reading it needs no spaCy."""

import json
import re
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError

DEFAULT, ACCURATE = "en", "en_accurate"
_FOLDER = Path(__file__).parent
_CATALOGUE = tomllib.loads((_FOLDER / "catalogue.toml").read_text(encoding="utf-8"))
# One network serves many languages. It is stored as `xx`, and each language as an overlay on that.
MULTILINGUAL = _FOLDER / "multilingual"
# For each English pipeline, a `clearnlp_labels` that reads its encoder.
CLEARNLP = _FOLDER / "clearnlp"
_ENTRIES = _CATALOGUE["pipelines"] | {
    name: _CATALOGUE["multilingual"] | entry
    for name, entry in json.loads((MULTILINGUAL / "languages.json").read_bytes()).items()
}
NAMES = tuple(_ENTRIES)
_USUAL_CODES = {"greek": "el", "nor": "nb", "norwegian": "nb"}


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
    return list(map(describe, NAMES))


def folder_of(name: str) -> Path:
    """A pipeline's folder, or that of the pipeline that its overlay lies on."""
    if name not in NAMES:
        raise InputError(why_unknown(name))
    return _FOLDER / _ENTRIES[name].get("folder", name)


def overlay_of(name: str) -> Path | None:
    return None if folder_of(name).name == name else MULTILINGUAL / f"{name}.zip"


def why_unknown(name: str) -> str:
    """With the way out, if the name is a language's code."""
    if (language := _language_name(name)) is None:
        return f"there is no pipeline {name!r}; the names are: {', '.join(NAMES)}"
    if own := [other for other in NAMES if _language_name(other) == language]:
        return f"the {language} pipeline is named {own[0]!r}"
    return (
        f"there is no {language} pipeline; 'xx' parses many other languages, and `arcparse adapt "
        "--model xx` fits it to one"
    )


@lru_cache(maxsize=1024)
def language_code(written: str) -> str:
    """Our code for a language as people write it: `DE`, `de-AT`, `deu` or `German`. One that we
    have no pipeline for stays much as it is."""
    code = re.split("[-_]", written)[0].lower()
    if code in NAMES:
        return code
    names = {_language_name(own) for own in (code, written.title(), _USUAL_CODES.get(code, code))}
    return next((name for name in NAMES if _language_name(name) in names - {None}), code)


def model_card(name: str) -> Path:
    return _FOLDER / _ENTRIES[name]["card"]


def transformer_licence(name: str) -> str | None:
    return _CATALOGUE["transformers"].get(name, {}).get("licence")


def _language_name(code: str) -> str | None:
    """`no` is Norwegian Bokmål here, as in Universal Dependencies."""
    from iso639 import Language, LanguageNotFoundError  # slow to import

    try:
        return Language.match("nb" if code == "no" else code).name
    except LanguageNotFoundError:
        return None


def describe(name: str) -> Pipeline:
    entry, folder, overlay = _ENTRIES[name], folder_of(name), overlay_of(name)
    meta = json.loads((folder / "meta.json").read_bytes())
    transformer = _CATALOGUE["transformers"].get(entry.get("transformer"), {})
    files = [file for file in folder.rglob("*") if file.is_file()]
    if overlay:
        files.append(overlay)
    return Pipeline(
        name=name,
        language=name if overlay else meta["lang"],
        size=round(sum(file.stat().st_size for file in files) / 1e6, 1),
        download=transformer.get("download", 0),
        licence=meta["license"],
        scores=dict(entry["scores"]),
        description=entry["description"],
    )
