"""What each release offered and stored still works. A release's folder was written by its code."""

import re
from pathlib import Path

import pytest
import spacy
from helpers import examples_of
from released.surface import public_surface
from spacy.tokens import DocBin

from spacy_arcparse import write_conllu

RELEASES = [path.parent for path in sorted(Path(__file__).parent.glob("*/surface.txt"))]
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def read(path):
    return path.read_bytes().decode()


def test_every_public_name_flag_and_key_is_still_there(release):
    released = set(read(release / "surface.txt").splitlines())
    assert len(released) > 400
    assert released - public_surface() == set()


def test_its_pipeline_parses_as_it_did_and_again_once_saved(arcparse, release, tmp_path):
    spacy.load(release / "pipeline").to_disk(tmp_path / "saved")
    for model in (release / "pipeline", tmp_path / "saved"):
        parsed = arcparse("parse", release / "text.txt", "--model", model)
        # Documents and paragraphs were not marked then.
        assert re.sub("# new(doc|par).*\n", "", parsed.out) == read(release / "text.conllu")


def test_its_pipeline_trains_further(release):
    nlp = spacy.load(release / "pipeline")
    before = nlp.get_pipe("tok2vec").model.to_bytes()
    nlp.update(examples_of(nlp), sgd=nlp.resume_training())
    assert nlp.get_pipe("tok2vec").model.to_bytes() != before


def test_its_docs_open_whole(release, vocab, tmp_path):
    docs = list(DocBin().from_disk(release / "docs.spacy").get_docs(vocab))
    write_conllu(docs, tmp_path / "docs.conllu", confidence=True)
    assert read(tmp_path / "docs.conllu") == read(release / "docs.conllu")
    goats = docs[-1][0]
    assert (goats._.fixed_head.text, goats._.fixed_dep) == ("eat", "nsubj")
