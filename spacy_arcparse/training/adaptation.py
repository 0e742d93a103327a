"""Training a finished pipeline further, on a few sentences."""

from pathlib import Path

from spacy.language import Language
from spacy.pipeline import Tok2Vec
from spacy.training import Example

from ..errors import InputError
from ..pipeline.base import HeadPipe
from ..pipeline.clearnlp.pipe import refuse_clearnlp_labels
from .calibration import reads_gold_upos
from .corpus import create_conllu_corpus
from .loop import train
from .specialization import IS_UNIVERSAL

# A smaller treebank is repeated, so that an epoch is worth some steps.
_LEAST_WORDS = 4000
# Adam would else move the weights at full rate on the tiny gradients of what is known already.
_EPSILON = 1e-4
# Patterns for the names of parameters, with their multiples of the rate. At the plain rate a new
# label would not part from the old one that it copies.
_GROUPS = {
    "pretrained": ("^(embeddings|encoder|transformer|layers)[.]", 0.05),
    "relations": ("label_scorer[.]3|^relations[.]", 50),
    "tags": ("^(weight|bias|parts[.]weight)$", 5),
}


def adapt(nlp: Language, treebank: Path, output: Path, epochs: int, learn_rate: float) -> None:
    """Add the treebank's labels to our pipes, and train them into `output` as `train` does."""
    refuse_clearnlp_labels(nlp)
    ours = {name: pipe for name, pipe in nlp.pipeline if isinstance(pipe, HeadPipe)}
    if not ours:
        raise InputError("the pipeline has none of spacy_arcparse's pipes")
    corpus = create_conllu_corpus(treebank, gold_sentences=True, gold_upos=reads_gold_upos(nlp))
    corpus.check_heads(corpus.read(nlp))
    examples = list(corpus(nlp))
    if nlp.meta.pop(IS_UNIVERSAL, False):
        nlp.tokenizer.initialize(lambda: examples, nlp=nlp)
    guesses = nlp.pipe(example.predicted.copy() for example in examples)
    tried = [
        Example(guess, example.reference) for guess, example in zip(guesses, examples, strict=True)
    ]
    for pipe in ours.values():
        pipe.extend_labels(tried)

    encoders = [
        name
        for name, pipe in nlp.pipeline
        if isinstance(pipe, Tok2Vec) and ours.keys() & pipe.listening_components
    ]
    reader = {
        "@readers": "spacy_arcparse.ConlluCorpus.v1",
        "path": str(treebank),
        "gold_upos": corpus.gold_upos,
    }
    nlp.config["corpora"] = {
        "train": reader | {"max_sentences": 4, "min_words": _LEAST_WORDS},
        "dev": reader | {"gold_sentences": True},
    }
    nlp.config["training"] |= {
        "train_corpus": "corpora.train",
        "dev_corpus": "corpora.dev",
        "frozen_components": [name for name in nlp.pipe_names if name not in [*ours, *encoders]],
        "annotating_components": [],
        "dropout": 0.0,
        "patience": 0,
        "max_epochs": epochs,
        "max_steps": 0,
        "eval_frequency": 10**9,  # so at the start and at the end
        "batcher": {"@batchers": "spacy_arcparse.batch_by_length.v1", "words": 200},
        "optimizer": {
            "@optimizers": "spacy_arcparse.AdamW.v1",
            "total_steps": 0,
            "learn_rate": learn_rate,
            "warmup": 0.1,
            "weight_decay": 0.0,
            "eps": _EPSILON,
            "groups": {
                name: {"pattern": pattern, "learn_rate": learn_rate * multiple}
                for name, (pattern, multiple) in _GROUPS.items()
            },
        },
    }
    train(nlp, output)
