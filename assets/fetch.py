"""Copy a UD treebank's three splits, from a git tag or from a folder.

spaCy's own asset step takes only one kind of source, and deletes the old copy before it clones.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from spacy_arcparse.cli.inputs import unquoted

SPLITS = ("train", "dev", "test")


def find_split(folder: Path, treebank: str, lang: str, split: str) -> Path:
    """UD names its files like en_ewt-ud-dev.conllu, and a folder may hold several treebanks."""
    name = treebank.rpartition("-")[2].lower()
    for pattern in (
        f"{lang}_{name}-ud-{split}.conllu",
        f"*_{name}-ud-{split}.conllu",
        f"{split}.conllu",
    ):
        if len(found := list(folder.glob(pattern))) == 1:
            return found[0]
    sys.exit(f"{folder}: found no {lang}_{name}-ud-{split}.conllu and no {split}.conllu")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("source", "release", "treebank", "lang", "destination"):
        parser.add_argument(name)
    arguments = parser.parse_args(unquoted())
    folder, destination = Path(arguments.source), Path(arguments.destination)
    is_remote = "://" in arguments.source or arguments.source.startswith("git@")
    if is_remote and all((destination / f"{split}.conllu").exists() for split in SPLITS):
        return  # a tag does not change, though a folder may
    if not is_remote and not folder.is_dir():
        sys.exit(f"{folder}: no such folder")
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
        if is_remote:
            folder = Path(scratch, "clone")
            options = [
                "--quiet",
                "--depth=1",
                "--config=core.autocrlf=false",
                "--branch",
                arguments.release,
            ]
            if subprocess.run(
                ["git", "clone", *options, "--", arguments.source, folder]
            ).returncode:
                sys.exit(
                    f"{arguments.source}: cannot clone {arguments.release} (a folder works too)"
                )
        for split in SPLITS:
            shutil.copyfile(
                find_split(folder, arguments.treebank, arguments.lang, split), Path(scratch, split)
            )
        destination.mkdir(exist_ok=True)
        for split in SPLITS:
            Path(scratch, split).replace(destination / f"{split}.conllu")


if __name__ == "__main__":
    main()
