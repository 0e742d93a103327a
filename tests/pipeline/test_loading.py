"""A damaged pipeline is refused when it is loaded."""

import json
import shutil
from pathlib import Path

import pytest
import spacy

import spacy_arcparse

PIPES = ["treebank_tagger", "arc_parser", "eud_tree_splitter"]


@pytest.fixture
def folder(tmp_path):
    bundled = Path(spacy_arcparse.__file__).with_name("pretrained") / "en"
    return shutil.copytree(bundled, tmp_path / "en")


@pytest.mark.parametrize("file", ["tokenizer", "tok2vec/model", *(f"{p}/model" for p in PIPES)])
def test_zeros_in_a_file_are_noticed(folder, file):
    data = bytearray((folder / file).read_bytes())
    data[len(data) // 2 : len(data) // 2 + 64] = bytes(64)
    (folder / file).write_bytes(data)
    with pytest.raises(ValueError, match="damaged: its checksum is wrong"):
        spacy.load(folder)


@pytest.mark.parametrize("pipe", PIPES)
def test_a_missing_cut_or_newer_cfg_is_told(folder, pipe):
    path = folder / pipe / "cfg"
    text = path.read_text()
    for content, cause in [
        (json.dumps(json.loads(text) | {"format": 5}), "format 5.*Upgrade"),
        (text[:50], f"{pipe} is damaged: it cannot be read"),
        ("{}", f"{pipe} is damaged: its cfg does not fit"),
    ]:
        path.write_text(content)
        with pytest.raises(ValueError, match=cause):
            spacy.load(folder)
    path.unlink()
    with pytest.raises(ValueError, match=f"{pipe} is damaged: its file cfg is missing"):
        spacy.load(folder)
