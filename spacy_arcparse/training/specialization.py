"""Making a pipeline for each treebank that one network has learned, and `xx` for other languages.

The pipelines share the encoder. Each is narrowed to its treebank's labels, and learns its own
tokenizer, lemmas and calibration.
"""

import json
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.training import Example
from spacy.util import load_config

from ..doc.examples import ANY_LANGUAGE
from ..errors import InputError
from ..jobs.calibration import calibrate
from ..pipeline.base import HeadPipe
from ..pipeline.splitter.pipe import EudTreeSplitter
from ..pipeline.splitter.writing import Calibration
from ..pipeline.tagger.pipe import TreebankTagger
from ..runtime.network import network_of
from ..treebank.sentence import Sentence
from ..treebank.universal import as_universal, subtypes_in
from .compression import save_compressed
from .corpus import count_words, cut_runs, make_example, sample_runs
from .mixture import read_split, treebanks_in

# A key in `nlp.meta`: the tokenizer belongs to no language yet, so `adapt` learns one.
IS_UNIVERSAL = "is_universal"
# A treebank's folder may have this file: its name, url, license and author, as spaCy lists sources.
_SOURCE = "source.json"
# The pipeline `xx` learns and is calibrated on at most this many words of each treebank.
_UNIVERSAL_WORDS = {"train": 4000, "dev": 400}
_RUN_SENTENCES = 4  # the most sentences in one example


def pipeline_names(treebanks: Path) -> list[str]:
    """The pipelines to make: one for each treebank with a dev split, and `xx`. A treebank without a
    dev split only helps to train the network."""
    return [*treebanks_in(treebanks, "dev"), ANY_LANGUAGE]


def specialize(
    nlp: Language, treebanks: Path, name: str, output: Path, carried_over: Callable[[], Calibration]
) -> None:
    """Give the network one treebank's words, lemmas and labels. Calibrate, compress and save it.

    `nlp` comes from `load_for`. `carried_over` gives the splitter's calibration, should the
    treebank have no graphs.
    """
    examples = narrow(nlp, name, _read(treebanks, name, "train"))
    nlp.tokenizer.initialize(lambda: examples, nlp=nlp)
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, TreebankTagger):
            pipe.learn_lemmas(examples)
    calibrate(nlp, _read(treebanks, name, "dev"), str(treebanks / name / "dev.conllu"))
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, EudTreeSplitter) and not pipe.cfg["calibration"]:
            pipe.cfg["calibration"] = carried_over()
    _describe(nlp, treebanks, name)
    save_compressed(nlp, output)


def narrow(nlp: Language, name: str, sentences: list[Sentence]) -> list[Example]:
    """Limit each pipe to the labels of the treebank with these sentences, and return the sentences
    as examples."""
    runs = cut_runs(sentences, _RUN_SENTENCES, random.Random(0))
    examples = [make_example(nlp.vocab, run) for run in runs]
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, HeadPipe):
            pipe.narrow(name, examples)
    return examples


def load_for(network: Path, name: str, **settings: Any) -> Language:
    """Load the network as a pipeline for the treebank `name`, with an untrained tokenizer.

    `network` is the folder of the pipeline that has learned all the treebanks. `settings` override
    its config.
    """
    config = load_config(network / "config.cfg", interpolate=True)
    if "TreebankMixture" not in config["corpora"]["train"]["@readers"]:
        raise InputError("it was not trained on several treebanks")
    encoder = config["components"]["tok2vec"]["model"]
    overrides: dict[str, Any] = {
        "nlp.lang": _language_of(name),
        "nlp.tokenizer.@tokenizers": "spacy_arcparse.TreebankTokenizer.v2",
        "components.tok2vec.model.treebank": name,
        "components.tok2vec.model.mixed_precision": False,
        **settings,
    }
    if encoder.get("adapter_rank"):  # so that `adapt` leaves them as they are, and shared
        overrides["components.tok2vec.model.adapters_from"] = network.as_posix()
    nlp = spacy.load(network, config=overrides, exclude=["tokenizer"])
    if name not in network_of(nlp.get_pipe("tok2vec").model).sizes["treebanks"]:
        raise InputError(f"it did not learn the treebank {name!r}")
    return nlp


def _language_of(name: str) -> str:
    """A treebank's language: its name up to any underscore, or `xx` if spaCy lacks that
    language."""
    try:
        return spacy.util.get_lang_class(name.partition("_")[0]).lang
    except ImportError:
        return ANY_LANGUAGE


def _read(treebanks: Path, name: str, split: str) -> list[Sentence]:
    if name != ANY_LANGUAGE:
        return read_split(treebanks / name, split)
    return [
        sentence
        for other in treebanks_in(treebanks, split)
        for sentence in _universal_sample(read_split(treebanks / other, split), split)
    ]


def _universal_sample(sentences: list[Sentence], split: str) -> list[Sentence]:
    """A sample for `xx`, without lemmas and graphs, of sentences that have no multiword token and
    no word with a space. All of those would teach the conventions of one language."""
    subtypes = subtypes_in(sentences)
    plain = [s for s in sentences if not any(row.is_range or " " in row.form for row in s.rows)]
    runs = sample_runs(plain, min(count_words(plain), _UNIVERSAL_WORDS[split]), 1, random.Random(0))
    universal = [as_universal(sentence, subtypes) for [sentence] in runs]
    columns = "upos", "feats", "head", "deprel", "misc"
    return [sentence.only(*columns) for sentence in universal]


def _describe(nlp: Language, treebanks: Path, name: str) -> None:
    """Fill in the pipeline's meta. The network derives from all the treebanks, and so comes under
    all their licences."""
    sources = [json.loads(path.read_bytes()) for path in sorted(treebanks.glob(f"*/{_SOURCE}"))]
    licences = {part for source in sources for part in source["license"].split(" AND ")}
    nlp.meta.pop("performance", None)  # those scores are of all treebanks together
    nlp.meta |= {
        "lang": nlp.lang,
        "name": "arcparse" + name.removeprefix(name.partition("_")[0]),
        "version": "0.1.0",
        "license": " AND ".join(sorted(licences)),
        "sources": sources,
        IS_UNIVERSAL: name == ANY_LANGUAGE,
    }
