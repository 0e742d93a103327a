"""Put the pipelines of `spacy project run multilingual` and their scores into the package."""

import argparse
import json
import shutil
from pathlib import Path

from spacy_arcparse.pretrained.catalogue import MULTILINGUAL
from spacy_arcparse.pretrained.overlays import write_overlay

BASE = "xx"


def entry_of(name: str, treebanks: Path, metrics: Path) -> dict:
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
    arguments = parser.parse_args()
    names = sorted({folder.name for folder in arguments.pipelines.iterdir()} - {BASE})
    entries = {name: entry_of(name, arguments.treebanks, arguments.metrics) for name in names}
    entries[BASE] = {"description": "any other language", "scores": {}}
    shutil.rmtree(MULTILINGUAL)
    shutil.copytree(arguments.pipelines / BASE, MULTILINGUAL / BASE)
    for name in names:
        write_overlay(arguments.pipelines / name, MULTILINGUAL / BASE, MULTILINGUAL / f"{name}.zip")
    lines = (f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items())
    (MULTILINGUAL / "languages.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
