"""The steps before and after a student's training, for `arcparse distill`.

A student is a fast pipeline that learns from a teacher's parses of raw text. `write_lessons` makes
its treebank folder (the "lessons"). After training, `prune` cuts its table of wordpieces, and
`finish` makes a pipeline for each teacher's language.
"""

import random
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import spacy
from spacy.language import Language

from ..caches import LONGEST_WORD
from ..errors import InputError
from ..files.conllu import conllu_files_in, read_sentences, write_sentences
from ..jobs.annotator import Annotator
from ..jobs.calibration import calibrate
from ..lemmas.tagged import TaggedForm
from ..pipeline.base import HeadPipe
from ..pipeline.clearnlp.pipe import ClearNlpLabels
from ..pipeline.tagger.pipe import TreebankTagger
from ..treebank.sentence import BLANK, Row, Sentence
from .compression import save_compressed
from .corpus import count_words, cut_runs
from .mixture import read_split, treebanks_in
from .specialization import load_for, narrow
from .wordpieces import keep_wordpieces

STUDENT_CONFIG = Path(__file__).with_name("student.cfg")
# This many words of the teacher's parses join the treebank, since the student takes its labels from
# there, and the teacher may give graphs where the treebank has none. Without a treebank, the larger
# number stands in for it.
_TAUGHT_WORDS, _TAUGHT_WORDS_ALONE = 8000, 80_000
# The most words of the dev split. If it is cut from the parses, it takes at most this share of
# them.
_DEV_WORDS, _MOST_DEV_SHARE = 25_000, 0.1
_RUN_SENTENCES = 4  # the parses are shuffled in runs of up to this many sentences


def write_lessons(teacher: Language, parses: Path, treebank: Path | None, folder: Path) -> None:
    """Write the student's treebank folder, with the teacher's parses for what `treebank` lacks."""
    runs = cut_runs(_parses_in(parses), _RUN_SENTENCES, random.Random(0))
    if len(runs) < 2:
        raise InputError(f"{parses}: there is too little text to learn from")
    random.Random(0).shuffle(runs)
    unused = iter(runs)
    folder.mkdir(parents=True)
    if treebank:
        dev = _first(([sentence] for sentence in read_split(treebank, "dev")), _DEV_WORDS)
        dev = _with_graphs(teacher, dev, str(treebank / "dev.conllu"))
        for file in treebank.glob("train*.conllu"):  # apart, since a config may repeat one by name
            write_sentences(read_sentences(file), folder / file.name)
    else:
        dev = _first(unused, min(_DEV_WORDS, _MOST_DEV_SHARE * sum(map(count_words, runs))))
    write_sentences(dev, folder / "dev.conllu")
    taught = _first(unused, _TAUGHT_WORDS if treebank else _TAUGHT_WORDS_ALONE)
    write_sentences(taught, folder / "train-taught.conllu")


def prune(network: Path, lessons: Path, parses: Path, output: Path) -> None:
    """Save the network with only the wordpieces that it has read in training.

    `lessons` and `parses` have a subfolder for each of its languages.
    """
    forms = {
        name: {word.form for word in _words_learned(lessons / name, parses / name)}
        for name in treebanks_in(lessons, "train")
    }
    keep_wordpieces(nlp := spacy.load(network), forms)
    nlp.to_disk(output)


def finish(network: Path, teacher: Language, lessons: Path, parses: Path, output: Path) -> None:
    """Save the student as a pipeline for the teacher's language, with the teacher's tokenizer and
    lemmas."""
    name, theirs = teacher.lang, _by_factory(teacher)
    settings = teacher.config.interpolate()["components"]
    ours = spacy.util.load_config(network / "config.cfg")["components"]
    valid_ud = {
        f"components.{factory}.valid_ud": bool(settings[pipe.name].get("valid_ud"))
        for factory, pipe in theirs.items()
        if "valid_ud" in ours.get(factory, ())
    }
    nlp = load_for(network, name, **valid_ud)
    narrow(nlp, name, read_split(lessons / name, "train"))
    for factory, pipe in _by_factory(nlp).items():
        if factory in theirs:
            pipe.follow(theirs[factory])
        if isinstance(pipe, TreebankTagger):
            pipe.learn_shortcuts(map(_tagged, _words_learned(lessons / name, parses / name)))
    relabellers = [own for own, pipe in nlp.pipeline if isinstance(pipe, ClearNlpLabels)]
    with nlp.select_pipes(disable=relabellers):
        calibrate(nlp, read_split(lessons / name, "dev"), str(lessons / name / "dev.conllu"))
    nlp.tokenizer = teacher.tokenizer
    nlp.config["nlp"]["tokenizer"] = teacher.config.interpolate()["nlp"]["tokenizer"]
    nlp.meta.pop("performance", None)  # those scores are of all languages together
    nlp.meta |= {key: teacher.meta[key] for key in ("license", "sources") if key in teacher.meta}
    nlp.meta |= {"lang": name, "name": "arcparse", "version": "0.1.0"}
    save_compressed(nlp, output)


def _by_factory(nlp: Language) -> dict[str, HeadPipe]:
    pipes = nlp.pipeline
    return {nlp.pipe_factories[name]: pipe for name, pipe in pipes if isinstance(pipe, HeadPipe)}


def _parses_in(folder: Path) -> Iterator[Sentence]:
    return chain.from_iterable(map(read_sentences, conllu_files_in(folder)))


def _words_learned(lessons: Path, parses: Path) -> Iterator[Row]:
    sentences = chain(read_split(lessons, "train"), _parses_in(parses))
    return (
        word for sentence in sentences for word in sentence.words if len(word.form) <= LONGEST_WORD
    )


def _tagged(word: Row) -> TaggedForm:
    return TaggedForm.of(word.form, word.upos, "" if word.xpos == BLANK else word.xpos, word.feats)


def _first(runs: Iterable[list[Sentence]], words: float) -> list[Sentence]:
    """The sentences of as many runs as reach this number of words."""
    sentences: list[Sentence] = []
    for run in runs:
        sentences += run
        if (words := words - count_words(run)) <= 0:
            break
    return sentences


def _with_graphs(teacher: Language, gold: list[Sentence], source: str) -> list[Sentence]:
    """The gold sentences. If they have no graphs, the teacher adds its own over the gold trees, so
    that the student's edges can be calibrated."""
    has_graphs = any(sentence.has_graph for sentence in gold)
    if has_graphs or "eud_tree_splitter" not in _by_factory(teacher):
        return gold
    return list(Annotator(teacher, keep_heads=True).annotate(gold, source))
