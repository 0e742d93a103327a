"""Copy the treebanks of a list such as configs/treebanks.yml, each into a folder of its name."""

import argparse
import json
import sys
from pathlib import Path

import srsly
from fetch import SPLITS, fetch, is_remote

from spacy_arcparse.cli.options import unquoted

HOME = "https://github.com/UniversalDependencies"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path)
    parser.add_argument("source", help="where the repositories UD_* are, or a folder of treebanks")
    parser.add_argument("release", help="of the treebanks that name none")
    parser.add_argument("destination", type=Path)
    arguments = parser.parse_args(unquoted())
    entries = read_list(arguments.list)
    for file in arguments.destination.glob("*/train.conllu"):
        if file.parent.name not in entries:  # training would read it, under whatever licence
            sys.exit(f"{file.parent}: {arguments.list} does not list this; move it away")
    for name, entry in entries.items():
        treebank, release = entry["treebank"], entry.get("release", arguments.release)
        source = arguments.source + f"/UD_{treebank}" * is_remote(arguments.source)
        splits, folder = ["train"] if entry.get("helper") else SPLITS, arguments.destination / name
        fetch(source, release, treebank, name.partition("_")[0], folder, splits)
        credit = {
            "name": f"UD {treebank} {release}",
            "url": f"{HOME}/UD_{treebank}",
            "license": entry["licence"],
        }
        (folder / "source.json").write_text(json.dumps(credit), encoding="utf-8")


def read_list(path: Path) -> dict[str, dict]:
    try:
        entries = dict(srsly.read_yaml(path))
    except Exception as error:  # the YAML library's errors have no narrower public base
        sys.exit(f"{path}: cannot read this list: {' '.join(str(error).split())}")
    for name, entry in entries.items():
        if not isinstance(entry, dict) or {"treebank", "licence"} - entry.keys():
            sys.exit(f"{path}: {name} needs a treebank and a licence")
    return entries


if __name__ == "__main__":
    main()
