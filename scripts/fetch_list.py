"""Copy the treebanks of a list such as configs/treebanks.yml, each into a folder of its name."""

import argparse
import json
import shutil
import sys
from pathlib import Path

import srsly
from fetch import SPLITS, fetch, is_remote

from spacy_arcparse.cli.options import unquoted

HOME = "https://github.com/UniversalDependencies"
EVERYDAY = Path(__file__).parent.parent / "assets" / "everyday"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path)
    parser.add_argument("source", help="where the repositories UD_* are, or a folder of treebanks")
    parser.add_argument("release", help="of the treebanks that name none")
    parser.add_argument("destination", type=Path)
    parser.add_argument("--only", nargs="+", metavar="NAME", help="default: all of the list")
    arguments = parser.parse_args(unquoted())
    entries = read_list(arguments.list)
    entries = {name: entries[name] for name in entries if name in (arguments.only or entries)}
    for file in arguments.destination.glob("*/train.conllu"):
        if file.parent.name not in entries:  # training would read it, under whatever licence
            sys.exit(f"{file.parent}: {arguments.list} does not list this; move it away")
    for name, entry in entries.items():
        treebank, release = entry["treebank"], entry.get("release", arguments.release)
        splits, folder = ["train"] if entry.get("helper") else SPLITS, arguments.destination / name
        language = name.partition("_")[0]
        fetch(source_of(arguments.source, treebank), release, treebank, language, folder, splits)
        if other := entry.get("with"):
            fetch(
                source_of(arguments.source, other),
                release,
                other,
                language,
                folder / other,
                ["train"],
            )
            shutil.copyfile(folder / other / "train.conllu", folder / f"train-{other}.conllu")
        if entry.get("everyday"):
            shutil.copyfile(EVERYDAY / f"{language}-train.conllu", folder / "train-everyday.conllu")
        credit = {
            "name": f"UD {treebank} {release}" + (f", with {other}" if other else ""),
            "url": f"{HOME}/UD_{treebank}",
            "license": entry["licence"],
        }
        (folder / "source.json").write_text(json.dumps(credit), encoding="utf-8")


def source_of(sources: str, treebank: str) -> str:
    return f"{sources}/UD_{treebank}" if is_remote(sources) else sources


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
