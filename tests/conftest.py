import os
from types import SimpleNamespace

import pytest
import spacy
import torch
from helpers import REPOSITORY, SAMPLE
from hypothesis import HealthCheck, settings
from spacy.cli.train import train
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from spacy_arcparse.cli import main

os.environ["OMP_NUM_THREADS"] = "1"  # also for the programs that the tests start
torch.set_num_threads(1)
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def model_dir(tmp_path_factory):
    """fast.cfg, narrowed, and trained until it knows the sample by heart."""
    output = tmp_path_factory.mktemp("model")
    overrides = {
        "paths.train": str(SAMPLE),
        "paths.dev": str(SAMPLE),
        "components.tok2vec.model.width": 64,
        "components.tok2vec.model.depth": 1,
        "components.tok2vec.model.embed_width": 32,
        "components.tok2vec.model.word_rows": 1000,
        "components.tok2vec.model.part_rows": 2000,
        "components.arc_parser.model.projection_width": 24,
        "components.arc_parser.model.arc_width": 24,
        "corpora.train.min_words": 2000,
        "corpora.train.variants": 0.0,
        "training.batcher.words": 100,
        "training.max_epochs": 0,
        "training.max_steps": 220,
        "training.optimizer.learn_rate": 0.01,
    }
    train(REPOSITORY / "configs" / "fast.cfg", output, overrides=overrides)
    main(["export", str(output / "model-last")])
    return output / "model-last"


@pytest.fixture(scope="session")
def nlp(model_dir):
    return spacy.load(model_dir)


@pytest.fixture
def vocab():
    return spacy.blank("xx").vocab


@pytest.fixture
def arcparse(capfdbinary):
    """Run the command in this process. An exception that would be a traceback fails the test."""

    def run(*arguments):
        capfdbinary.readouterr()
        code, message = 0, ""
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code, message = (1, stop.code) if isinstance(stop.code, str) else (stop.code, "")
        out, err = capfdbinary.readouterr()
        return SimpleNamespace(code=code, out=out.decode(), err=err.decode() + message)

    return run


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A random BERT that spells words letter by letter, so that nothing is downloaded."""
    folder = tmp_path_factory.mktemp("bert")
    letters = "abcdefghijklmnopqrstuvwxyzT."
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{letter}" for letter in letters)]
    tokenizer = Tokenizer(
        models.WordPiece({piece: index for index, piece in enumerate(pieces)}, unk_token="[UNK]")
    )
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, unk_token="[UNK]", pad_token="[PAD]"
    ).save_pretrained(folder)
    sizes = {
        "hidden_size": 16,
        "num_hidden_layers": 5,
        "num_attention_heads": 2,
        "intermediate_size": 16,
    }
    BertModel(
        BertConfig(vocab_size=len(pieces), max_position_embeddings=128, **sizes)
    ).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session", autouse=True)
def cache_of_the_tests(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ARCPARSE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
