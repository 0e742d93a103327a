"""Turning a job into CoNLL-U, in whichever process the job has been sent to."""

import gc
import heapq
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING

from ..errors import InputError
from ..files.streams import source_name
from ..files.text import Passage
from ..runtime.threads import THREADS
from ..treebank.sentence import Sentence
from .language import foreign_language
from .pipelines import load_pipeline, use_gpu
from .reading import Job, has_graph
from .results import Result

if TYPE_CHECKING:
    from spacy.language import Language

# spaCy keeps every word that it meets until its memory zone ends, so a zone lasts this many jobs.
_JOBS_IN_ZONE = 10
# A job makes many objects, but few cycles. With Python's own threshold, the garbage collector would
# walk the job's objects several times before they are freed.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


@dataclass(frozen=True)
class Settings:
    """How to parse. Most fields are the options of `arcparse parse` with the same names."""

    model: str | None
    threads: int | None = None
    skip_invalid: bool = False
    keep_heads: bool = False
    confidence: bool = False
    gpu_id: int = -1
    checks_language: bool = False  # warn if a file seems to be in another language
    keeps_graphs: bool = False  # sentences that have a graph already are not parsed


class Worker:
    """A function from a Job to its Result. It loads each pipeline when it is first needed."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._pipelines: dict[str | None, Language] = {}
        self._zones = ExitStack()
        self._in_zone: set[str | None] = set()
        self._done = 0
        self._checked_paths: set[str] = set()

    def pipeline(self, language: str | None = None) -> "Language":
        """The pipeline for a language, or the one in the settings for None."""
        if language not in self._pipelines:
            if self._settings.threads:
                os.environ[THREADS] = str(self._settings.threads)
            use_gpu(self._settings.gpu_id)
            with _spared_from_collection():
                self._pipelines[language] = load_pipeline(language or self._settings.model)
        return self._pipelines[language]

    def __call__(self, job: Job) -> Result:
        if self._settings.keeps_graphs and has_graph(job.items[0]):
            return Result(list(map(str, job.items)), False, [])
        if self._done % _JOBS_IN_ZONE == 0:
            self._zones.close()
            self._in_zone.clear()
        self._done += 1
        by_language = defaultdict(list)
        for item in job.items:
            by_language[item.language if isinstance(item, Passage) else None].append(item)
        skipped: list[InputError] = []
        parts = [
            self._parse(job._replace(items=items), language, skipped)
            for language, items in by_language.items()
        ]
        parsed = heapq.merge(*parts, key=attrgetter("line"))
        is_from_text = isinstance(job.items[0], Passage)
        warning = self._language_warning(job) if list(by_language) == [None] else None
        return Result(list(map(str, parsed)), is_from_text, skipped, warning)

    def _parse(self, job: Job, language: str | None, skipped: list[InputError]) -> list[Sentence]:
        nlp = self.pipeline(language)  # first, so that spaCy is imported without collections
        from .annotator import Annotator

        if language not in self._in_zone:
            self._zones.enter_context(nlp.memory_zone())
            self._in_zone.add(language)
        annotator = Annotator(
            nlp,
            keep_heads=self._settings.keep_heads,
            confidence=self._settings.confidence,
            on_invalid=skipped.append if self._settings.skip_invalid else None,
        )
        return list(annotator.annotate(job.items, job.path, by_line=job.input_format == "lines"))

    def _language_warning(self, job: Job) -> str | None:
        if not self._settings.checks_language or job.path in self._checked_paths:
            return None
        self._checked_paths.add(job.path)
        if (found := foreign_language(nlp := self.pipeline(), job.items)) is None:
            return None
        return (
            f"{source_name(job.path)}:{job.items[0].line}: warning: this looks like the language "
            f"{found!r}, but the pipeline is for {nlp.lang!r}; see `arcparse models`"
        )


@contextmanager
def _spared_from_collection() -> Iterator[None]:
    """Keep the garbage collector from walking the objects that the block makes, now or later.

    Importing spaCy and loading a pipeline make many objects, and nearly all of them last as long as
    the process. After the block, the process collects seldom.
    """
    gc.set_threshold(0)  # `gc.disable` would not last, since srsly enables the collector again
    try:
        yield
        gc.freeze()
    finally:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
