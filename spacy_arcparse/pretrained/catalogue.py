"""The list of the pipelines that come with the package. Reading it needs no spaCy.

`catalogue.toml` describes the English pipelines, each of which is a folder. The other languages are
listed in `multilingual/languages.json` and `fast/languages.json`. Each of those is an overlay (see
`overlays.py`) on a pipeline whose network several languages share. `xx` alone has no overlay.

`scripts/bundle.py` adds a language: it writes the overlay and the entry in the list. The accurate
pipelines are in `multilingual`, and a language of `fast` is offered only if it is there too.
"""

import json
import re
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError

DEFAULT = "en"
_ACCURATE = "_accurate"
_FOLDER = Path(__file__).parent
_CATALOGUE = tomllib.loads((_FOLDER / "catalogue.toml").read_text(encoding="utf-8"))
# These two folders hold the networks that languages share, and each language's overlay.
MULTILINGUAL, FAST = _FOLDER / "multilingual", _FOLDER / "fast"
# For each English pipeline, this folder has a `clearnlp_labels` pipe that reads its encoder.
CLEARNLP, CLEARNLP_LABELS = _FOLDER / "clearnlp", "clearnlp_labels"


def languages_in(folder: Path) -> dict[str, dict[str, Any]]:
    """The catalogue's entry for each language of the folder MULTILINGUAL or FAST."""
    return {
        language: _CATALOGUE[folder.name] | {"overlay": f"{folder.name}/{language}.zip"} | entry
        for language, entry in json.loads((folder / "languages.json").read_bytes()).items()
    }


def _entries() -> dict[str, dict[str, Any]]:
    """Each pipeline's entry, by the name under which it is listed."""
    entries, fast = dict(_CATALOGUE["pipelines"]), languages_in(FAST)
    for language, entry in languages_in(MULTILINGUAL).items():
        entries[language] = fast.get(language, entry)
        if language in fast:
            entries[language + _ACCURATE] = entry
    return entries


_ENTRIES = _entries()
LANGUAGES = tuple(name for name in _ENTRIES if not name.endswith(_ACCURATE))
# A language's code names its fastest pipeline, and with the suffix its most accurate one. They may
# be the same.
NAMES = tuple(language + suffix for language in LANGUAGES for suffix in ("", _ACCURATE))
# People write these for languages that ISO 639 calls Modern Greek and Norwegian Bokmål.
_USUAL_CODES = {"greek": "el", "nor": "nb", "norwegian": "nb"}


class Pipeline(NamedTuple):
    """The description of a pipeline that comes with the package."""

    name: str
    language: str
    size: float  # megabytes in the package
    download: float  # megabytes that its first use fetches
    licence: str
    scores: dict[str, float]  # on its treebank's test split, from gold words unless they say so
    description: str


def pipelines() -> list[Pipeline]:
    """A description of each pipeline that `load` knows by name."""
    return list(map(describe, _ENTRIES))


def listed_name(name: str) -> str:
    """The name under which `pipelines` lists this pipeline. An unknown name raises InputError.

    A language that has only one pipeline is listed by its code, without `_accurate`.
    """
    if name not in NAMES:
        raise InputError(why_unknown(name))
    return name if name in _ENTRIES else name.removesuffix(_ACCURATE)


def most_accurate(name: str) -> str:
    """The name of the most accurate pipeline for this pipeline's language."""
    return name.removesuffix(_ACCURATE) + _ACCURATE


def folder_of(name: str) -> Path:
    """A pipeline's folder, or that of the pipeline that its overlay lies on."""
    return _FOLDER / _ENTRIES[listed_name(name)].get("folder", name)


def overlay_of(name: str) -> Path | None:
    overlay = _ENTRIES[listed_name(name)].get("overlay")
    return _FOLDER / overlay if overlay else None


def why_unknown(name: str) -> str:
    """The message for a name that no pipeline has. If it names a language, it says what to use."""
    if (language := _language_name(name.removesuffix(_ACCURATE))) is None:
        return f"there is no pipeline {name!r}; the names are: {', '.join(_ENTRIES)}"
    if own := [other for other in LANGUAGES if _language_name(other) == language]:
        return f"the {language} pipeline is named {own[0]!r}"
    return (
        f"there is no {language} pipeline; 'xx' parses many other languages, and `arcparse adapt "
        "--model xx` fits it to one"
    )


@lru_cache(maxsize=1024)
def language_code(written: str) -> str:
    """Our code for a language as people write it: `DE`, `de-AT`, `deu` or `German`.

    A language that we have no pipeline for is only put in lower case, and loses its region.
    """
    code = re.split("[-_]", written)[0].lower()
    if code in LANGUAGES:
        return code
    names = {_language_name(own) for own in (code, written.title(), _USUAL_CODES.get(code, code))}
    return next((name for name in LANGUAGES if _language_name(name) in names - {None}), code)


def model_card(name: str) -> Path:
    return _FOLDER / _ENTRIES[listed_name(name)]["card"]


def transformer_licence(name: str) -> str | None:
    """The licence of a transformer such as `FacebookAI/roberta-base`, or None if it is unlisted."""
    return _CATALOGUE["transformers"].get(name, {}).get("licence")


def _language_name(code: str) -> str | None:
    """The language's name in ISO 639, or None. `no` is Norwegian Bokmål here, as in UD."""
    from iso639 import Language, LanguageNotFoundError  # slow to import

    try:
        return Language.match("nb" if code == "no" else code).name
    except LanguageNotFoundError:
        return None


def describe(name: str) -> Pipeline:
    name = listed_name(name)
    entry, folder, overlay = _ENTRIES[name], folder_of(name), overlay_of(name)
    meta = json.loads((folder / "meta.json").read_bytes())
    transformer = _CATALOGUE["transformers"].get(entry.get("transformer"), {})
    files = [file for file in folder.rglob("*") if file.is_file()]
    if overlay:
        files.append(overlay)
    return Pipeline(
        name=name,
        language=name.removesuffix(_ACCURATE),
        size=round(sum(file.stat().st_size for file in files) / 1e6, 1),
        download=transformer.get("download", 0),
        licence=meta["license"],
        scores=dict(entry["scores"]),
        description=entry["description"],
    )
