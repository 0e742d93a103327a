"""The corpus reader for several treebanks at once, from a folder with a subfolder for each."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import sqrt
from pathlib import Path
from weakref import WeakKeyDictionary

from spacy import registry
from spacy.language import Language
from spacy.training import Example

from ..doc.examples import ANY_LANGUAGE, TREEBANK
from ..errors import InputError
from ..files.conllu import read_sentences
from ..treebank.sentence import Sentence
from ..treebank.universal import as_universal, subtypes_in
from .corpus import count_words, cut_runs, make_example, sample_runs, with_variants
from .layouts import Run

# spaCy makes a new reader for each stage of a run, and the examples take a minute to build.
_EXAMPLES: WeakKeyDictionary[Language, dict["TreebankMixture", list[Example]]] = WeakKeyDictionary()


@registry.readers("spacy_arcparse.TreebankMixture.v1")
def create_treebank_mixture(
    path: Path | None,
    split: str = "train",
    even_words: int = 50_000,
    max_words: int = 0,
    universal_share: float = 0.0,
    max_sentences: int = 1,
    gold_sentences: bool = False,
    variants: float = 0.0,
    repeats: dict[str, int] | None = None,
) -> "TreebankMixture":
    """Examples that know their treebank, from the files `path/NAME/SPLIT*.conllu`.

    Every word is read. A treebank of n words, fewer than `even_words`, is repeated up to the square
    root of n * `even_words`. With `max_words`, each gives up to that many and none is
    repeated. `universal_share` of them all are added as the treebank `xx`, with universal labels.
    `repeats` says how many times the files of a name are read, as in {"train-everyday": 3}.
    The other settings are those of ConlluCorpus.
    """
    if min(max_sentences, even_words) < 1 or min(max_words, variants) < 0:
        raise ValueError("max_sentences and even_words are at least 1, and the rest at least 0.")
    if not 0 <= universal_share <= 1:
        raise ValueError(f"universal_share is a share from 0 to 1, not {universal_share}.")
    if min((repeats or {}).values(), default=1) < 1:
        raise ValueError(f"Each of repeats is at least 1, unlike in {repeats}.")
    return TreebankMixture(
        path,
        split,
        even_words,
        max_words,
        universal_share,
        max_sentences,
        gold_sentences,
        variants,
        tuple((repeats or {}).items()),
    )


@dataclass(frozen=True)
class TreebankMixture:
    path: Path | None
    split: str
    even_words: int
    max_words: int
    universal_share: float
    max_sentences: int
    gold_sentences: bool
    variants: float
    repeats: tuple[tuple[str, int], ...]

    def __call__(self, nlp: Language) -> Iterator[Example]:
        made = _EXAMPLES.setdefault(nlp, {})
        if self not in made:
            made[self] = [self._example(nlp, name, run) for name, run in self.runs()]
        return iter(made[self])

    def names(self) -> list[str]:
        if self.path is None:
            raise InputError("no treebanks are given: set --paths.train and --paths.dev")
        return treebanks_in(Path(self.path), self.split)

    def read(self) -> list[Sentence]:
        """The whole split of every treebank."""
        return [sentence for name in self.names() for sentence in self.read_one(name)]

    def read_one(self, name: str) -> list[Sentence]:
        return read_split(Path(self.path or "", name), self.split)

    def runs(self) -> Iterator[tuple[str, Run]]:
        """The treebank and the sentences of each Doc."""
        for name in self.names():
            sentences, rng = self.read_one(name), random.Random(0)
            runs = self._sample(sentences, rng) + self._repeated(sentences, rng)
            runs = with_variants(runs, self.variants, rng)
            yield from ((name, run) for run in runs)
            subtypes = subtypes_in(sentences)
            for run in rng.sample(runs, round(self.universal_share * len(runs))):
                yield ANY_LANGUAGE, [as_universal(sentence, subtypes) for sentence in run]

    def _sample(self, sentences: list[Sentence], rng: random.Random) -> list[Run]:
        words = count_words(sentences)
        evened = max(words, sqrt(words * self.even_words))
        wanted = min(words, self.max_words) if self.max_words else evened
        return sample_runs(sentences, wanted, self.max_sentences, rng)

    def _repeated(self, sentences: list[Sentence], rng: random.Random) -> list[Run]:
        """The further copies of the files that `repeats` names."""
        runs = []
        for name, times in self.repeats:
            own = [sentence for sentence in sentences if Path(sentence.source).stem == name]
            runs += cut_runs(own * (times - 1), self.max_sentences, rng)
        return runs

    def _example(self, nlp: Language, name: str, run: Run) -> Example:
        example = make_example(nlp.vocab, run, gold_sentences=self.gold_sentences)
        example.predicted.user_data[TREEBANK] = name
        return example


def treebanks_in(folder: Path, split: str) -> list[str]:
    """The names of the subfolders that have this split."""
    names = sorted({file.parent.name for file in folder.glob(f"*/{split}*.conllu")})
    if not names:
        raise InputError(f"{folder}: there is no subfolder with a {split}.conllu")
    if ANY_LANGUAGE in names:
        raise InputError(f"{folder / ANY_LANGUAGE}: this name is kept for the universal pipeline")
    return names


def read_split(treebank: Path, split: str) -> list[Sentence]:
    """The sentences of `SPLIT.conllu`, and of any further files such as `SPLIT-more.conllu`."""
    files: Sequence[Path] = sorted(treebank.glob(f"{split}*.conllu"))
    sentences = [sentence for file in files for sentence in read_sentences(file, sound_graphs=True)]
    if not any(head is not None for sentence in sentences for head in sentence.heads):
        raise InputError.at(str(treebank / f"{split}.conllu"), 1, "there is no tree to use")
    return sentences
