"""spaCy's training loop, able to resume and to learn from a teacher's parses."""

import itertools
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training import Example
from spacy.training.loop import create_evaluation_callback, train_while_improving, update_meta
from spacy.util import fix_random_seed, registry, resolve_dot_names

from ..errors import InputError
from .checkpoint import Checkpoint
from .optimizer import AdamW
from .planning import plan_steps, set_steps
from .teacher import TeacherRun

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
    runs: Sequence[TeacherRun]
    share: int  # its batches for each batch of the treebank


def train(nlp: Language, output: Path, teacher: Teacher | None = None) -> None:
    """Train an initialized pipeline. Its config's steps count the treebank's batches alone."""
    teacher = teacher or Teacher([], 0)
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
        _batches(nlp, examples, teacher, training, last_done),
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
            update_meta(training, nlp, info)
            saved = training["before_to_disk"](nlp) if training["before_to_disk"] else nlp
            for name in ("model-last", "model-best")[: 1 + is_best]:
                saved.to_disk(output / name)
            evaluations.append((info["score"], info["other_scores"]))
            checkpoint.save(evaluations)
        log_step(None if is_best is None else info)
    close_log()


def _batches(
    nlp: Language,
    examples: list[Example],
    teacher: Teacher,
    training: dict[str, Any],
    last_done: int,
) -> Iterator[tuple[int, list[Example]]]:
    """Each step's epoch and batch. A step that is done gets an empty one, which changes nothing."""
    seed = training["seed"] or 0
    gold, parsed = (_endless(own, training["batcher"], seed) for own in (examples, teacher.runs))
    for step in itertools.count():
        is_gold = step % (1 + teacher.share) == 0
        if is_gold:
            epoch, batch = next(gold)
        else:
            batch = next(parsed)[1]
        if step <= last_done:
            yield epoch, []
            continue
        fix_random_seed((seed << 24 ^ step) % 2**32)  # a resumed run equals an unbroken one
        yield epoch, batch if is_gold else [run.example(nlp.vocab) for run in batch]


def _endless(items: Sequence[_Item], batcher: Callable, seed: int) -> Iterator[tuple[int, Any]]:
    for epoch in itertools.count():
        random.seed(f"{seed} {epoch}")
        for batch in list(batcher(random.sample(items, len(items)))):
            yield epoch, batch
