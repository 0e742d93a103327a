"""Fitting a config to its treebank, before anything is initialized.

Our configs name the callback `fit_to_treebank.v1`, so that this also happens under `spacy train`.
"""

from collections.abc import Callable, Iterable
from importlib.metadata import version

from confection import ConfigValidationError
from spacy import registry
from spacy.language import Language
from spacy.pipeline import Tok2Vec
from spacy.util import resolve_dot_names
from thinc.api import Config
from wasabi import Printer

from ..doc.examples import ANY_LANGUAGE, TREEBANK
from ..doc.storage import EDGES, entries
from ..encoders.sharing import size_listeners
from ..errors import InputError
from ..treebank.sentence import BLANK, Sentence
from .context import choose_context, takes_context
from .corpus import ConlluCorpus, count_words
from .mixture import TreebankMixture

# By factory, the columns that a pipe learns from.
_COLUMNS = {"treebank_tagger": ("lemma", "upos", "xpos", "feats"), "eud_tree_splitter": ("deps",)}


class TreebankError(ConfigValidationError, InputError):
    """An InputError that is a config error too, since those are the only ones that `spacy train`
    reports without a traceback."""

    def __str__(self) -> str:
        return str(self.desc)


@registry.callbacks("spacy_arcparse.fit_to_treebank.v1")
def create_fit_to_treebank() -> Callable[[Language], None]:
    return fit_to_treebank


def fit_to_treebank(nlp: Language) -> None:
    """Check the treebank, leave out the pipes that it cannot teach, and turn epochs into steps."""
    config = nlp.config.interpolate()
    # Without paths, the examples come from the caller of `nlp.initialize`.
    if config["paths"].get("train") or config["paths"].get("dev"):
        _fit(nlp, config)
    set_steps(nlp, nlp.config.interpolate()["training"]["max_steps"])
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, Tok2Vec):
            size_listeners(pipe)
    # Left to itself, `spacy package` would tie the model to this minor version.
    nlp.meta.setdefault("requirements", [f"spacy_arcparse>={version('spacy_arcparse')}"])


def set_steps(nlp: Language, steps: int) -> None:
    """Set the number of steps for the run and for its optimizer. The optimizer gets the number
    itself, since `nlp.resume_training` cannot resolve a reference."""
    training = nlp.config["training"]
    training["max_steps"] = steps
    if "total_steps" in training["optimizer"]:
        training["optimizer"]["total_steps"] = steps


def _fit(nlp: Language, config: Config) -> None:
    training = config["training"]
    train, dev = resolve_dot_names(config, [training["train_corpus"], training["dev_corpus"]])
    try:
        if isinstance(train, TreebankMixture):
            _fit_to_mixture(nlp, train, dev)
        if not isinstance(train, ConlluCorpus):
            plan_steps(nlp, (range(len(example)) for example in train(nlp)))
            return
        sentences = _read(train, nlp)
        if isinstance(dev, ConlluCorpus):
            _read(dev, nlp)
        train.check_heads(sentences)
    except InputError as error:
        raise TreebankError(title="The treebank cannot be used", desc=str(error)) from None
    _leave_out_pipes(nlp, sentences)
    choose_context(nlp, nlp.lang, sentences)
    plan_steps(nlp, [range(count_words(run)) for run in train.runs(sentences)])


def _fit_to_mixture(nlp: Language, train: TreebankMixture, dev: Callable) -> None:
    """Fit the pipeline to several treebanks. The encoders are told the treebanks' names here, since
    they are initialized on too few examples to find them all."""
    dev(nlp)  # so that a fault in the dev split is reported now
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, Tok2Vec):
            pipe.model.attrs[TREEBANK] = [ANY_LANGUAGE, *train.names()]
    if takes_context(nlp):
        for name in train.names():
            choose_context(nlp, name.partition("_")[0], train.read_one(name))
    if not any(entries(example.reference, EDGES) for example in train(nlp)):
        _leave_out(nlp, "eud_tree_splitter")
    columns = "POS", "TAG", "MORPH", "LEMMA"
    if not any(own.reference.has_annotation(column) for own in train(nlp) for column in columns):
        _leave_out(nlp, "treebank_tagger")


def _read(corpus: ConlluCorpus, nlp: Language) -> list[Sentence]:
    sentences = corpus.read(nlp)
    if corpus.skipped:
        Printer().warn(
            f"Skipped {len(corpus.skipped)} invalid sentences. The first: {corpus.skipped[0]}"
        )
    return sentences


def _leave_out_pipes(nlp: Language, sentences: list[Sentence]) -> None:
    for factory, columns in _COLUMNS.items():
        words = (word for sentence in sentences for word in sentence.words)
        if all(getattr(word, column) == BLANK for word in words for column in columns):
            _leave_out(nlp, factory)


def _leave_out(nlp: Language, factory: str) -> None:
    for name in [name for name in nlp.pipe_names if nlp.pipe_factories[name] == factory]:
        missing = " or ".join(_COLUMNS[factory]).upper()
        Printer().warn(f"The treebank has no {missing}, so {name} is left out of the pipeline")
        for score in nlp.get_pipe_meta(name).default_score_weights or ():
            nlp.config["training"]["score_weights"][score] = None
        nlp.remove_pipe(name)


def plan_steps(nlp: Language, docs: Iterable[range]) -> None:
    """Turn the config's epochs into steps, given a range as long as each training Doc.

    The optimizer's schedule needs the number of steps. That number is rounded down to a whole
    number of evaluations, so that the last step is evaluated.
    """
    training = nlp.config.interpolate()["training"]
    batcher = registry.resolve({"batcher": training["batcher"]})["batcher"]
    limits = [training["max_steps"]]
    if training["max_epochs"] > 0:  # else the corpus may be an endless stream
        limits.append(training["max_epochs"] * sum(1 for _ in batcher(docs)))
    if steps := min((limit for limit in limits if limit > 0), default=0):
        evaluations = max(round(steps / training["eval_frequency"]), 1)
        frequency = steps // evaluations
        planned = {
            "max_epochs": min(training["max_epochs"], 0),
            "max_steps": frequency * evaluations,
            "eval_frequency": frequency,
        }
        nlp.config["training"].update(planned)
