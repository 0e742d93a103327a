"""spaCy's training loop, able to resume, to learn from a teacher, and to use several processes.

spaCy's own `train_while_improving` takes the steps. A resumed run feeds it an empty batch for each
step that is done and replays the saved scores, so that its schedules and its patience reach the
same state again. Steps that another process takes are empty batches too.
"""

import itertools
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training import Example
from spacy.training.loop import (
    create_evaluation_callback,
    subdivide_batch,
    train_while_improving,
    update_meta,
)
from spacy.util import fix_random_seed, registry, resolve_dot_names

from ..errors import InputError
from ..export.pipelines import export_pipeline
from .checkpoint import Checkpoint
from .optimizer import AdamW
from .parallel import check_shareable, share_steps
from .planning import plan_steps, set_steps
from .teacher import TeacherRun, teacher_examples

_Item = TypeVar("_Item")
_LOOP_SETTINGS = (
    "accumulate_gradient",
    "annotating_components",
    "before_update",
    "dropout",
    "eval_frequency",
    "max_steps",
    "patience",
)


class Teacher(NamedTuple):
    """A teacher's parses, and how they are mixed with the treebank."""

    runs: Sequence[TeacherRun]
    share: int  # how many batches of these follow each batch of the treebank
    variants: float = 0.0  # the share of its runs that are shown in another case or style


class _Step(NamedTuple):
    number: int
    epoch: int
    batch: Sequence[Any]  # of Examples, or of the teacher's runs
    teacher: Teacher | None = None  # if the batch is the teacher's


def train(nlp: Language, output: Path, teacher: Teacher | None = None, processes: int = 1) -> None:
    """Train an initialized pipeline, or resume its run, and save it in `output`.

    The steps in its config count only the treebank's batches. A teacher's are added to them.
    """
    teacher = teacher or Teacher([], 0)
    if processes > 1:
        check_shareable(nlp)
    config = nlp.config.interpolate()
    names = [config["training"][key] for key in ("train_corpus", "dev_corpus")]
    if config["training"]["max_epochs"] < 0:
        raise InputError("a streamed corpus cannot resume; use `spacy train` for max_epochs = -1")
    corpus, dev = resolve_dot_names(config, names)
    examples = list(corpus(nlp))
    if config["training"]["max_epochs"]:  # the config has no callback that plans
        plan_steps(nlp, (range(len(example)) for example in examples))
    set_steps(nlp, nlp.config.interpolate()["training"]["max_steps"] * (1 + teacher.share))
    config = nlp.config.interpolate()
    training = registry.resolve(config["training"], schema=ConfigSchemaTraining)
    optimizer, frequency = training["optimizer"], training["eval_frequency"]
    if not isinstance(optimizer, AdamW):
        raise InputError("only spacy_arcparse.AdamW.v1 can resume; use `spacy train` for others")
    sizes = [sum(map(len, examples)), sum(map(len, teacher.runs)), teacher.share]

    output.mkdir(parents=True, exist_ok=True)
    checkpoint = Checkpoint(output / "checkpoint", nlp, optimizer, f"{config.to_str()}{sizes}")
    evaluations = checkpoint.restore()
    last_done = (len(evaluations) - 1) * frequency if evaluations else -1
    replayed = iter(list(evaluations))
    evaluate = create_evaluation_callback(nlp, dev, training["score_weights"])
    progress = train_while_improving(
        nlp,
        optimizer,
        _batches(nlp, _steps(examples, teacher, training), training, last_done, processes),
        lambda: next(replayed, None) or evaluate(),
        exclude=training["frozen_components"],
        **{name: training[name] for name in _LOOP_SETTINGS},
    )
    with nlp.select_pipes(disable=training["frozen_components"]):
        log_step, close_log = training["logger"](nlp, sys.stdout, sys.stderr)
    for _, info, is_best in progress:
        if info["step"] <= last_done:
            continue
        if is_best is not None:
            export_pipeline(nlp)
            update_meta(training, nlp, info)
            saved = training["before_to_disk"](nlp) if training["before_to_disk"] else nlp
            saved.to_disk(output / "model-last")
            if is_best:
                saved.to_disk(output / "model-best")
            evaluations.append((info["score"], info["other_scores"]))
            checkpoint.save(evaluations)
        log_step(None if is_best is None else info)
    close_log()


def _steps(examples: list[Example], teacher: Teacher, training: dict[str, Any]) -> Iterator[_Step]:
    seed = training["seed"] or 0
    gold, parsed = (
        _endless(items, training["batcher"], seed) for items in (examples, teacher.runs)
    )
    numbers = itertools.count()
    for epoch, batch in gold:
        yield _Step(next(numbers), epoch, batch)
        for _, batch in itertools.islice(parsed, teacher.share):
            yield _Step(next(numbers), epoch, batch, teacher)


def _batches(
    nlp: Language, steps: Iterator[_Step], training: dict[str, Any], last_done: int, processes: int
) -> Iterator[tuple[int, list[Example]]]:
    """Each step's epoch and batch. The batch is empty if the step was done before the run resumed,
    or is taken by another process."""
    for step in steps:
        yield step.epoch, _examples(nlp, step, training) if step.number > last_done else []
        if processes > 1 and step.number >= last_done:
            count, learn = training["eval_frequency"] - 1, partial(_learn, nlp, training)
            for shared, is_ours in share_steps(
                nlp, training["optimizer"], steps, count, processes - 1, learn
            ):
                yield shared.epoch, _examples(nlp, shared, training) if is_ours else []


def _examples(nlp: Language, step: _Step, training: dict[str, Any]) -> list[Example]:
    # With a seed for each step, a resumed run equals an unbroken one.
    fix_random_seed(((training["seed"] or 0) << 24 ^ step.number) % 2**32)
    if step.teacher:
        return teacher_examples(step.batch, nlp.vocab, step.teacher.variants)
    return list(step.batch)


def _learn(nlp: Language, training: dict[str, Any], step: _Step, is_ours: bool) -> None:
    """One step in a forked process, as spaCy's loop would take it. If the step is not this
    process's, only the schedules advance."""
    if training["before_update"]:
        training["before_update"](nlp, {"step": step.number, "epoch": step.epoch})
    if is_ours:
        frozen, annotating = training["frozen_components"], training["annotating_components"]
        for part in subdivide_batch(
            _examples(nlp, step, training), training["accumulate_gradient"]
        ):
            nlp.update(
                part, drop=training["dropout"], sgd=False, exclude=frozen, annotates=annotating
            )
        for name, pipe in nlp.pipeline:
            if name not in frozen and getattr(pipe, "is_trainable", False):
                pipe.finish_update(training["optimizer"])
    training["optimizer"].step_schedules()


def _endless(items: Sequence[_Item], batcher: Callable, seed: int) -> Iterator[tuple[int, Any]]:
    for epoch in itertools.count():
        random.seed(f"{seed} {epoch}")
        for batch in list(batcher(random.sample(items, len(items)))):
            yield epoch, batch
