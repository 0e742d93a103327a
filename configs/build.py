"""Write the configs in the subfolders from systems.yml. Run it after each change there."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import srsly
from confection import Config

FOLDER = Path(__file__).parent
SECTIONS = ["vars", "paths", "system", "nlp", "components", "corpora", "training", "initialize"]


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A key with dots reaches into sections. Sections are merged, and other values replaced."""
    result = dict(base)
    for key, value in changes.items():
        name, _, rest = key.partition(".")
        value = {rest: value} if rest else value
        result[name] = merged(result.get(name, {}), value) if isinstance(value, dict) else value
    return result


def settings_of(name: str, systems: dict[str, Any]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for parent in systems[name].get("like", []):
        settings = merged(settings, settings_of(parent, systems))
    return merged(settings, {key: value for key, value in systems[name].items() if key != "like"})


def build_all() -> Iterator[tuple[Path, str]]:
    systems = srsly.read_yaml(FOLDER / "systems.yml")
    for name in systems:
        if "/" in name:
            config = Config(
                settings_of(name, systems), is_interpolated=False, section_order=SECTIONS
            )
            heading = f"# Written by build.py. Read and change {name} in systems.yml.\n\n"
            yield FOLDER / f"{name}.cfg", heading + config.to_str(interpolate=False) + "\n"


if __name__ == "__main__":
    for path, text in build_all():
        path.write_text(text, encoding="utf-8")
