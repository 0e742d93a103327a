"""Packing a pipeline as a wheel that `spacy.load` opens. Building one downloads nothing."""

import re
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from spacy.cli.package import package
from spacy.language import Language

from ..encoders.frozen.network import transformers_of
from ..errors import InputError
from ..files.streams import drafts_in
from ..runtime.network import needs_torch
from .catalogue import transformer_licence

_NOTICES = ("LICENSE", "LICENSES_SOURCES")  # `nlp.to_disk` would leave them behind
_BUILD = "from setuptools.build_meta import build_wheel; build_wheel('dist')"


def include_transformers(nlp: Language) -> None:
    """Make the pipeline save its int8 transformers too, and name them and their licences."""
    if not (networks := transformers_of(nlp)):
        raise InputError("this pipeline has no frozen transformer to include")
    for network in networks:
        network.embed_transformer()
        name = network.identity.name
        licence = transformer_licence(name) or "LicenseRef-transformer"
        if (source := {"name": name, "license": licence}) not in nlp.meta.setdefault("sources", []):
            nlp.meta["sources"].append(source)
        if nlp.meta["license"] and licence not in nlp.meta["license"].split():
            nlp.meta["license"] += f" AND {licence}"


def build_wheel(nlp: Language, output: Path, card: Path | None) -> Path:
    """Build the pipeline's wheel in the folder `output`, and return its path.

    Its name, version and licence are those in `nlp.meta`. The model `card` becomes its README.
    """
    output.mkdir(parents=True, exist_ok=True)
    with drafts_in(output) as scratch:
        saved, sources = Path(scratch, "model"), Path(scratch, "sources")
        nlp.meta["requirements"] = _requirements(nlp)
        nlp.to_disk(saved)
        if card:
            shutil.copy(card, saved / "README.md")
        for notice in _NOTICES:
            if nlp.path and (nlp.path / notice).is_file():
                shutil.copy(nlp.path / notice, saved)
        sources.mkdir()
        package(saved, sources, create_sdist=False)
        [project] = sources.iterdir()
        built = subprocess.run(
            [sys.executable, "-c", _BUILD], cwd=project, capture_output=True, text=True
        )
        if built.returncode:
            cause = built.stderr.strip().rpartition("\n")[2]
            raise InputError(f"{output}: cannot build the wheel: {cause}")
        [wheel] = (project / "dist").iterdir()
        return wheel.replace(output / wheel.name)


def _requirements(nlp: Language) -> list[str]:
    """The pipeline's requirements, with spacy_arcparse at this release or a later one."""
    others = [
        own for own in nlp.meta.get("requirements", []) if not re.match("spacy.arcparse", own)
    ]
    extra = "[train]" if needs_torch(nlp) else ""
    return [*others, f"spacy_arcparse{extra}>={version('spacy_arcparse')}"]
