"""What each release stored still opens. A release's folder was written by its code."""

import re
import shutil
from contextlib import suppress
from itertools import permutations
from pathlib import Path

import pytest
import spacy
from helpers import examples_of
from spacy.tokens import Doc, DocBin

from spacy_arcparse import Corpus, InputError, write_conllu

FOLDER = Path(__file__).parent


def each_folder_with(name):
    folders = [path.parent for path in sorted(FOLDER.rglob(name))]
    return pytest.mark.parametrize(
        "release", folders, ids=lambda folder: folder.relative_to(FOLDER).as_posix()
    )


@pytest.fixture(autouse=True)
def transformer(monkeypatch):
    monkeypatch.setenv("ARCPARSE_TRANSFORMERS", str(FOLDER / "e45c0df" / "transformer"))


def read(path):
    return path.read_bytes().decode()


def sentences_of(conllu):
    """Documents are named by their path, and the first release did not mark them."""
    return re.sub("# new(doc|par).*\n", "", conllu)


@each_folder_with("pipeline")
def test_its_pipeline_parses_as_it_did_and_again_once_saved_or_exported(
    arcparse, release, tmp_path
):
    spacy.load(release / "pipeline").to_disk(tmp_path / "saved")
    exported = shutil.copytree(release / "pipeline", tmp_path / "exported")
    assert "needs no PyTorch" in arcparse("export", exported).out
    for model in (release / "pipeline", tmp_path / "saved", exported):
        parsed = arcparse("parse", release / "text.txt", "--model", model)
        assert sentences_of(parsed.out) == sentences_of(read(release / "text.conllu"))


@each_folder_with("pipeline")
def test_its_pipeline_trains_further(release):
    nlp = spacy.load(release / "pipeline")
    before, optimizer = nlp("Go on.").tensor, nlp.resume_training()
    for _ in range(2):  # spaCy steps the encoder one batch late
        nlp.update(examples_of(nlp), sgd=optimizer)
    assert (nlp("Go on.").tensor != before).any()


@each_folder_with("docs.spacy")
def test_its_docs_open_whole(release, vocab, tmp_path):
    docs = list(DocBin().from_disk(release / "docs.spacy").get_docs(vocab))
    write_conllu(docs, tmp_path / "docs.conllu", confidence=True)
    assert read(tmp_path / "docs.conllu") == read(release / "docs.conllu")
    goats = docs[-1][0]
    assert (goats._.fixed_head.text, goats._.fixed_dep) == ("eat", "nsubj")


@each_folder_with("corpus.parquet")
def test_its_corpus_opens_whole_and_can_be_searched(arcparse, release):
    assert arcparse("convert", release / "corpus.parquet", "-").out == read(
        release / "corpus.conllu"
    )
    with Corpus(release / "corpus.parquet") as corpus:
        counts = corpus.count("{upos:VERB}", by="genre")
        [hit] = corpus.search("{form:mice}")
    assert [(row["genre"], row["count"]) for row in counts] == [("nature", 2), ("trade", 1)]
    assert (hit["document"], hit["document.scores"]) == ("7", [1, 2.5])


@each_folder_with("docs.spacy")
def test_its_docs_can_be_cut_and_joined_once_they_are_stored_anew(release, vocab):
    def labels(doc):
        return [[label for _, label in token._.enhanced_heads] for token in doc]

    whole = Doc.from_docs(list(DocBin().from_disk(release / "docs.spacy").get_docs(vocab)))
    whole._.arcparse = whole._.arcparse
    parts = [sentence.as_doc(copy_user_data=True) for sentence in whole.sents]
    for first, second in permutations(parts, 2):
        assert labels(Doc.from_docs([first, second])) == labels(first) + labels(second)


@each_folder_with("docs.spacy")
def test_its_docs_never_give_wrong_edges_when_cut_and_joined_as_they_are(release, vocab):
    def labels(doc):
        return [[label for _, label in token._.enhanced_heads] for token in doc]

    docs = list(DocBin().from_disk(release / "docs.spacy").get_docs(vocab))
    whole = Doc.from_docs(docs)
    assert labels(whole) == [own for doc in docs for own in labels(doc)]
    parts = [sentence.as_doc(copy_user_data=True) for sentence in whole.sents]
    for first, second in permutations(parts, 2):
        expected = labels(first) + labels(second)
        with suppress(InputError):
            assert labels(Doc.from_docs([first, second])) == expected
    assert labels(Doc.from_docs(parts)) == labels(whole)
    with whole.retokenize() as retokenizer:
        for sentence in list(whole.sents):
            retokenizer.merge(sentence)
    assert any(labels(whole))
