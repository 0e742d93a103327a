"""Which files of a folder are taken for a treebank."""

import subprocess
import sys

import pytest
from helpers import REPOSITORY


def fetched(folder, files, treebank, lang):
    """Each file holds its own name. Gives the name in the train split, or the error."""
    for stem in files:
        for split in ("train", "dev", "test"):
            file = folder / "ud" / f"{stem}-ud-{split}.conllu"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(stem)
    command = [REPOSITORY / "scripts/fetch.py", folder / "ud", "r1", treebank, lang, folder / "out"]
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True)
    return done.stderr if done.returncode else (folder / "out/train.conllu").read_text()


@pytest.mark.parametrize(
    "files, treebank, lang, expected",
    [
        (["et_ewt", "sub/en_ewt"], "English-EWT", "en", "sub/en_ewt"),
        (["a/no_bokmaal", "b/et_ewt"], "Norwegian-Bokmaal", "nb", "a/no_bokmaal"),
        (["et_ewt", "de_gsd"], "Estonian-EWT", "xx", "et_ewt"),
        (["et_ewt"], "Estonian-EWT", "fi", "et_ewt"),
    ],
)
def test_a_treebank_is_found_among_others(tmp_path, files, treebank, lang, expected):
    assert fetched(tmp_path, files, treebank, lang) == expected


def test_a_namesake_in_another_language_is_not_taken(tmp_path):
    error = fetched(tmp_path, ["a/et_ewt", "b/de_gsd"], "English-EWT", "en")
    assert "found no en_ewt-ud-train.conllu" in error
