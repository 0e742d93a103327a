"""Put pipelines that share a network, and their scores, into the package."""

import argparse
import json
import shutil
from pathlib import Path

from spacy_arcparse.pretrained.catalogue import FAST, MULTILINGUAL
from spacy_arcparse.pretrained.overlays import write_overlay

UNIVERSAL = "xx"


def entry_of(name: str, treebanks: Path, metrics: Path) -> dict:
    if name == UNIVERSAL:
        return {"description": "any other language", "scores": {}, "overlay": None}
    source = json.loads((treebanks / name / "source.json").read_bytes())
    report = json.loads((metrics / name / "scores.json").read_bytes())
    words, text = report["words"], report["text"]
    scores = {"LAS": words["LAS"], "ELAS": words.get("ELAS"), "LAS from raw text": text["LAS"]}
    return {
        "description": source["name"].removeprefix("UD ").partition("-")[0],
        "scores": {name: score for name, score in scores.items() if score is not None},
        "source": source,
        "report": report,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("pipelines", "treebanks", "metrics"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--family", help="the name of a fast network; default: the multilingual")
    arguments = parser.parse_args()
    pipelines, family = arguments.pipelines, arguments.family
    names = sorted(file.parent.name for file in pipelines.glob("*/config.cfg"))
    names.sort(key=UNIVERSAL.__eq__)
    folder, base = (FAST, FAST / family) if family else (MULTILINGUAL, MULTILINGUAL / UNIVERSAL)
    listing = folder / "languages.json"
    entries = json.loads(listing.read_bytes()) if family else {}
    for name in names:
        entries[name] = entry_of(name, arguments.treebanks, arguments.metrics)
        if family:
            description = "fast " + entries[name]["description"]
            entries[name] |= {"description": description, "folder": f"{FAST.name}/{family}"}
    shutil.rmtree(base if family else folder, ignore_errors=True)
    shutil.copytree(pipelines / names[-1], base)
    for name in (name for name in names if name != UNIVERSAL):
        write_overlay(pipelines / name, base, folder / f"{name}.zip")
    lines = (f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items())
    listing.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
