"""A teacher's parses as training examples.

They are held in memory as CoNLL-U text, and become Examples only when a step needs them. Sentences
that are held out for evaluation are dropped.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from spacy.training import Example
from spacy.vocab import Vocab

from ..doc.examples import TREEBANK, UNSURE_BOUNDARIES
from ..doc.words import is_paragraph_break
from ..errors import InputError
from ..files.conllu import conllu_files_in, read_sentences
from ..treebank.editing import followed_by, spaces_after
from ..treebank.sentence import BLANK, Row, Sentence
from .corpus import make_example
from .layouts import laid_out
from .styles import restyled

_MAX_RUN_SENTENCES = 4  # in one example
# Only this share of the batches teach graphs, which are slow to teach and need fewer examples than
# trees do.
_SHARE_WITH_GRAPHS = 0.25


@dataclass(slots=True)
class TeacherRun:
    """A few sentences in a row, kept as text: millions of Docs would fill the memory."""

    sentences: list[bytes]  # the rows of each
    words: int
    is_running_text: bool  # if not, the sentences may be shuffled, or cut by a simple splitter
    treebank: str = ""  # for a network that learns several

    def __len__(self) -> int:
        return self.words

    def example(self, vocab: Vocab, *, with_graphs: bool = True, variants: float = 0.0) -> Example:
        """The run as an Example. `variants` is the chance that it is shown in another letter case
        or style."""
        run = [_unpacked(rows, with_graphs) for rows in self.sentences]
        run[-1] = followed_by(run[-1], " ")
        if variants:
            rng = random.Random(random.random())
            run = restyled(run, rng) if rng.random() < variants else laid_out(run, rng)
        example = make_example(vocab, run)
        if self.treebank:
            example.predicted.user_data[TREEBANK] = self.treebank
        if not self.is_running_text:
            example.reference.user_data[UNSURE_BOUNDARIES] = True
        return example


def teacher_examples(runs: Sequence[TeacherRun], vocab: Vocab, variants: float) -> list[Example]:
    """The examples of one batch. Their variants depend on the step's seed, and so differ from one
    epoch to the next."""
    with_graphs = random.random() < _SHARE_WITH_GRAPHS
    return [run.example(vocab, with_graphs=with_graphs, variants=variants) for run in runs]


def read_teacher_runs(
    path: Path, held_out: Iterable[Sentence], treebanks: Sequence[str] = ()
) -> tuple[list[TeacherRun], int]:
    """The runs of a CoNLL-U file or folder, and how many sentences were dropped as held out.

    With `treebanks`, each file lies in the subfolder of one.
    """
    forbidden, rng = set(map(_fingerprint, held_out)), random.Random(0)
    runs: list[TeacherRun] = []
    dropped = 0
    files = conllu_files_in(path) if path.is_dir() else [path]
    for file in files:
        treebank = next(iter(file.relative_to(path).parts), "") if treebanks else ""
        if treebanks and treebank not in treebanks:
            raise InputError(f"{file}: it is in no subfolder named {' or '.join(treebanks)}")
        first, room, paragraphs = len(runs), 0, 0
        for sentence, starts_paragraph in _with_paragraph_starts(read_sentences(file)):
            paragraphs += starts_paragraph
            if _fingerprint(sentence) in forbidden:
                dropped, room = dropped + 1, 0
                continue
            if starts_paragraph or not room:
                runs.append(TeacherRun([], 0, is_running_text=False, treebank=treebank))
                room = rng.randint(1, _MAX_RUN_SENTENCES)
            runs[-1].sentences.append(_packed(sentence))
            runs[-1].words += len(sentence.words)
            room -= 1
        for run in runs[first:]:
            run.is_running_text = paragraphs > 0
    if not runs:
        raise InputError(f"{path}: there is no parsed sentence to learn from")
    return runs, dropped


def _with_paragraph_starts(sentences: Iterable[Sentence]) -> Iterator[tuple[Sentence, bool]]:
    after_blank_line = False
    for sentence in sentences:
        yield sentence, after_blank_line or sentence.starts_paragraph
        has_spaces = any("SpacesAfter" in row.misc for row in sentence.rows)
        after_blank_line = has_spaces and is_paragraph_break(spaces_after(sentence)[-1])


def _fingerprint(sentence: Sentence) -> str:
    """A key that is the same for a sentence in any letter case, punctuation and tokenization."""
    text = "".join(token.form for token, _ in sentence.tokens()).casefold()
    return "".join(filter(str.isalnum, text)) or text


def _packed(sentence: Sentence) -> bytes:
    if None in sentence.heads or any(word.deprel == BLANK for word in sentence.words):
        sentence.tree()  # raises an error that names the word
    return str(replace(sentence, comments=[])).rstrip("\n").encode()


def _unpacked(packed: bytes, with_graph: bool) -> Sentence:
    columns = [line.split("\t") for line in packed.decode().split("\n")]
    if with_graph:
        return Sentence([], list(map(Row._make, columns)))
    rows = (Row._make((*before, BLANK, misc)) for *before, _, misc in columns)
    return Sentence([], [row for row in rows if not row.is_empty_node])
