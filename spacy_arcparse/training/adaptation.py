"""Training a finished pipeline further on a few sentences, for `arcparse adapt`.

A pipeline that knows its language must not forget it. So it is held in place: it also reads
reworded copies of the sentences (see `rehearsal`), and its parser is anchored to the probabilities
of the starting pipeline wherever those are right. The universal pipeline `xx` is adapted to a new
language, and so is trained without either restraint.
"""

import random
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import mean

from spacy.language import Language
from spacy.pipeline import Tok2Vec
from spacy.tokens import Doc
from spacy.training import Example

from ..doc.examples import ANY_LANGUAGE
from ..encoders.frozen.network import transformers_of
from ..errors import InputError
from ..files.conllu import write_sentences
from ..jobs.calibration import reads_gold_upos, recalibrate
from ..pipeline.base import HeadPipe
from ..pipeline.clearnlp.pipe import refuse_clearnlp_labels
from ..pipeline.head import Encoded
from ..pipeline.parser.pipe import ArcParser
from ..treebank.sentence import BLANK, Sentence
from .context import choose_context
from .corpus import count_words, create_conllu_corpus, make_example
from .corrections import has_stale_graph, without_graph
from .loop import train
from .rehearsal import agrees, parsed_anew, rehearsals
from .specialization import IS_UNIVERSAL

# A treebank with fewer words is repeated, so that an epoch has enough steps to learn from.
_LEAST_WORDS = 4000
_LOGGED_SENTENCES = 300  # the training log scores at most this many of the training sentences
# Without a dev file, a treebank of at least this many sentences has one part in so many held out.
_LEAST_TO_HOLD_OUT, _HELD_OUT_PARTS = 100, 10
_RARE_LABEL = 10  # a sentence is not held out if it has a relation that occurs fewer times
# With its usual epsilon, Adam would move the weights at the full rate even on the tiny gradients of
# what the pipeline knows already.
_EPSILON = 1e-4
# Patterns for the names of parameters, with their multiples of the rate. At the plain rate a new
# label would not part from the old one that it copies.
_GROUPS = {
    "pretrained": ("^(embeddings|encoder|transformer|layers)[.]", 0.05),
    "relations": ("label_scorer[.]3|^relations[.]", 50),
    "tags": ("^(weight|bias|parts[.]weight)$", 5),
}
# Where the pipeline is held in place, the layers that choose labels do more of the learning. A very
# small treebank lacks many labels and so cannot hold them, and it does without these rates.
_GROUPS_WHEN_HELD = {
    "labels": ("label_scorer[.]3", 100),
    "below_labels": ("label_scorer[.]0", 20),
    **_GROUPS,
    "encoder": ("^(words|parts|mix|lstms|norms)[.]", 0.3),
}


