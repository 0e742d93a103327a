import pytest
import spacy
from helpers import REPOSITORY, case
from spacy.cli.train import train

from spacy_arcparse import pipelines
from spacy_arcparse.lang import dictionary


@pytest.fixture(autouse=True)
def without_dictionaries(monkeypatch):
    """Indexing them all would take minutes."""
    monkeypatch.setattr(dictionary, "_is_supported", lambda code: False)
    yield
    dictionary.dictionary_of.cache_clear()


@pytest.mark.parametrize("language", sorted({pipeline.language for pipeline in pipelines()}))
def test_the_fast_config_trains(language, tmp_path):
    overrides = {
        "nlp.lang": language,
        "paths.train": str(case("00")),
        "paths.dev": str(case("00")),
        "components.tok2vec.model.width": 16,
        "components.tok2vec.model.word_rows": 100,
        "components.tok2vec.model.part_rows": 100,
        "corpora.train.min_words": 0,
        "training.max_steps": 2,
    }
    train(REPOSITORY / "configs" / "fast.cfg", tmp_path, overrides=overrides)
    doc = spacy.load(tmp_path / "model-last")("Bakers knead dough.")
    assert (doc.lang_, doc.has_annotation("DEP")) == (language, True)
