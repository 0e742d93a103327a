"""Put pipelines that share a network, and their scores, into the package.

The network is stored once, as the whole pipeline of its last language. Each language gets an
overlay with the files in which it differs from that one.
"""

import argparse
import json
import shutil
from pathlib import Path

from spacy.util import load_config

from spacy_arcparse.cli.options import unquoted
from spacy_arcparse.pretrained.catalogue import FAST, MULTILINGUAL
from spacy_arcparse.pretrained.overlays import write_overlay

UNIVERSAL = "xx"


def entry_of(name: str, treebanks: Path, metrics: Path) -> dict:
    if name == UNIVERSAL:
        return {"description": "any other language", "scores": {}, "overlay": None}
    source = json.loads((treebanks / name / "source.json").read_bytes())
    report = json.loads((metrics / name / "scores.json").read_bytes())
    if (everyday := metrics / name / "everyday.json").exists():
        report["everyday"] = json.loads(everyday.read_bytes())
    words, text = report["words"], report["text"]
    scores = {"LAS": words["LAS"], "ELAS": words.get("ELAS"), "LAS from raw text": text["LAS"]}
    return {
        "description": source["name"].removeprefix("UD ").partition("-")[0],
        "scores": {name: score for name, score in scores.items() if score is not None},
        "source": source,
        "report": report,
    }


def reset_variables(pipeline: Path, **others: object) -> None:
    """Set these variables of the config, and turn off mixed precision, which is slow on many
    processors and would pass to `adapt`."""
    config = load_config(pipeline / "config.cfg")
    config["vars"].update(others, mixed_precision=False)
    config.to_disk(pipeline / "config.cfg", interpolate=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("pipelines", "treebanks", "metrics"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--network", default=UNIVERSAL, help="the name of its folder")
    parser.add_argument("--fast", action="store_true", help="default: it is an accurate one")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="others keep what they have")
    arguments = parser.parse_args(unquoted())
    pipelines, folder = arguments.pipelines, FAST if arguments.fast else MULTILINGUAL
    names = arguments.only or [file.parent.name for file in pipelines.glob("*/config.cfg")]
    names = sorted(names, key=lambda name: (name == UNIVERSAL, name))
    listing, base = folder / "languages.json", folder / arguments.network
    entries = json.loads(listing.read_bytes())
    stored = f"{folder.name}/{base.name}"
    for name, entry in entries.items():
        if name not in names and entry.get("folder", f"{folder.name}/{UNIVERSAL}") == stored:
            parser.error(f"{name} needs the network {base.name} as it is; give another --network")
    for name in names:
        reset_variables(pipelines / name)
        entries[name] = entry_of(name, arguments.treebanks, arguments.metrics)
        entries[name]["folder"] = stored
        if arguments.fast:
            entries[name]["description"] = "fast " + entries[name]["description"]
    shutil.rmtree(base, ignore_errors=True)
    shutil.copytree(pipelines / names[-1], base)
    for name in names:
        if name != UNIVERSAL:
            write_overlay(pipelines / name, base, folder / f"{name}.zip")
    lines = (f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items())
    listing.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