def adapt(
    nlp: Language,
    start: Language,
    treebank: Path,
    dev: Path | None,
    scratch: Path,
    epochs: int,
    learn_rate: float,
) -> Path:
    """Add the treebank's labels to our pipes, and train them. Returns a folder in `scratch`.

    `start` is a second copy of the pipeline, which stays as it is.
    """
    refuse_clearnlp_labels(nlp)
    if not any(isinstance(pipe, HeadPipe) for _, pipe in nlp.pipeline):
        raise InputError("the pipeline has none of spacy_arcparse's pipes")
    given = ["upos"] if reads_gold_upos(nlp) else []
    sentences = _read(nlp, treebank)
    parses = parsed_anew(nlp, sentences, *given)
    sentences = _without_stale_graphs(sentences, parses)
    held_out = set() if dev else _held_out(sentences)
    taught = [number for number in range(len(sentences)) if number not in held_out]
    scored = (
        _read(nlp, dev) if dev else [sentences[number] for number in sorted(held_out or taught)]
    )
    before = _las(scored, parsed_anew(nlp, scored, *given))

    own = [sentences[number] for number in taught]
    repeats = -(-_LEAST_WORDS // count_words(own))
    scratch.mkdir()
    write_sentences(own[:_LOGGED_SENTENCES], scratch / "dev.conllu")
    if nlp.meta.get(IS_UNIVERSAL):  # a new language, so nothing needs to be held in place
        choose_context(nlp, ANY_LANGUAGE, own)
        write_sentences(own * repeats, scratch / "train.conllu")
        _configure(nlp, scratch, epochs, learn_rate, _GROUPS)
    else:  # one long epoch, so that each pass has its own reworded copies
        passes, own_parses = epochs * repeats, [parses[number] for number in taught]
        copies = rehearsals(nlp, own, own_parses, passes, *given)
        write_sentences(chain(own * passes, copies), scratch / "train.conllu")
        is_varied = len(sentences) >= _LEAST_TO_HOLD_OUT
        _configure(nlp, scratch, 1, learn_rate, _GROUPS_WHEN_HELD if is_varied else _GROUPS)
        _anchor_parsers(nlp, start)
    for network in (*transformers_of(nlp), *transformers_of(start)):
        network.vector_folder = scratch  # no later run reads these
    _add_labels(nlp, sentences)
    train(nlp, scratch)

    if dev or held_out:
        recalibrate(nlp, scored, str(dev or treebank))
        nlp.to_disk(scratch / "model-last")
    after = _las(scored, parsed_anew(nlp, scored, *given))
    source = dev or ("held-out sentences" if held_out else "the training sentences")
    words = f"{count_words(scored):,} words"
    print(f"LAS on {source} ({words}): {before:.2f} before, {after:.2f} after")
    return scratch / "model-last"


def _read(nlp: Language, treebank: Path) -> list[Sentence]:
    corpus = create_conllu_corpus(treebank)
    corpus.check_heads(sentences := corpus.read(nlp))
    return sentences


def _without_stale_graphs(sentences: list[Sentence], parses: list[Sentence]) -> list[Sentence]:
    is_stale = list(map(has_stale_graph, sentences, parses))
    if any(is_stale):
        first = sentences[is_stale.index(True)]
        print(
            f"{first.source}:{first.line}: DEPS does not follow the tree in {sum(is_stale)} "
            "sentences from here on, so only their trees are learned",
            file=sys.stderr,
        )
    return [
        without_graph(own) if stale else own for own, stale in zip(sentences, is_stale, strict=True)
    ]


def _held_out(sentences: list[Sentence]) -> set[int]:
    """The indices of the sentences to hold out: about a tenth, or none of a small treebank.
    Sentences with a rare label are needed for learning, and are never held out."""
    counts = Counter(word.deprel for sentence in sentences for word in sentence.words)
    spare = [
        number
        for number, sentence in enumerate(sentences)
        if all(word.head != BLANK and counts[word.deprel] >= _RARE_LABEL for word in sentence.words)
    ]
    wanted = len(sentences) // _HELD_OUT_PARTS if len(sentences) >= _LEAST_TO_HOLD_OUT else 0
    return set(random.Random(0).sample(spare, min(wanted, len(spare))))


def _las(gold: list[Sentence], parses: list[Sentence]) -> float:
    """The labelled attachment score in percent. It compares subtypes too, since a new label often
    is one."""
    words, guesses = (chain.from_iterable(own.words for own in side) for side in (gold, parses))
    pairs = zip(words, guesses, strict=True)
    return 100 * mean(agrees(word, guess) for word, guess in pairs if word.head != BLANK)


def _anchor_parsers(nlp: Language, start: Language) -> None:
    for name, pipe in nlp.pipeline:
        if isinstance(pipe, ArcParser):
            pipe.anchor = partial(_encode, start.get_pipe(name))


def _encode(parser: ArcParser, docs: Sequence[Doc]) -> Encoded:
    """Encode copies of the Docs, since an encoder leaves its vectors on the Doc that it reads."""
    return parser.model.predict([doc.copy() for doc in docs])


def _add_labels(nlp: Language, sentences: list[Sentence]) -> None:
    """Give each pipe the labels that it lacks. The examples carry the pipeline's own guesses, so
    that a new label can start as a copy of the one that is guessed in its place."""
    given = {"gold_sentences": True, "gold_upos": reads_gold_upos(nlp)}
    examples = [make_example(nlp.vocab, [sentence], **given) for sentence in sentences]
    if nlp.meta.pop(IS_UNIVERSAL, False):
        nlp.tokenizer.initialize(lambda: examples, nlp=nlp)
    guesses = nlp.pipe(example.predicted.copy() for example in examples)
    tried = [
        Example(guess, example.reference) for guess, example in zip(guesses, examples, strict=True)
    ]
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, HeadPipe):
            pipe.extend_labels(tried)


def _configure(
    nlp: Language,
    corpora: Path,
    epochs: int,
    learn_rate: float,
    groups: Mapping[str, tuple[str, float]],
) -> None:
    ours = {name for name, pipe in nlp.pipeline if isinstance(pipe, HeadPipe)}
    encoders = [
        name
        for name, pipe in nlp.pipeline
        if isinstance(pipe, Tok2Vec) and ours.intersection(pipe.listening_components)
    ]
    reader = {
        "@readers": "spacy_arcparse.ConlluCorpus.v1",
        "gold_upos": reads_gold_upos(nlp),
    }
    nlp.config["corpora"] = {
        "train": reader | {"path": str(corpora / "train.conllu"), "max_sentences": 4},
        "dev": reader | {"path": str(corpora / "dev.conllu"), "gold_sentences": True},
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
        "eval_frequency": 10**9,  # so it evaluates only at the start and at the end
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
                for name, (pattern, multiple) in groups.items()
            },
        },
    }
