"""A teacher's parses as training examples: their UPOS, heads and relations."""

import random
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import DEP, HEAD, POS
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..doc.examples import UNSURE_BOUNDARIES
from ..doc.trees import to_spacy_label
from ..errors import InputError
from ..treebank.reader import read_sentences
from ..treebank.sentence import Sentence

_MAX_RUN_SENTENCES = 3


class _Parse(NamedTuple):
    forms: list[str]
    columns: NDArray[np.uint64]  # [words, 3], as `Doc.from_array` takes POS, HEAD and DEP


@dataclass
class TeacherRun:
    """A few sentences in a row. Their Docs are made when needed: millions would fill the memory."""

    parses: Sequence[_Parse]

    def __len__(self) -> int:
        return sum(len(parse.forms) for parse in self.parses)

    def example(self, vocab: Vocab) -> Example:
        words = [form for parse in self.parses for form in parse.forms]
        # A sentence splitter has cut the text, and a student should not learn its mistakes.
        reference = Doc(vocab, words=words, user_data={UNSURE_BOUNDARIES: True})
        reference.from_array(
            [POS, HEAD, DEP], np.concatenate([parse.columns for parse in self.parses])
        )
        return Example(Doc(vocab, words=words), reference)


def read_teacher_runs(
    path: Path, vocab: Vocab, held_out: Iterable[Sentence]
) -> tuple[list[TeacherRun], int]:
    """The runs of a CoNLL-U file or folder, and how many sentences were dropped as held out."""
    forbidden = set(map(_fingerprint, held_out))
    parses, dropped = [], 0
    for file in sorted(path.rglob("*.conllu")) if path.is_dir() else [path]:
        for sentence in read_sentences(file):
            if _fingerprint(sentence) in forbidden:
                dropped += 1
            else:
                parses.append(_compact(sentence, vocab))
    if not parses:
        raise InputError(f"{path}: there is no parsed sentence to learn from")
    rng = random.Random(0)
    runs, start = [], 0
    while start < len(parses):
        end = start + rng.randint(1, _MAX_RUN_SENTENCES)
        runs.append(TeacherRun(parses[start:end]))
        start = end
    return runs, dropped


def _fingerprint(sentence: Sentence) -> str:
    """The same for any case, punctuation and tokenization."""
    text = "".join(token.form for token, _ in sentence.tokens()).casefold()
    return "".join(filter(str.isalnum, text)) or text


def _compact(sentence: Sentence, vocab: Vocab) -> _Parse:
    tree = sentence.tree()
    columns = [
        (
            POS_IDS.get(row.upos, 0),
            (head - word if head else 0) % 2**64,
            vocab.strings.add(to_spacy_label(row.deprel)),
        )
        for word, head, row in zip(tree.ids, tree.heads, sentence.words, strict=True)
    ]
    return _Parse([sys.intern(row.form) for row in sentence.words], np.array(columns, np.uint64))
