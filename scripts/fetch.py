"""Copy a UD treebank's splits, from a git tag or from a folder.

spaCy's own asset step takes only one kind of source, and deletes the old copy before it clones.
"""

import argparse
import lzma
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from spacy_arcparse.cli.options import unquoted

SPLITS = ("train", "dev", "test")
HELD_OUT = 10  # a treebank without a dev split gives the last of so many parts of its train split


def fetch(
    source: str,
    release: str,
    treebank: str,
    lang: str,
    destination: Path,
    splits: Sequence[str] = SPLITS,
) -> None:
    if is_remote(source) and all((destination / f"{split}.conllu").exists() for split in splits):
        return  # a tag does not change, though a folder may
    if not is_remote(source) and not Path(source).is_dir():
        sys.exit(f"{source}: no such folder")
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
        folder = clone(source, release, Path(scratch)) if is_remote(source) else Path(source)
        for split, content in read_splits(folder, treebank, lang, splits).items():
            Path(scratch, split).write_bytes(content)
        destination.mkdir(exist_ok=True)
        for split in splits:
            Path(scratch, split).replace(destination / f"{split}.conllu")


def is_remote(source: str) -> bool:
    return "://" in source or source.startswith("git@")


def clone(repository: str, release: str, scratch: Path) -> Path:
    options = ["--quiet", "--depth=1", "--config=core.autocrlf=false", "--branch", release]
    if subprocess.run(["git", "clone", *options, "--", repository, scratch / "clone"]).returncode:
        sys.exit(f"{repository}: cannot clone {release} (a folder works too)")
    return scratch / "clone"


def read_splits(folder: Path, treebank: str, lang: str, splits: Sequence[str]) -> dict[str, bytes]:
    name, contents = treebank.rpartition("-")[2].lower(), {}
    for split in splits:
        if file := find_split(folder, name, lang, split):
            content = file.read_bytes()
            contents[split] = lzma.decompress(content) if file.suffix == ".xz" else content
        elif split == "dev":
            print(f"{treebank} has no dev split, so the end of its train split is held out.")
            contents["train"], contents["dev"] = hold_out(contents["train"])
        else:
            sys.exit(f"{folder}: found no {lang}_{name}-ud-{split}.conllu and no {split}.conllu")
    return contents


def find_split(folder: Path, name: str, lang: str, split: str) -> Path | None:
    """UD names its files like en_ewt-ud-dev.conllu. The folder may hold several treebanks, or, as
    UD's release does, a subfolder for each."""
    own, any_language = f"{lang}_{name}-ud-{split}", f"*_{name}-ud-{split}"
    for stem in (own, split, f"*/{own}", any_language, f"*/{any_language}"):
        for extension in (".conllu", ".conllu.xz"):
            found = [
                file
                for file in folder.glob(stem + extension)
                if stem == split or not is_of_another_language(file, folder, lang)
            ]
            if len(found) == 1:
                return found[0]
    return None


def is_of_another_language(file: Path, folder: Path, lang: str) -> bool:
    """Languages share names, as en_ewt and et_ewt do. But spaCy's code may differ from UD's, as nb
    does from no, and a folder of one treebank leaves no doubt."""
    code = file.name.partition("_")[0]
    if lang in (code, "xx") or not find_spec(f"spacy.lang.{code}"):
        return False
    files = (*folder.glob("*-ud-*.conllu*"), *folder.glob("*/*-ud-*.conllu*"))
    return len({other.name.partition("-ud-")[0] for other in files}) > 1


def hold_out(train: bytes) -> tuple[bytes, bytes]:
    sentences = [block + b"\n\n" for block in b"\n".join(train.splitlines()).strip().split(b"\n\n")]
    kept = len(sentences) - max(len(sentences) // HELD_OUT, 1)
    return b"".join(sentences[:kept]), b"".join(sentences[kept:])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("source", "release", "treebank", "lang"):
        parser.add_argument(name)
    parser.add_argument("destination", type=Path)
    fetch(**vars(parser.parse_args(unquoted())))
