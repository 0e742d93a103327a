"""Calibrating the confidence of enhanced edges for a treebank that has no enhanced graphs.

A network that learns several treebanks carries graphs over to such a treebank from the others, and
there is no gold to calibrate them on. So each treebank that does have graphs is treated in turn as
if it had none. A new splitter learns from the other treebanks, and is judged on this one's dev
split, by head and universal relation. One calibration is fitted to all those outcomes.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy.language import Language
from spacy.training import Example
from spacy.util import fix_random_seed

from ..doc.examples import TREEBANK
from ..encoders.frozen.network import transformers_of
from ..eud.tree import universal
from ..jobs.calibration import Outcomes, calibrate, fit_outcomes, outcomes
from ..pipeline.parser.pipe import ArcParser
from ..pipeline.splitter.pipe import EudTreeSplitter
from ..pipeline.splitter.writing import Calibration
from ..treebank.sentence import Sentence
from .batcher import batch_by_length
from .corpus import count_words, make_example, sample_runs
from .corrections import without_graph
from .mixture import read_split, treebanks_in
from .optimizer import create_adamw

# The most words of each treebank that train a splitter, and that judge it.
_TRAINING_WORDS, _JUDGED_WORDS = 8000, 3000
_EPOCHS, _BATCH_WORDS = 3, 400  # of each splitter's training


def carried_over_calibration(treebanks: Path, load: Callable[[str], Language]) -> Calibration:
    """The calibration for carried-over graphs, which is empty unless at least two treebanks have
    graphs.

    `load` takes a treebank's name, and returns the network as a pipeline for that treebank.
    """
    samples = {
        name: sample
        for name in treebanks_in(treebanks, "train")
        if (sample := _with_graphs(read_split(treebanks / name, "train"), _TRAINING_WORDS))
    }
    names = [name for name in treebanks_in(treebanks, "dev") if name in samples]
    if len(samples) < 2:  # a splitter would have no other treebank to learn from
        names = []
    found: dict[str, Outcomes] = defaultdict(Outcomes)
    with TemporaryDirectory() as scratch:
        for name in names:
            for network in transformers_of(nlp := load(name)):
                network.vector_folder = Path(scratch)  # no later run reads these
            _hold_out(nlp, name, samples)
            for kind, own in _judge(nlp, treebanks / name).items():
                found[kind].extend(own)
    return fit_outcomes(found, ("basic", "further"))


def _judge(nlp: Language, treebank: Path) -> dict[str, Outcomes]:
    """The outcomes of the pipeline's edges on the treebank's dev split. The parser is calibrated
    first, since an edge's confidence builds on the parser's."""
    source = str(treebank / "dev.conllu")
    if not (judged := _with_graphs(read_split(treebank, "dev"), _JUDGED_WORDS)):
        return {}
    calibrate(nlp, list(map(without_graph, judged)), source)
    return outcomes(nlp, judged, source, compared=universal)


def _with_graphs(sentences: list[Sentence], most_words: int) -> list[Sentence]:
    sentences = [sentence for sentence in sentences if sentence.has_graph]
    runs = sample_runs(sentences, min(count_words(sentences), most_words), 1, random.Random(0))
    return [sentence for [sentence] in runs]


def _hold_out(nlp: Language, name: str, samples: dict[str, list[Sentence]]) -> None:
    """Make the pipeline as it would be if this treebank had no graphs."""
    fix_random_seed(0)
    others = [_examples(nlp, other, samples[other]) for other in samples if other != name]
    own = _examples(nlp, name, map(without_graph, samples[name]))
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, EudTreeSplitter):
            _train(pipe, nlp, list(chain.from_iterable(others)))
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, ArcParser | EudTreeSplitter):
            pipe.narrow(name, own)


def _examples(nlp: Language, name: str, sentences: Iterable[Sentence]) -> list[Example]:
    examples = [make_example(nlp.vocab, [sentence], gold_sentences=True) for sentence in sentences]
    for example in examples:
        example.predicted.user_data[TREEBANK] = name
    return examples


def _train(splitter: EudTreeSplitter, nlp: Language, examples: list[Example]) -> None:
    """Train the splitter alone, on the vectors and trees that the other pipes leave on the Docs."""
    list(nlp.pipe((example.predicted for example in examples), disable=[splitter.name]))
    splitter.initialize(lambda: examples, nlp=nlp)
    batches = [
        batch
        for _ in range(_EPOCHS)
        for batch in batch_by_length(random.sample(examples, len(examples)), _BATCH_WORDS)
    ]
    optimizer = create_adamw(total_steps=len(batches))
    for batch in batches:
        splitter.update(batch, sgd=optimizer)
        optimizer.step_schedules()
