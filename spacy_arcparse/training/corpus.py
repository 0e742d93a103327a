"""The corpus reader that trains straight from CoNLL-U, and the making of spaCy's Examples.

Each Example is a run: a few consecutive sentences of one paragraph. A parser learns from runs where
sentences end.
"""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from spacy import registry
from spacy.attrs import POS, SENT_START
from spacy.language import Language
from spacy.training import Example
from spacy.vocab import Vocab

from ..doc.examples import IS_TRAINING_TEXT, IS_VARIANT
from ..doc.from_treebank import sentences_to_doc, words_to_doc
from ..errors import InputError
from ..files.conllu import read_sentences
from ..treebank.sentence import Sentence
from .layouts import Run, laid_out
from .variants import VARIANT, Composer


@registry.readers("spacy_arcparse.ConlluCorpus.v1")
def create_conllu_corpus(
    path: Path | None,
    max_sentences: int = 1,
    min_words: int = 0,
    gold_sentences: bool = False,
    gold_upos: bool = False,
    conllx: bool = False,
    skip_invalid: bool = False,
    variants: float = 0.0,
) -> "ConlluCorpus":
    """Examples with the treebank's own words.

    A Doc is a run of up to `max_sentences` sentences of one paragraph. A treebank of fewer than
    `min_words` is repeated, so that an epoch has enough steps. With `gold_sentences` and
    `gold_upos`, the pipeline is given the sentence boundaries and the tags. With `variants`, Docs
    get line breaks and curly quotes, and that share of words is added in other letter cases, in
    lists and the like.
    """
    if max_sentences < 1:
        raise ValueError(f"max_sentences must be at least 1, not {max_sentences}.")
    if variants < 0:
        raise ValueError(f"variants must be at least 0, not {variants}.")
    return ConlluCorpus(
        path, max_sentences, min_words, gold_sentences, gold_upos, conllx, skip_invalid, variants
    )


@dataclass
class ConlluCorpus:
    path: Path | None
    max_sentences: int
    min_words: int
    gold_sentences: bool
    gold_upos: bool
    conllx: bool
    skip_invalid: bool
    variants: float
    skipped: list[InputError] = field(default_factory=list, init=False)
    # spaCy asks for the examples twice for each pipe that it initializes.
    _cached: tuple[Language, list[Example]] | None = field(default=None, init=False, repr=False)

    def __call__(self, nlp: Language) -> Iterator[Example]:
        if self._cached is None or self._cached[0] is not nlp:
            given = {"gold_sentences": self.gold_sentences, "gold_upos": self.gold_upos}
            runs = self.runs(self.read(nlp))
            self._cached = nlp, [make_example(nlp.vocab, run, **given) for run in runs]
        return iter(self._cached[1])

    def read(self, nlp: Language) -> list[Sentence]:
        """The sentences of the file or folder. Graphs are checked only if the pipeline learns
        them."""
        if self.path is None:
            raise InputError("no treebank is given: set --paths.train and --paths.dev")
        path = Path(self.path)
        if not path.exists():
            raise InputError(f"{path}: no such file")
        self.skipped = []
        files = sorted(path.glob("*.conll*")) if path.is_dir() else [path]
        sentences = [
            sentence
            for file in files
            for sentence in read_sentences(
                file,
                conllx=self.conllx,
                sound_graphs="eud_tree_splitter" in nlp.pipe_factories.values(),
                on_invalid=self.skipped.append if self.skip_invalid else None,
            )
        ]
        if not sentences:
            raise InputError.at(str(path), 1, "there is no sentence to use")
        return sentences

    @staticmethod
    def check_heads(sentences: list[Sentence]) -> None:
        if not any(head is not None for sentence in sentences for head in sentence.heads):
            first = sentences[0]
            raise first.error(first.rows[0], "no word has a HEAD, so there is nothing to learn")

    def runs(self, sentences: list[Sentence]) -> list[Run]:
        """The sentences of each Doc."""
        rng, repeats = random.Random(0), max(-(-self.min_words // count_words(sentences)), 1)
        runs = cut_runs(sentences * repeats, self.max_sentences, rng)
        return with_variants(runs, self.variants, rng)


def count_words(sentences: Iterable[Sentence]) -> int:
    return sum(len(sentence.words) for sentence in sentences)


def cut_runs(sentences: Iterable[Sentence], max_sentences: int, rng: random.Random) -> list[Run]:
    """Cut sentences into runs of random length, each of which stays within a paragraph."""
    runs: list[Run] = []
    room = 0
    for sentence in sentences:
        if not room or sentence.starts_paragraph:
            runs.append([])
            room = rng.randint(1, max_sentences)
        runs[-1].append(sentence)
        room -= 1
    return runs


def sample_runs(
    sentences: list[Sentence], words: float, max_sentences: int, rng: random.Random
) -> list[Run]:
    """Runs of about this many words in all. No sentence comes again until all have come."""
    sample: list[Run] = []
    while words > 0:
        runs = cut_runs(sentences, max_sentences, rng)
        for run in rng.sample(runs, len(runs)):
            if words > 0:
                sample.append(run)
                words -= count_words(run)
    return sample


def with_variants(runs: list[Run], share: float, rng: random.Random) -> list[Run]:
    """The runs with varied spaces and quotes, followed by composed variants with this `share` of
    their words. A share of 0 leaves the runs as they are."""
    if not share:
        return runs
    composed = Composer(runs, rng).compose(share * sum(map(count_words, runs)))
    return [laid_out(run, rng) for run in runs] + composed


def make_example(
    vocab: Vocab, run: Run, *, gold_sentences: bool = False, gold_upos: bool = False
) -> Example:
    reference = sentences_to_doc(vocab, run, exact=False)
    if run[0].source == VARIANT:
        reference.user_data[IS_VARIANT] = True
    predicted, _ = words_to_doc(vocab, run)
    predicted.user_data[IS_TRAINING_TEXT] = True
    for attribute, is_given in ((SENT_START, gold_sentences), (POS, gold_upos)):
        if is_given:
            predicted.from_array([attribute], reference.to_array([attribute]))
    return Example(predicted, reference)
