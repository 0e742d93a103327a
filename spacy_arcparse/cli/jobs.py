"""Input files in jobs of bounded size, and the worker that turns a job into CoNLL-U."""

import argparse
import gc
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ..errors import InputError
from ..treebank.files import source_name
from ..treebank.reader import OnInvalid
from ..treebank.sentence import Sentence
from ..treebank.text import (
    Passage,
    check_length,
    read_paragraph_lines,
    read_paragraphs,
    read_sentence_lines,
)
from . import inputs
from .language import foreign_language

if TYPE_CHECKING:
    from spacy.language import Language

_JOB_WORDS = 6000
_WORD_CHARACTERS = 5
# spaCy keeps every word that it meets until its memory zone ends.
_JOBS_IN_ZONE = 10


@dataclass(frozen=True)
class Settings:
    model: str | None
    threads: int | None
    skip_invalid: bool
    keep_heads: bool
    confidence: bool
    gpu_id: int = -1
    checks_language: bool = False


class Job(NamedTuple):
    path: str
    input_format: str
    items: list[Sentence | Passage]


class Result(NamedTuple):
    sentences: list[str]
    is_from_text: bool  # then they have no sent_id yet
    skipped: list[InputError]
    warning: str | None = None  # that the text is in another language


class Worker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._zone = ExitStack()
        self._done = 0
        self._checked_paths: set[str] = set()

    @cached_property
    def nlp(self) -> "Language":
        import torch

        if self._settings.threads:
            torch.set_num_threads(self._settings.threads)
        inputs.use_gpu(self._settings.gpu_id)
        nlp = inputs.load_pipeline(self._settings.model)
        gc.freeze()  # or each full collection would walk all of torch and spaCy
        return nlp

    def __call__(self, job: Job) -> Result:
        from ..pipeline.annotator import Annotator

        if self._done % _JOBS_IN_ZONE == 0:
            self._zone.close()
            self._zone.enter_context(self.nlp.memory_zone())
        self._done += 1
        skipped: list[InputError] = []
        annotator = Annotator(
            self.nlp,
            keep_heads=self._settings.keep_heads,
            confidence=self._settings.confidence,
            on_invalid=skipped.append if self._settings.skip_invalid else None,
        )
        parsed = annotator.annotate(job.items, job.path, by_line=job.input_format == "lines")
        is_from_text = isinstance(job.items[0], Passage)
        sentences = [str(one).partition("\n")[2] if is_from_text else str(one) for one in parsed]
        return Result(sentences, is_from_text, skipped, self._language_warning(job))

    def _language_warning(self, job: Job) -> str | None:
        if not self._settings.checks_language or job.path in self._checked_paths:
            return None
        self._checked_paths.add(job.path)
        if (found := foreign_language(self.nlp, job.items)) is None:
            return None
        return (
            f"{source_name(job.path)}:{job.items[0].line}: warning: this looks like the language "
            f"{found!r}, but the pipeline is for {self.nlp.lang!r}; see `arcparse models`"
        )


def add_options(parser: argparse.ArgumentParser) -> None:
    inputs.add_model_option(parser)
    inputs.add_format_option(parser, ("text", "paragraphs", "lines", *inputs.TREEBANK_FORMATS))
    inputs.add_skip_option(parser)
    parser.add_argument(
        "--keep-heads", action="store_true", help="build on the given HEAD and DEPREL"
    )
    parser.add_argument("--confidence", action="store_true", help="write confidences to MISC")


def read_jobs(path: str, input_format: str, on_invalid: OnInvalid | None) -> Iterator[Job]:
    items, words = [], 0
    for item in _read_items(path, input_format, on_invalid):
        items.append(item)
        words += (
            len(item.rows) if isinstance(item, Sentence) else 1 + len(item.text) // _WORD_CHARACTERS
        )
        if words >= _JOB_WORDS:
            yield Job(path, input_format, items)
            items, words = [], 0
    if items:
        yield Job(path, input_format, items)


def to_conllu(results: Iterable[Result], on_invalid: OnInvalid | None) -> Iterator[bytes]:
    """Each sentence. Those from text are numbered here, through all the jobs."""
    number, has_warned = 0, False
    for sentences, is_from_text, skipped, warning in results:
        if warning and not has_warned:
            print(warning, file=sys.stderr)
            has_warned = True
        for error in skipped:
            if on_invalid:
                on_invalid(error)
        for sentence in sentences:
            number += 1
            yield (f"# sent_id = {number}\n{sentence}" if is_from_text else sentence).encode()


def _read_items(
    path: str, input_format: str, on_invalid: OnInvalid | None
) -> Iterator[Sentence | Passage]:
    if input_format == "text":
        yield from read_paragraphs(path)
    elif input_format == "paragraphs":
        yield from read_paragraph_lines(path)
    elif input_format == "lines":
        for passage in read_sentence_lines(path):
            if on_invalid is None:  # else the annotator skips it
                check_length(len(passage.text.split()), path, passage.line)
            yield passage
    else:
        yield from inputs.read_treebank(path, input_format, on_invalid)
